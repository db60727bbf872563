//! What the targets share: a folder as one text, and what must hold of every result.

use std::collections::BTreeMap;

use bytes::Bytes;
use tallyard_competition::archive::{self, Limits};
use tallyard_competition::{Bundle, check};
use tallyard_scorer::{Files, Gold, Problems, Scorer, Statistics};

/// Small, so that the fuzzer gets past them and cannot exhaust the machine below them.
pub const LIMITS: Limits =
    Limits { max_entries: 500, max_unpacked_bytes: 1 << 20, max_depth: 16, max_name_bytes: 512 };

/// Starts a file: its name follows on the same line, and its content on the next. Mutating such a
/// text changes the files, where mutating a zip would only spoil its checksums.
const FILE_MARK: u8 = 0x1c;

/// In a name, stands between a zip or workbook and a file that is packed into it.
const WITHIN: &str = "!/";

pub fn folder(input: &[u8]) -> Files {
    let mut files = Files::default();
    let mut zips = BTreeMap::<&str, Files>::new();
    for file in input.split(|&byte| byte == FILE_MARK) {
        let Some(end) = file.iter().position(|&byte| byte == b'\n') else { continue };
        let Ok(name) = str::from_utf8(&file[..end]) else { continue };
        let content = Bytes::copy_from_slice(&file[end + 1..]);
        match name.split_once(WITHIN) {
            Some((zip, name)) if is_plain(zip) && is_plain(name) => {
                zips.entry(zip).or_default().insert(name, content);
            }
            None if is_plain(name) => files.insert(name, content),
            _ => {}
        }
    }
    for (name, packed) in zips {
        files.insert(name, archive::write_zip(&packed));
    }
    files
}

/// Whether the archive layer could have let this name through.
pub fn is_plain(name: &str) -> bool {
    name.len() <= LIMITS.max_name_bytes
        && !name.contains(['\\', '\0'])
        && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// A refusal must say why.
pub fn accepted<T>(result: Result<T, Problems>) -> Option<T> {
    result.map_err(|problems| assert!(!problems.is_empty() && !problems.to_string().is_empty())).ok()
}

/// Takes a prediction as far as the server would.
pub fn score(scorer: &Scorer, gold: &Gold, files: &Files) {
    let Some(prediction) = accepted(gold.validate(files)) else { return };
    if scorer.program().is_some() {
        return;
    }
    let statistics = prediction.score();
    let units = gold.units().len();
    assert_eq!(statistics.unit_count(), units);
    assert_eq!(scorer.outcomes(&statistics).len(), units);
    report(scorer, &statistics);
    for unit in 0..units.min(8) {
        let explanation = prediction.explain(unit);
        explanation.segments(tallyard_scorer::Side::Gold);
        explanation.segments(tallyard_scorer::Side::Predicted);
    }
}

pub fn report(scorer: &Scorer, statistics: &Statistics) {
    let units = statistics.unit_count();

    let stored = Statistics::from_bytes(&statistics.to_bytes()).expect("statistics can be read back");
    assert_eq!(scorer.report(&stored, None).scores, scorer.report(statistics, None).scores);

    let resample: Vec<f64> = (0..units).map(|unit| (unit % 3) as f64).collect();
    for weights in [None, Some(&resample[..])] {
        for (measure, value) in scorer.report(statistics, weights).scores.iter() {
            assert!(value.is_none_or(f64::is_finite), "{measure} is {value:?}");
        }
    }
}

/// Loads and checks a competition, then uploads its whole folder to each phase.
pub fn host(files: Files) {
    let Some(bundle) = accepted(Bundle::load(files)) else { return };
    check(&bundle, &[]);
    for round in bundle.definition.rounds() {
        bundle.route(&round.phase, bundle.files(), None);
        let routing = bundle.route(&round.phase, &bundle.gold_files(round), Some(&round.subtask));
        for (_, part) in &routing.parts {
            score(&bundle.subtask(round).scorer, bundle.gold(round), part);
        }
    }
}
