//! A CodaLab or Codabench bundle, imported, then loaded and checked.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tallyard_competition::archive::{read_zip, write_zip};
use tallyard_fuzz::{LIMITS, accepted, folder, host, is_plain};
use tallyard_import::{Options, import};

fuzz_target!(|input: &[u8]| {
    let Ok(bundle) = read_zip(write_zip(&folder(input)).into(), &LIMITS) else { return };
    let now = "2026-01-01T00:00:00Z".parse().expect("this is a time");
    let options = Options { limits: LIMITS, results_only: input.len().is_multiple_of(2), ..Options::at(now) };
    let Some(imported) = accepted(import(&bundle, &options)) else { return };

    // The folder is written to disk under these names.
    assert!(imported.files.names().all(is_plain));
    let definition = imported.files.get("competition.toml").expect("there is a definition");
    toml::from_slice::<toml::Table>(definition).expect("the definition is TOML");
    host(imported.files);
});
