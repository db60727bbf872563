//! Spans: matching and counting, each format, and properties.

mod conll;
mod markup;
mod matching;
mod properties;
mod standoff;

use tallyard_scorer::{Files, Report};

use crate::support::{files, report, scorer};

/// COR, PAR, INC, MIS, SPU and NON.
fn tallies(report: &Report) -> [u64; 6] {
    let counts = report.counts.unwrap();
    [counts.cor, counts.par, counts.inc, counts.mis, counts.spu, counts.non]
}

/// One JSON Lines document with this text and these spans.
fn document(text: &str, spans: &str) -> Files {
    files(&[("a.jsonl", &format!(r#"{{"id": 1, "text": "{text}", "spans": [{spans}]}}"#))])
}

#[track_caller]
fn scored(settings: &str, text: &str, gold: &str, predicted: &str) -> Report {
    report(
        &scorer(&format!("preset = 'spans'\n{settings}")),
        &document(text, gold),
        &document(text, predicted),
    )
}

#[track_caller]
fn gold_error(settings: &str, gold: &[(&str, &str)]) -> String {
    scorer(settings).load_gold(&files(gold)).unwrap_err().to_string()
}
