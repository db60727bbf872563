//! Imported programs that really run. These need bubblewrap, and `TALLYARD_TEST_RUNTIME` with scikit-learn.

use serde_json::{Value, json};
use tallyard::worker;
use tallyard_sandbox::Runtime;
use tallyard_scorer::Files;
use tempfile::TempDir;

use super::bundles::{self, PRACTICE_GOLD, TEST_GOLD};
use super::{import_command, written};
use crate::programs::confined::science_runtime;
use crate::support::client::column;
use crate::support::corpus::file;
use crate::support::{BLIND, Client, OPEN, TestApp};

/// On the practice gold: F1 is 0.8 for the wren, 0 for the rook and 1 for the lark, and accuracy is 3 of 4.
const FAIR: &str = "wren\nwren\nwren\nlark\n";

/// A server with the bundle, its organizer, and what the import printed.
async fn hosting(bundle: &Files) -> (TestApp, Client, String) {
    let (place, runtime) = (TempDir::new().unwrap(), science_runtime());
    let (is_done, printed) = import_command(place.path(), bundle, &["--runtime", runtime.to_str().unwrap()]);
    assert!(is_done, "{printed}");
    let runtimes = vec![Runtime { name: "default".to_owned(), folder: Some(runtime) }];
    let test = TestApp::with(|settings| settings.programs.runtimes = runtimes).await;
    let organizer = test.host(&written(place.path())).await;
    (test, organizer, printed)
}

/// The submission's address, and its entry as the team sees it.
async fn enter(test: &TestApp, team: &Client, phase: &str, answers: &str) -> (String, Value) {
    let submission = team.submit(phase, &file("answer.txt", answers)).await;
    while worker::run_program_once(&test.app, &Default::default()).await.unwrap() {}
    let entry = team.get(&submission).await.ok()["entries"][0].take();
    (submission, entry)
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() < 1e-12),
        "{found} is not {expected}"
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap and scikit-learn"]
async fn a_codalab_bundle_scores_with_its_quota_ranks_and_blind_phase() {
    let (test, organizer, _) = hosting(&bundles::codalab()).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    enter(&test, &red, OPEN, PRACTICE_GOLD).await;
    let (submission, entry) = enter(&test, &red, OPEN, FAIR).await;
    assert_near(&entry["scores"]["f1"], 0.6);
    assert!(red.get(&format!("{submission}/entries/main/run")).await.text().contains("The gold is wren"));
    red.upload(OPEN, &file("answer.txt", TEST_GOLD)).await.refused(429, "quota_exceeded");
    enter(&test, &blue, OPEN, PRACTICE_GOLD).await;
    let rows = test.visitor.rows(OPEN, "main").await;
    assert_eq!(
        [column(&rows, "team"), column(&rows, "scores/accuracy")],
        [json!(["blue", "red"]), json!([1.0, 0.75])]
    );

    test.set_time("2030-04-01T09:59:00Z");
    let (submission, entry) = enter(&test, &red, BLIND, TEST_GOLD).await;
    assert_eq!(entry["scores"], Value::Null);
    assert!(!red.get(&format!("{submission}/entries/main/run")).await.text().contains("The gold is"));
    assert_eq!(column(&organizer.rows(BLIND, "main").await, "scores/f1"), json!([1.0]));
    test.set_time("2030-04-01T10:00:00Z");
    blue.upload(BLIND, &file("answer.txt", FAIR)).await.refused(403, "round_closed");
}

#[tokio::test]
#[ignore = "needs bubblewrap and scikit-learn"]
async fn a_codabench_bundle_tests_its_solution_and_ranks_the_best_entry_by_a_computed_column() {
    let (test, _, printed) = hosting(&bundles::codabench()).await;
    assert!(printed.contains("open/birds: the solution scores mean = 0.6750"), "{printed}");
    let red = test.team("red").await;
    enter(&test, &red, OPEN, FAIR).await;
    enter(&test, &red, OPEN, TEST_GOLD).await;
    let (_, failed) = enter(&test, &red, OPEN, "wren\n").await;
    assert_eq!(failed["status"], "failed");
    assert_eq!(red.used(OPEN).await, json!([2]));

    let rows = test.visitor.rows(OPEN, "birds").await;
    assert_near(&rows[0]["scores"]["mean"], 0.675);
    assert_eq!(rows[0]["scores"]["accuracy"], Value::Null);
}
