//! Generates `docs/metrics.md` from the measures' own documentation.

use std::fmt::Write;
use std::path::Path;

use tallyard_scorer::{Measure, Scorer};

use crate::support::scorer;

const INTRODUCTION: &str = "\
# Metric reference

Every measure of every preset. The first of each table is primary unless the scorer sets `primary`. Higher is
better unless marked. An undefined value is `null` in JSON and is never ranked. [Scoring](scoring.md) explains the
presets and their options. [Corpora, folds and sizes](scoring/groups.md) add measures such as `f1@news` to any preset.

This page is generated from the code: `UPDATE_DOCS=1 cargo test -p tallyard-scorer metric_reference` rewrites it.
";

fn reference() -> Result<String, std::fmt::Error> {
    let mut sections: Vec<(Vec<&str>, Vec<Measure>)> = Vec::new();
    for preset in Scorer::presets() {
        let measures = scorer(&format!("preset = '{}'", preset.name)).measures().to_vec();
        match sections.iter_mut().find(|(_, known)| *known == measures) {
            Some((presets, _)) => presets.push(preset.name),
            None => sections.push((vec![preset.name], measures)),
        }
    }
    let mut page = INTRODUCTION.to_owned();
    for (presets, measures) in sections {
        writeln!(page, "\n## `{}`\n", presets.join("`, `"))?;
        writeln!(page, "| Measure | Formula | With an empty denominator | Agrees with |\n|---|---|---|---|")?;
        for measure in measures {
            let direction = if measure.higher_is_better { "" } else { " (lower is better)" };
            let scope = if measure.whole_set_only { " (whole set only)" } else { "" };
            let name = format!("`{}`{direction}{scope}", measure.name);
            let cells = [name, measure.formula, measure.when_empty, measure.agrees_with.unwrap_or_default()];
            writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))?;
        }
    }
    Ok(page)
}

#[test]
fn the_metric_reference_says_what_the_code_says() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/metrics.md");
    let page = reference().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap().lines().eq(page.lines()),
        "docs/metrics.md is stale; run `UPDATE_DOCS=1 cargo test -p tallyard-scorer metric_reference`"
    );
}
