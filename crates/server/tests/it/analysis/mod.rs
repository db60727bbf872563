//! The analysis of leaderboards and entries.

mod agreement;
mod board;
mod figures;
mod gold;
mod progress;

use std::ops::Range;

use serde_json::{Value, json};
use tallyard_scorer::Files;

use crate::support::corpus::{self, file, inside, merged};
use crate::support::{COMPETITION, Client, TestApp};

const PHASE: &str = "/api/v1/competitions/terms/phases/main";
const API: &str = "/api/v1/competitions/terms/phases/main/analysis/task";
const PAGE: &str = "/c/terms/analysis/main/task";
const ACCURACY: &str = "preset = 'classification', primary = 'accuracy'";
const GOLD_IN_APRIL: &str = "closes = 2030-03-31\npublish_gold = 2030-04-02";
const AFTER_GOLD: &str = "2030-04-03T00:00:00Z";
const FULL: &str = "feedback = 'full'";

/// One subtask in one phase. `extra` goes above the subtask, and `settings` into the phase.
fn folder(extra: &str, scorer: &str, settings: &str, gold: &Files) -> Files {
    let definition = format!(
        "slug = 'terms'\ntitle = 'Terms'\n{extra}\n[[subtasks]]\nid = 'task'\ntitle = 'Task'\nscorer = {{ {scorer} }}\n\
         [[phases]]\nid = 'main'\ntitle = 'Main'\nopens = 2030-01-01\ngold = 'gold'\n{settings}"
    );
    let public: String = (0..5).map(|id| format!("{id}\n")).collect();
    merged([
        file("competition.toml", &definition),
        file("terms.md", "# Terms"),
        file("public.txt", &public),
        inside("gold", gold),
    ])
}

async fn hosting_with(extra: &str, scorer: &str, settings: &str, gold: &Files) -> (TestApp, Client) {
    let test = TestApp::new().await;
    let organizer = test.host(&folder(extra, scorer, settings, gold)).await;
    (test, organizer)
}

async fn hosting(settings: &str) -> (TestApp, Client) {
    hosting_with("", ACCURACY, settings, &wrong_at(0..0)).await
}

/// Ten items that are `even` or `odd`, as their ids are, but for those that are wrong.
fn wrong_at(wrong: Range<usize>) -> Files {
    named("labels.csv", wrong)
}

fn named(name: &str, wrong: Range<usize>) -> Files {
    let row = |id: usize| format!("{id},{}\n", ["even", "odd"][(id + usize::from(wrong.contains(&id))) % 2]);
    corpus::file(name, &format!("id,label\n{}", (0..10).map(row).collect::<String>()))
}

/// Sends each prediction an hour after the last, and scores it.
async fn send(test: &TestApp, team: &Client, predictions: impl IntoIterator<Item = Files>) {
    for files in predictions {
        test.advance(3600);
        team.submit(PHASE, &files).await;
        test.score().await;
    }
}

/// A new team for each prediction: `team1`, `team2` and so on.
async fn teams(test: &TestApp, predictions: impl IntoIterator<Item = Files>) -> Vec<Client> {
    let mut teams = Vec::new();
    for files in predictions {
        let team = test.team(&format!("team{}", teams.len() + 1)).await;
        send(test, &team, [files]).await;
        teams.push(team);
    }
    teams
}

async fn disqualify(organizer: &Client, team: i64) {
    let decision = json!({"decision": "disqualify", "teams": [team], "reason": "The rules"});
    organizer.post(&format!("{COMPETITION}/manage/decisions"), decision).await.ok();
}

async fn analysis(client: &Client) -> Value {
    client.get(API).await.ok()
}
