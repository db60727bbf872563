//! What every kind shares: settings, signatures and stored results.

use tallyard_scorer::{Report, Scorer, Statistics};

use crate::support::{files, scorer, settings_error};

#[test]
fn a_mistake_in_the_settings_is_named_with_a_suggestion() {
    for (settings, message) in [
        ("preset = 'clasification'", r#"`preset` cannot be "clasification"; did you mean `classification`?"#),
        ("kind = 'regresion'", r#"`kind` cannot be "regresion"; did you mean `regression`?"#),
        (
            "preset = 'multilabel'\nlabls = []",
            r#"this scorer has no setting "labls"; did you mean `labels`?"#,
        ),
        ("preset = 'regression'\nprimary = 'RMSE'", r#"`primary` cannot be "RMSE"; did you mean `rmse`?"#),
        ("preset = 'defteval-1'\npositive = 2", r#"`positive` cannot be "2"; expected one of 0, 1"#),
        ("preset = 'defteval-1'\nlabels = [1, '1']", r#""1" is twice in `labels` and `unscored`"#),
        ("preset = 'regression'\nkind = 'regression'", "give a `preset` or a `kind`, not both"),
        ("format = 'table'", "a scorer needs a `preset`, or a `kind` and a `format`"),
    ] {
        assert_eq!(settings_error(settings), message);
    }
}

#[test]
fn any_measure_can_be_primary() {
    let scorer = scorer("preset = 'regression'\nprimary = 'rmse'");
    let names: Vec<&str> = scorer.measures().iter().map(|measure| measure.name.as_str()).collect();
    assert_eq!(names, ["rmse", "spearman", "pearson", "mae"]);
    assert!(!scorer.measures()[0].higher_is_better);
}

#[test]
fn the_signature_changes_with_what_changes_a_score_and_with_nothing_else() {
    let signature =
        |options: &str| scorer(&format!("preset = 'defteval-2'\n{options}")).signature().to_owned();
    assert_eq!(signature(""), signature("primary = 'macro_f1'\nfiles = '*.txt'"));
    for options in ["primary = 'micro_f1'", "unscored = ['O']", "positive = 'B-Term'"] {
        assert_ne!(signature(""), signature(options));
    }
    assert!(signature("").ends_with(concat!("|version:", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn every_preset_loads_and_describes_its_format() {
    for preset in Scorer::presets() {
        let scorer = scorer(&format!("preset = '{}'", preset.name));
        assert!(!scorer.describe_format().is_empty() && !preset.summary.is_empty(), "{}", preset.name);
    }
}

#[test]
fn a_scorer_reads_its_own_files_in_any_folder() {
    let scorer = scorer("preset = 'defteval-1'");
    assert!(scorer.reads("run/task_1_biology.deft") && !scorer.reads("task_2_biology.deft"));
}

#[test]
fn statistics_and_reports_survive_storage() {
    let scorer = scorer("preset = 'regression'");
    let gold = scorer.load_gold(&files(&[("a.csv", "id,score\n1,0.1\n2,-3\n3,0\n4,1e12")])).unwrap();
    let statistics = gold.validate(&files(&[("a.csv", "id,score\n1,2\n2,2\n3,2\n4,2")])).unwrap().score();
    let bytes = statistics.to_bytes();
    assert_eq!(Statistics::from_bytes(&bytes).unwrap(), statistics);
    assert!((0..bytes.len()).all(|length| Statistics::from_bytes(&bytes[..length]).is_err()));

    let report = scorer.report(&statistics, None);
    let json = serde_json::to_string(&report).unwrap();
    assert!(json.starts_with(r#"{"scores":{"spearman":null,"pearson":null,"rmse":"#), "{json}");
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
}
