//! Small competitions, made in code.

use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};
use tallyard_competition::Bundle;
use tallyard_scorer::Files;

/// The start of a definition, whose subtask `a` reads `a*.csv`. It has seven lines.
pub const HEAD: &str = r#"slug = "demo"
title = "Demo"

[[subtasks]]
id = "a"
files = "a*.csv"
scorer = { preset = "classification" }
"#;

pub fn files(contents: &[(&str, &str)]) -> Files {
    contents.iter().map(|(name, text)| (name.to_string(), text.to_string().into())).collect()
}

pub fn names(files: &Files) -> Vec<&str> {
    files.names().collect()
}

pub fn folder(definition: &str, contents: &[(&str, &str)]) -> Files {
    let mut folder = files(contents);
    folder.insert("competition.toml", definition.to_owned());
    folder
}

pub fn bundle(definition: &str, contents: &[(&str, &str)]) -> Bundle {
    Bundle::load(folder(definition, contents)).unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

/// The label of an item: unrelated from one seed to another.
pub fn label(seed: u8, item: usize) -> &'static str {
    ["red", "green"][usize::from(blake3::hash(format!("{seed} {item}").as_bytes()).as_bytes()[0] % 2)]
}

/// A classification gold file.
pub fn labels(seed: u8, items: std::ops::Range<usize>) -> String {
    items.fold("id,label\n".to_owned(), |text, item| format!("{text}{item},{}\n", label(seed, item)))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2020), failure_persistence: None, ..Config::default() }
}
