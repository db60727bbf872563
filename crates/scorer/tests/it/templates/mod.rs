//! The `templates` kind and its presets.

mod declared;
mod muc;
mod muc4;
mod properties;

use tallyard_scorer::{Files, Report, Scorer};

use crate::support::{self, files};

fn file(text: &str) -> Files {
    files(&[("templates", text)])
}

#[track_caller]
fn report(scorer: &Scorer, gold: &str, prediction: &str) -> Report {
    support::report(scorer, &file(gold), &file(prediction))
}

/// COR, PAR, INC, MIS and SPU.
#[track_caller]
fn tallies(scorer: &Scorer, gold: &str, prediction: &str) -> [u64; 5] {
    let counts = report(scorer, gold, prediction).counts.unwrap();
    [counts.cor, counts.par, counts.inc, counts.mis, counts.spu]
}

#[track_caller]
fn refusal(scorer: &Scorer, gold: &str, prediction: &str) -> String {
    support::refusal(scorer, &file(gold), &file(prediction))
}

#[track_caller]
fn warnings(scorer: &Scorer, gold: &str, prediction: &str) -> String {
    support::warnings(scorer, &file(gold), &file(prediction))
}

/// The sample must be accepted without a warning, and be the same for both golds.
#[track_caller]
fn assert_sample_is_blind(scorer: &Scorer, gold: &str, other_gold: &str) {
    let [gold, other] = [gold, other_gold].map(|text| scorer.load_gold(&file(text)).unwrap());
    assert_eq!(gold.sample_prediction(), other.sample_prediction());
    let sample = gold.validate(&gold.sample_prediction()).unwrap();
    assert!(sample.warnings().is_empty(), "{}", sample.warnings());
    assert_eq!(scorer.report(&sample.score(), None).counts.unwrap().act, 0);
}
