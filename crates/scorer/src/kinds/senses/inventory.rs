//! The legal senses: listed in the settings, or in plWordNet's text files beside the gold.

use std::collections::BTreeSet;

use crate::files::base_name;
use crate::formats::wordnet::{LEMMAS, LEXICAL_UNITS, SYNSETS, Wordnet};
use crate::{Files, Problems};

pub type Inventory = BTreeSet<String>;

pub const FILES: [&str; 3] = [LEMMAS, SYNSETS, LEXICAL_UNITS];

pub fn is_file(path: &str) -> bool {
    FILES.iter().any(|name| base_name(path).eq_ignore_ascii_case(name))
}

/// The synsets. The other two files are checked, so that a cut or mixed-up copy of the wordnet is caught.
pub fn read(files: &Files, without_prefix: impl Fn(&str) -> String) -> Result<Inventory, Problems> {
    Ok(Wordnet::read_with_ids(files, "beside the gold", without_prefix)?.synsets.into_iter().collect())
}
