//! Scoring programs. The tests here run none, and those in `confined` need bubblewrap.

pub mod confined;

use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::runtimes::{self, Offer};
use tallyard::store::users::Role;
use tallyard_scorer::Files;

use crate::support::client::column;
use crate::support::corpus::{self, file, merged};
use crate::support::page::assert_shows;
use crate::support::{COMPETITION, Client, OPEN, TestApp};

pub const SECRET: &str = "the secret gold";

/// A competition whose subtask `custom` is scored by a shell script, with `settings` added to its scorer. Its
/// subtask `native` takes `labels.csv`.
pub fn competition(settings: &str, script: &str) -> Files {
    let definition = format!(
        r#"slug = "terms"
title = "Terms"

[[subtasks]]
id = "custom"
title = "Custom"

[subtasks.scorer]
kind = "program"
program = "scoring"
measures = ["accuracy", {{ name = "Mean loss: all", lower_is_better = true }}]
{settings}

[[subtasks]]
id = "native"
scorer = {{ preset = "classification" }}

[[phases]]
id = "open"
opens = 2030-01-01
gold = "gold/open"
feedback = "full"
overrides.native.gold = "gold/native"

[[phases]]
id = "blind"
subtasks = ["custom"]
opens = 2030-01-01
closes = 2030-03-31
gold = "gold/blind"
feedback = "none"
"#
    );
    merged([
        file("competition.toml", &definition),
        file("scoring/metadata.yaml", "command: sh score.sh $input $output"),
        file("scoring/score.sh", script),
        file("gold/open/truth.txt", &format!("{SECRET} of the open phase")),
        file("gold/blind/truth.txt", &format!("{SECRET} of the blind phase")),
        corpus::inside("gold/native", &labels()),
    ])
}

pub const EXPECTS: &str = "expects = ['answer.txt']";

fn labels() -> Files {
    file("labels.csv", "id,label\n1,a\n2,b\n")
}

fn answer(text: &str) -> Files {
    file("answer.txt", text)
}

async fn without_sandbox() -> TestApp {
    TestApp::with(|settings| settings.programs.slots = 0).await
}

/// A server that runs no programs itself, and has heard of a worker that does.
pub async fn with_a_worker() -> TestApp {
    let test = without_sandbox().await;
    let mut tx = test.app.db.begin().await.unwrap();
    let until = test.app.now().plus(std::time::Duration::from_mins(15));
    for name in ["default", "science"] {
        runtimes::offer(&mut tx, &Offer { name: name.to_owned(), seconds: 600 }, until).await.unwrap();
    }
    tx.commit().await.unwrap();
    test
}

pub async fn beside_a_worker(folder: &Files) -> (TestApp, Client) {
    let test = with_a_worker().await;
    let organizer = test.host(folder).await;
    (test, organizer)
}

#[tokio::test]
async fn without_a_sandbox_a_program_is_refused_and_built_in_scorers_work() {
    let test = without_sandbox().await;
    let organizer = test.user("first", Role::Organizer).await;
    let refusal =
        organizer.put_zip(COMPETITION, &competition("", "")).await.refused(422, "sandbox_unavailable");
    assert!(refusal["detail"].as_str().unwrap().contains("--program-slots 0"), "{refusal}");

    test.host(&corpus::competition(corpus::DEFINITION)).await;
    let team = test.team("red").await;
    let submission = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    test.score().await;
    assert_eq!(team.get(&submission).await.ok()["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn a_save_is_held_against_what_the_workers_offer_now() {
    let (test, organizer) = beside_a_worker(&competition("runtime = 'science'", "")).await;
    let unknown = organizer
        .put_zip(COMPETITION, &competition("runtime = 'r'", ""))
        .await
        .refused(422, "unknown_runtime");
    assert!(unknown["detail"].as_str().unwrap().contains("the known ones are default, science"), "{unknown}");
    let saved = organizer.put_zip(COMPETITION, &competition("time_limit = 900", "")).await.ok();
    assert!(saved["warnings"].to_string().contains("stops a program after 600 s"), "{saved}");

    test.advance(16 * 60);
    organizer.put_zip(COMPETITION, &competition("", "")).await.refused(422, "sandbox_unavailable");
}

#[tokio::test]
async fn built_in_scores_do_not_wait_for_programs() {
    let (test, _) = beside_a_worker(&competition(EXPECTS, "")).await;
    let team = test.team("red").await;
    team.submit(OPEN, &answer("1")).await;
    let both = team.submit(OPEN, &merged([answer("2"), labels()])).await;
    assert_eq!(team.get(&both).await.ok()["queue_position"], 1);
    test.score().await;
    let both = team.get(&both).await.ok();
    assert_eq!(column(&both["entries"], "status"), json!(["queued", "scored"]));
    assert_eq!([&both["queue_position"], &both["running"]], [&json!(2), &json!(false)]);
}

#[tokio::test]
async fn teams_take_turns_at_programs() {
    let (test, _) = beside_a_worker(&competition(EXPECTS, "")).await;
    let teams = [test.team("red").await, test.team("blue").await, test.team("green").await];
    let mut sent = Vec::new();
    for (number, team) in [0, 0, 0, 0, 1, 1, 2].into_iter().enumerate() {
        sent.push((team, teams[team].submit(OPEN, &answer(&number.to_string())).await));
    }
    let mut positions = Vec::new();
    for (team, submission) in sent {
        positions.push(teams[team].get(&submission).await.ok()["queue_position"].take());
    }
    assert_eq!(json!(positions), json!([1, 2, 5, 7, 3, 6, 4]));
}

#[tokio::test]
async fn a_dry_run_checks_the_names_and_says_that_it_checks_no_more() {
    let (test, _) = beside_a_worker(&competition(EXPECTS, "")).await;
    let team = test.team("red").await;
    let checked =
        team.upload_with(OPEN, "?dry_run=true", &corpus::inside("run", &answer("1")), &[]).await.ok();
    assert_eq!(column(&checked["entries"], "subtask"), json!(["custom"]));
    assert!(checked["warnings"].to_string().contains("only file names were checked"), "{checked}");

    let wrong = merged([file("a.txt", ""), file("b.txt", "")]);
    let refusal =
        team.upload_with(OPEN, "", &wrong, &[("subtask", "custom")]).await.refused(422, "invalid_layout");
    assert!(refusal.to_string().contains("answer.txt"), "{refusal}");
    assert_shows(&team.page("/c/terms/data").await, &["bare or in a zip", "own program scores it"]);
    team.get(&format!("{OPEN}/data/custom/sample")).await.expect(StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn the_published_archive_has_the_gold_but_not_the_program() {
    let published = |text: &str| text.replace("feedback = \"none\"", "feedback = \"full\"");
    let published = |text: &str| published(text).replace("feedback =", "publish_gold = true\nfeedback =");
    let (_test, organizer) = beside_a_worker(&corpus::rewritten(&competition("", ""), published)).await;
    let site = organizer.get(&format!("{COMPETITION}/manage/exports/site.zip")).await.unzipped();
    assert!(site.get("bundle/gold/open/truth.txt").is_some());
    assert!(site.names().all(|name| !name.contains("scoring")), "{:?}", site.names().collect::<Vec<_>>());
}
