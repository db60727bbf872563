//! `tallyard score` and `tallyard compare`, which need no server.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A gold of 100 items that are all `1`, and predictions that get the first 90, 88 and 40 right.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, right) in [("gold", 100), ("good", 90), ("close", 88), ("poor", 40)] {
            let rows: String = (0..100).map(|id| format!("{id},{}\n", u8::from(id < right))).collect();
            folder.write(&format!("{name}.csv"), &format!("id,label\n{rows}"));
        }
        folder.write("accuracy.toml", "preset = 'classification'\nprimary = 'accuracy'");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    /// What a success prints, or the errors of a failure.
    fn run(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tallyard"));
        let output = command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(out) } else { Err(errors) }
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).unwrap()).unwrap()
    }
}

#[test]
fn score_prints_text_or_json() {
    let folder = Folder::new();
    let output = folder.json("score --preset classification --set primary=accuracy gold.csv good.csv");
    assert_eq!((&output["primary"], &output["scores"]["accuracy"]), (&json!("accuracy"), &json!(0.9)));
    let text = folder.run("score --scorer accuracy.toml gold.csv good.csv").unwrap();
    assert!(
        text.contains("0.9000  (primary)") && text.contains(output["signature"].as_str().unwrap()),
        "{text}"
    );
}

#[test]
fn compare_gives_a_minus_b_with_its_p_value_and_interval() {
    let folder = Folder::new();
    let output = folder.json("compare --scorer accuracy.toml gold.csv poor.csv good.csv");
    assert_eq!(output["difference"], -0.5);
    assert_eq!(output["p_value"], 1.0 / 10_001.0);
    let [low, high]: [f64; 2] = serde_json::from_value(output["interval"].clone()).unwrap();
    assert!((low + 0.6).abs() < 0.011 && (high + 0.4).abs() < 0.011, "{low} to {high}");
    assert!(output["signature"].as_str().unwrap().contains("samples:10000"));

    let same = folder.json("compare --scorer accuracy.toml gold.csv good.csv good.csv");
    assert_eq!((&same["p_value"], &same["interval"]), (&json!(1.0), &json!([0.0, 0.0])));
}

#[test]
fn compare_ranks_more_systems_in_groups() {
    let folder = Folder::new();
    for scorer in ["--scorer accuracy.toml", "--preset regression --set primary=mae --set score_column=label"]
    {
        let text = folder.run(&format!("compare {scorer} gold.csv close.csv poor.csv good.csv")).unwrap();
        let ends =
            |line: &str| format!("{} {}", line.split(' ').next().unwrap(), line.rsplit(' ').next().unwrap());
        let board: Vec<String> = text.lines().skip(1).take(3).map(ends).collect();
        assert_eq!(board, ["good.csv 1", "close.csv 1", "poor.csv 2"], "{text}");
        assert_eq!(text.matches(" minus ").count(), 3);
    }
}

#[test]
fn the_difference_is_of_the_primary_measure_even_where_its_twin_is_tested() {
    let folder = Folder::new();
    for (system, relations) in [("key", ["AKA", "AKA"]), ("half", ["AKA", "0"])] {
        std::fs::create_dir(folder.0.path().join(system)).unwrap();
        for (file, relation) in relations.iter().enumerate() {
            let rows = format!("a\tB-Term\tT1\t0\t0\nb\tB-Alias-Term\tT2\tT1\t{relation}\n");
            folder.write(&format!("{system}/task_3_{file}.deft"), &rows);
        }
    }
    let output = folder.json("compare --preset defteval-3 key key half");
    assert_eq!((&output["tested"], &output["difference"]), (&json!("macro_f1"), &json!(0.0)));
    assert!((output["tested_difference"].as_f64().unwrap() - 0.2 / 3.0).abs() < 1e-12);
}

#[test]
fn a_faulty_prediction_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.write("stray.csv", "id,label\nx,1\n");
    for command in
        ["score --preset classification gold.csv", "compare --preset classification gold.csv good.csv"]
    {
        let errors = folder.run(&format!("{command} stray.csv")).unwrap_err();
        assert!(errors.contains(r#"stray.csv:2: no item has the id "x""#), "{errors}");
    }
    let errors =
        folder.run("compare --preset regression --set score_column=label good.csv poor.csv gold.csv");
    assert_eq!(
        errors.unwrap_err(),
        "error: gold.csv cannot be compared by spearman: its score is undefined\n"
    );
    assert!(folder.run("compare --preset classification gold.csv good.csv").is_err());
}
