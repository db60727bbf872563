use tallyard_baselines::{Job, System};
use tallyard_competition::archive::{Limits, read_path};
use tallyard_scorer::{Files, Problems, Scorer};

pub fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned().into())).collect()
}

pub fn scorer(table: &str) -> Scorer {
    Scorer::from_table(&table.parse::<toml::Table>().unwrap()).unwrap()
}

pub fn run(
    system: &str,
    scorer: Option<&Scorer>,
    train: &Files,
    input: &Files,
    seed: u64,
) -> Result<Files, Problems> {
    System::named(system).unwrap().run(&Job {
        train: Some(train),
        input,
        scorer,
        language: None,
        seed,
        progress: &|_| {},
    })
}

/// The prediction must be valid, with no warning about any line.
pub fn score(scorer: &Scorer, gold: &Files, prediction: &Files, measure: &str) -> f64 {
    let own = |files: &Files| files.filter(|name| scorer.reads(name));
    let prediction = scorer.load_gold(&own(gold)).unwrap().validate(&own(prediction)).unwrap();
    assert_eq!(prediction.warnings().iter().find(|warning| warning.line.is_some()), None);
    scorer.report(&prediction.score(), None).scores.get(measure).unwrap()
}

pub fn text(files: &Files, name: &str) -> String {
    String::from_utf8(files.get(name).unwrap().to_vec()).unwrap()
}

/// A folder of `examples/`.
pub fn example(folder: &str) -> Files {
    let path = format!("{}/../../examples/{folder}", env!("CARGO_MANIFEST_DIR"));
    read_path(path.as_ref(), &Limits::competition()).unwrap()
}
