//! `tallyard baseline`.

use std::process::Output;

use serde_json::Value;

use crate::support::process::Installation;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/definitions");

fn run(installation: &Installation, line: &str) -> Output {
    let arguments: Vec<String> = line.split(' ').map(|word| word.replace("EXAMPLE", EXAMPLE)).collect();
    installation.command(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).output().unwrap()
}

#[tokio::test]
async fn a_baseline_writes_a_folder_that_can_be_scored() {
    let installation = Installation::new().await;
    let made = run(
        &installation,
        "baseline defteval --train EXAMPLE/public --input EXAMPLE/inputs/dev --output out",
    );
    assert_eq!(String::from_utf8_lossy(&made.stdout), "Wrote 12 files to out\n");
    let scored = run(&installation, "score --preset defteval-1 --json EXAMPLE/gold/dev out");
    let report: Value = serde_json::from_slice(&scored.stdout).unwrap();
    assert!(report["scores"]["f1"].as_f64().unwrap() > 0.7);
}

#[tokio::test]
async fn a_baseline_never_writes_over_the_files_that_it_read() {
    let installation = Installation::new().await;
    let (path, table) = (installation.folder().join("data.csv"), "id,label\n1,a\n2,b\n");
    std::fs::write(&path, table).unwrap();
    let refused = run(
        &installation,
        "baseline majority --preset classification --train data.csv --input data.csv --output .",
    );
    assert!(String::from_utf8_lossy(&refused.stderr).contains("choose another --output"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), table);
}
