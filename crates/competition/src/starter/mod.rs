//! A small, complete competition folder to start from.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Deserialize;
use tallyard_scorer::{Files, Problem, Problems};
use toml::Value;

use crate::wording::{quoted, suggestion};
use crate::{DEFINITION_FILE, Definition};

#[derive(Deserialize)]
struct Data {
    starters: Vec<Starter>,
}

#[derive(Deserialize)]
struct Starter {
    presets: Vec<String>,
    task: String,
    files: BTreeMap<String, String>,
}

/// A folder that passes [`check`](crate::check()): a practice phase that is open on `today` in every
/// time zone, and a blind phase a month later. Fails on an unknown preset or an unfit slug.
pub fn starter(preset: &str, slug: &str, today: Date) -> Result<Files, Problems> {
    let data: Data = toml::from_str(include_str!("data.toml")).expect("the starters' data is valid");
    let Some(starter) =
        data.starters.iter().find(|starter| starter.presets.iter().any(|name| name == preset))
    else {
        let known: Vec<&str> =
            data.starters.iter().flat_map(|starter| &starter.presets).map(String::as_str).collect();
        return Err(Problem::new(format!(
            "there is no preset {}; {}",
            quoted(preset),
            suggestion(preset, &known)
        ))
        .into());
    };
    let day = |offset: i32| today.saturating_add(offset.days());
    let source = format!(
        include_str!("definition.template"),
        slug = Value::from(slug),
        summary = Value::from(starter.task.as_str()),
        preset = preset,
        practice_opens = day(-1),
        practice_closes = day(29),
        evaluation_opens = day(30),
        evaluation_closes = day(43),
    );
    Definition::parse(&source)?;

    let mut files: Files =
        starter.files.iter().map(|(name, text)| (name.clone(), text.clone().into())).collect();
    files.insert(DEFINITION_FILE, source);
    files.insert("pages/overview.md", format!(include_str!("overview.template"), task = starter.task));
    Ok(files)
}
