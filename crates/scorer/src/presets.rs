//! Presets are data: each file in `presets/` is a `summary` and a scorer's table.

use crate::{Scorer, SettingsError};

macro_rules! presets {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../presets/", $name, ".toml")))),*] };
}

/// One name on each line.
#[rustfmt::skip]
const PRESETS: &[(&str, &str)] = presets![
    // Labels and numbers
    "classification",
    "multilabel",
    "regression",
    "defteval-1",
    "defteval-2",
    "defteval-3",

    // Spans
    "conll",
    "brat",
    "inline",
    "spans",
    "muc-ne",

    // Templates
    "muc",
    "muc4",

    // Senses, text and rankings
    "wsd-keys",
    "poleval-wsd",
    "ccl",
    "rouge",
    "bleu",
    "chrf",
    "ranking",

    // Judged afterwards
    "candidates",

];

/// A named set of settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub summary: String,
    /// The pattern of the file names that it reads.
    pub files: String,
}

pub(crate) fn all() -> impl Iterator<Item = Preset> {
    PRESETS.iter().map(|&(name, source)| {
        let (summary, table) = parse(source);
        let scorer = Scorer::from_table(&table).unwrap_or_else(|error| panic!("preset {name}: {error}"));
        Preset { name, summary, files: scorer.files().to_owned() }
    })
}

pub(crate) fn table(name: &str) -> Result<toml::Table, SettingsError> {
    match PRESETS.iter().find(|(preset, _)| *preset == name) {
        Some((_, source)) => Ok(parse(source).1),
        None => Err(SettingsError::unknown_value("preset", name, PRESETS.iter().map(|&(name, _)| name))),
    }
}

fn parse(source: &str) -> (String, toml::Table) {
    let mut table: toml::Table = source.parse().expect("a preset is valid TOML");
    let summary = table.remove("summary").and_then(|summary| summary.try_into().ok());
    (summary.expect("a preset has a summary"), table)
}
