//! Programs that really run. These need bubblewrap: `cargo test --test server -- --ignored confined::`.

mod commands;
mod contracts;
mod limits;
mod scores;
mod secrets;

use serde_json::Value;
use tallyard::app::Settings;
use tallyard::worker;
use tallyard_scorer::Files;

use super::competition;
use crate::support::{Client, OPEN, TestApp};

/// Gives an answer its own text as its score.
const ECHO: &str = r#"echo "accuracy: $(cat "$1/res/answer.txt")" > "$2/scores.txt""#;

struct Hosted {
    test: TestApp,
    organizer: Client,
    team: Client,
}

impl Hosted {
    async fn new(settings: &str, script: &str) -> Self {
        Self::with(&competition(settings, script), |_| {}).await
    }

    async fn with(folder: &Files, adjust: impl FnOnce(&mut Settings)) -> Self {
        let test = TestApp::with(adjust).await;
        let (organizer, team) = (test.host(folder).await, test.team("red").await);
        Self { test, organizer, team }
    }

    async fn score(&self) {
        self.test.score().await;
        while worker::run_program_once(&self.test.app, &Default::default()).await.unwrap() {}
    }

    /// Submits to the open phase. The program's entry as its team sees it, and its run as an organizer does.
    async fn enter(&self, upload: &Files) -> (Value, Value) {
        let submission = self.team.submit(OPEN, upload).await;
        self.score().await;
        let run = self.organizer.get(&format!("{submission}/entries/custom/run")).await.ok();
        (self.team.get(&submission).await.ok()["entries"][0].take(), run)
    }
}

#[track_caller]
fn assert_has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{part:?} is not in {text}");
}

/// The folder of an environment with scikit-learn.
pub fn science_runtime() -> std::path::PathBuf {
    std::env::var_os("TALLYARD_TEST_RUNTIME")
        .expect("set TALLYARD_TEST_RUNTIME to a venv with scikit-learn")
        .into()
}
