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

#[tokio::test]
async fn the_oracle_writes_labels_and_prints_its_bound_but_is_no_baseline() {
    let installation = Installation::new().await;
    let papers = "id,term,paper,text\nq,ice,\"It melts.\nIce is frozen water.\",frozen water\nr,fog,It lifts.,low cloud\n";
    std::fs::write(installation.folder().join("papers.csv"), papers).unwrap();
    let printed = run(&installation, "oracle --input papers.csv --threshold 0.1 --output out").stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.starts_with("Wrote the labels of 1 of 2 queries to out\n"), "{printed}");
    assert!(printed.ends_with("rougeL  0.3333\nrouge1  0.3333\nrouge2  0.2500\n"), "{printed}");
    let labels = std::fs::read_to_string(installation.folder().join("out/sentences.csv")).unwrap();
    assert!(labels.ends_with("It melts.,O\nq.2,q,ice,Ice is frozen water.,I\n"), "{labels}");
    assert!(!run(&installation, "baseline oracle --input papers.csv --output out").status.success());
}

#[tokio::test]
async fn a_file_of_patterns_replaces_the_english_ones_and_stages_are_logged() {
    let installation = Installation::new().await;
    let folder = installation.folder();
    std::fs::write(folder.join("patterns.txt"), "^ NOUN to NOUN\n").unwrap();
    std::fs::write(folder.join("a.csv"), "text\nUl to dom.\nA hive is a home.\n").unwrap();
    let made = run(&installation, "baseline patterns --language patterns.txt --input a.csv --output out");
    assert_eq!(String::from_utf8_lossy(&made.stderr), "Tagging\nMatching patterns\n");
    let proposal = std::fs::read_to_string(folder.join("out/a.csv")).unwrap();
    assert_eq!(proposal, "text,source\nUl to dom.,NOUN to NOUN\n");
}
