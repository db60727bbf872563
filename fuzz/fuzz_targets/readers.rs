//! A folder with `scorer.toml`, `gold/`, `inputs/` and `prediction/`, read and scored. For a
//! program scorer it has `program/` and `output/`, which are read though nothing is run.

#![no_main]

use std::cell::RefCell;
use std::collections::HashMap;

use bytes::Bytes;
use libfuzzer_sys::fuzz_target;
use tallyard_competition::layout;
use tallyard_fuzz::{accepted, folder, report, score};
use tallyard_scorer::{Files, Scorer, agreement};

const REMEMBERED: usize = 1000;

thread_local! {
    /// Making a scorer takes longer than reading small files, and most inputs share their settings.
    static SCORERS: RefCell<HashMap<Bytes, Option<Scorer>>> = RefCell::default();
}

fuzz_target!(|input: &[u8]| {
    let files = folder(input);
    let Some(scorer) = files.get("scorer.toml").and_then(scorer) else { return };
    let gold_files = layout::gold_for(&scorer, &within(&files, "gold/"));
    let Some(gold) = accepted(scorer.load_gold(&gold_files)) else { return };

    if let Some(program) = scorer.program() {
        let _ = scorer.with_program(&within(&files, "program/"));
        if let Ok(statistics) = program.read_output(&gold_files, &within(&files, "output/")) {
            report(&scorer, &statistics);
        }
        return;
    }

    let inputs = within(&files, "inputs/");
    gold.check_inputs(&inputs);
    gold.revealed_by(&inputs);
    accepted(gold.score_itself());
    score(&scorer, &gold, &gold.sample_prediction());
    score(&scorer, &gold, &gold_files);

    let prediction = layout::prediction_for(&scorer, &gold, &within(&files, "prediction/"));
    score(&scorer, &gold, &prediction);
    accepted(agreement::between(
        &scorer,
        &[("one".to_owned(), gold_files), ("other".to_owned(), prediction)],
    ));
});

fn scorer(settings: &Bytes) -> Option<Scorer> {
    SCORERS.with_borrow_mut(|scorers| {
        if scorers.len() > REMEMBERED {
            scorers.clear();
        }
        let make = || Scorer::from_table(&toml::from_slice(settings).ok()?).ok();
        scorers.entry(settings.clone()).or_insert_with(make).clone()
    })
}

fn within(files: &Files, folder: &str) -> Files {
    files
        .iter()
        .filter_map(|(name, bytes)| Some((name.strip_prefix(folder)?.to_owned(), bytes.clone())))
        .collect()
}
