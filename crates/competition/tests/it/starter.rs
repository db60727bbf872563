use jiff::civil::date;
use tallyard_competition::layout::{Target, route};
use tallyard_competition::{Bundle, Findings, check, starter};
use tallyard_scorer::{Files, Scorer};

use crate::fixtures::at;

/// Tries every preset, and names all that fail.
fn for_every_preset(test: impl Fn(Files) -> Result<(), String>) {
    let outcome =
        |name| test(starter(name, "my-task", date(2027, 1, 31)).map_err(|error| error.to_string())?);
    let failures: Vec<String> = Scorer::presets()
        .filter_map(|preset| Some(format!("{}: {}", preset.name, outcome(preset.name).err()?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn load(files: Files) -> Result<Bundle, String> {
    Bundle::load(files).map_err(|problems| problems.to_string())
}

#[test]
fn every_starter_is_open_today_and_has_no_findings() {
    for_every_preset(|files| {
        let bundle = load(files)?;
        assert!(
            bundle
                .definition
                .round("practice", "main")
                .unwrap()
                .window
                .contains(at("2027-01-31T00:00+14:00"))
        );
        let findings = check(&bundle, &[]);
        if findings == Findings::default() { Ok(()) } else { Err(format!("{findings:?}")) }
    });
}

#[test]
fn every_starter_takes_its_own_sample_submission() {
    for_every_preset(|files| {
        let bundle = load(files)?;
        for round in bundle.definition.rounds() {
            let target = Target { subtask: &bundle.definition.subtasks[0], gold: bundle.gold(round) };
            let routing = route(&target.gold.sample_prediction(), &[target], None);
            let (_, files) = routing.parts.first().ok_or(routing.problems.to_string())?;
            target.gold.validate(files).map_err(|problems| problems.to_string())?;
        }
        Ok(())
    });
}

#[test]
fn a_renamed_and_resaved_copy_of_any_presets_gold_is_a_leak() {
    for_every_preset(|original| {
        let mut files = original.filter(|name| !name.starts_with("gold/practice/"));
        for (name, bytes) in original.iter().filter(|(name, _)| name.starts_with("gold/test/")) {
            let (stem, extension) = name.rsplit_once('.').unwrap();
            let resaved = format!("\u{feff}{}", String::from_utf8_lossy(bytes).replace('\n', "\r\n"));
            let resaved = if extension == "txt" { resaved.replace('\u{feff}', "") } else { resaved };
            files.insert(format!("{}-copy.{extension}", stem.replace("/test/", "/practice/")), resaved);
        }
        let errors = check(&load(files)?, &[]).errors.to_string();
        if errors.contains("shows scores") { Ok(()) } else { Err(errors) }
    });
}

#[test]
fn an_unknown_preset_or_an_unfit_slug_is_explained() {
    let refusal = |preset, slug| starter(preset, slug, date(2027, 1, 31)).unwrap_err().to_string();
    assert_eq!(refusal("conl", "my-task"), "there is no preset \"conl\"; did you mean \"conll\"?");
    assert!(refusal("conll", "My \"task\"").contains("such as \"my-task\""));
}
