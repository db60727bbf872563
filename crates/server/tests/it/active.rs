//! Refereed active learning.

use std::ops::Range;

use axum::http::{Method, StatusCode};
use serde_json::json;
use tallyard::store::users::Role;
use tallyard_competition::archive::write_zip;
use tallyard_scorer::Files;

use crate::leaks::everything;
use crate::support::client::column;
use crate::support::corpus::{file, inside, merged};
use crate::support::{COMPETITION, Client, OPEN, Reply, TestApp};

const RUN: &str = "/api/v1/competitions/terms/phases/open/active/tags";
const POOL: &str = r#"active = { pool = "pool/labelled", texts = "pool/texts" }"#;
const DEFINITION: &str = r#"
slug = "terms"
title = "Calls for papers"

[[subtasks]]
id = "sentences"
title = "Fixed subsets"
scorer = { preset = "inline", labels = ["name"], sizes = [2, 4] }

[[subtasks]]
id = "tags"
title = "Active learning"
scorer = { preset = "inline", labels = ["name"], sizes = [2, 4] }

[[phases]]
id = "open"
opens = 2030-03-01
closes = 2030-03-31
gold = "gold"
feedback = "full"

[phases.overrides.tags]
active = { pool = "pool/labelled", texts = "pool/texts", against = "sentences" }
"#;

pub fn documents(numbers: Range<u32>, is_labelled: bool) -> Files {
    let (open, close) = if is_labelled { ("<name>", "</name>") } else { ("", "") };
    merged(numbers.map(|n| {
        file(&format!("d{n}.txt"), &format!("Call {n}: the {open}Workshop {n} on Tags{close} meets soon.\n"))
    }))
}

pub fn competition() -> Files {
    merged([
        file("competition.toml", DEFINITION),
        inside("gold", &documents(20..23, true)),
        inside("pool/labelled", &documents(1..8, true)),
        inside("pool/texts", &documents(1..8, false)),
    ])
}

async fn predict(team: &Client, size: usize, files: &Files) -> Reply {
    team.post_file(&format!("{RUN}/predictions/{size}"), "run.zip", &write_zip(files), &[]).await
}

async fn ask(team: &Client, documents: &[&str]) -> Reply {
    team.post(&format!("{RUN}/labels"), json!({"documents": documents})).await
}

#[tokio::test]
async fn a_team_takes_turns_and_gets_only_the_labels_that_it_paid_for() {
    let test = TestApp::new().await;
    let organizer = test.host(&competition()).await;
    let team = test.team("red").await;
    let labels = async || team.get(&format!("{RUN}/labels")).await.unzipped();
    assert_eq!(labels().await, documents(1..3, true));
    assert_eq!(team.get(&format!("{RUN}/pool")).await.unzipped(), documents(1..8, false));

    ask(&team, &["d5"]).await.refused(422, "out_of_turn");
    let changed = merged([documents(20..23, false), file("d20.txt", "Another text")]);
    assert_eq!(
        predict(&team, 2, &changed).await.refused(422, "invalid_submission")["problems"][0]["file"],
        "d20.txt"
    );
    assert_eq!(predict(&team, 2, &inside("run", &documents(20..23, false))).await.ok()["run"]["budget"], 2);
    predict(&team, 4, &documents(20..23, true)).await.refused(422, "out_of_turn");

    ask(&team, &["d5", "d20"]).await.refused(422, "unknown_document");
    ask(&team, &["d5", "d6", "d7"]).await.refused(422, "over_budget");
    assert_eq!(labels().await, documents(1..3, true));
    assert_eq!(ask(&team, &["d1", "d5.txt", "d5"]).await.ok()["budget"], 1);
    assert_eq!(ask(&team, &["d6"]).await.ok()["turn"], "predict");
    assert_eq!(labels().await, merged([documents(1..3, true), documents(5..7, true)]));
    team.delete(&format!("{COMPETITION}/team")).await.refused(403, "active_learning_running");
    let answers = everything(&team, &[Method::GET]).await;
    let is_known = |words: &str| answers.iter().any(|(_, answer)| answer.contains(words));
    assert!(
        is_known("<name>Workshop 5 ") && !is_known("<name>Workshop 7 ") && !is_known("<name>Workshop 20 ")
    );

    assert_eq!(predict(&team, 4, &documents(20..23, true)).await.ok()["run"]["turn"], "done");
    predict(&team, 4, &documents(20..23, false)).await.refused(422, "out_of_turn");
    test.score().await;
    let scores = test.visitor.rows(OPEN, "tags").await[0]["scores"].take();
    assert_eq!(
        [&scores["f1@2"], &scores["f1@4"], &scores["f1@area"]],
        [&json!(0.0), &json!(1.0), &json!(0.5)]
    );
    team.submit(
        OPEN,
        &merged([inside("2", &documents(20..23, true)), inside("4", &documents(20..23, true))]),
    )
    .await;
    test.score().await;
    let page = test.visitor.get("/c/terms/analysis/open/tags/entries/1").await.text();
    assert!(page.contains("red, fixed subsets"), "{page}");
    let recorded = organizer.get(&format!("{COMPETITION}/manage/teams/1/active/open/tags")).await.ok();
    assert_eq!(column(&recorded["choices"], "document"), json!(["d5", "d6"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_at_the_same_moment_stay_within_the_budget() {
    let test = TestApp::new().await;
    test.host(&competition()).await;
    let team = test.team("red").await;
    predict(&team, 2, &documents(20..23, false)).await.ok();
    let mut requests = tokio::task::JoinSet::new();
    for (number, team) in (3..8).zip(std::iter::repeat(team.clone())) {
        requests.spawn(async move { ask(&team, &[&format!("d{number}")]).await.status });
    }
    assert_eq!(requests.join_all().await.iter().filter(|status| status.is_success()).count(), 2);
    assert_eq!(team.get(&format!("{RUN}/labels")).await.unzipped().len(), 4);

    let (right, wrong) = (documents(20..23, true), documents(20..23, false));
    tokio::join!(predict(&team, 4, &right), predict(&team, 4, &wrong));
    assert_eq!(team.used(OPEN).await, json!([0, 1]));
}

#[tokio::test]
async fn the_referee_cannot_be_passed_by_and_keeps_to_the_window() {
    let test = TestApp::new().await;
    test.host(&competition()).await;
    let team = test.team("red").await;
    let curve = merged([inside("2", &documents(20..23, true)), inside("4", &documents(20..23, true))]);
    team.upload_with(OPEN, "", &curve, &[("subtask", "tags")]).await.refused(403, "refereed_round");
    let upload = team.upload(OPEN, &curve).await.expect(StatusCode::CREATED);
    assert_eq!(column(&upload["entries"], "subtask"), json!(["sentences"]));

    test.set_time("2030-02-28T00:00:00Z");
    team.get(&format!("{RUN}/labels")).await.refused(403, "round_closed");
    test.set_time("2030-04-01T00:00:00Z");
    predict(&team, 2, &documents(20..23, false)).await.refused(403, "round_closed");
}

#[tokio::test]
async fn a_pool_that_is_public_too_small_or_holds_test_answers_is_refused() {
    let test = TestApp::new().await;
    let organizer = test.user("organizer", Role::Organizer).await;
    let public = [
        file("competition.toml", &format!("public = \"train\"\n{DEFINITION}")),
        inside("train", &documents(1..8, true)),
    ];
    let with_test =
        [inside("pool/labelled", &documents(20..23, true)), inside("pool/texts", &documents(20..23, false))];
    for (change, words) in [
        (merged(public), "the labels of the pool are public"),
        (file("competition.toml", &DEFINITION.replace("[2, 4]", "[2, 40]")), "the pool has 7 documents"),
        (
            file("competition.toml", &format!("{DEFINITION}[phases.overrides.sentences]\n{POOL}")),
            "hands out labels of this pool too",
        ),
        (merged(with_test), "the pool holds answers of round open/tags"),
    ] {
        let problem = organizer
            .put_zip(COMPETITION, &merged([competition(), change]))
            .await
            .refused(422, "invalid_competition");
        assert!(problem.to_string().contains(words), "{problem}");
    }
}

#[tokio::test]
async fn the_data_page_asks_for_a_whole_curve_only_where_there_are_no_turns() {
    let test = TestApp::new().await;
    test.host(&competition()).await;
    let page = test.visitor.page("/c/terms/data").await;
    let (fixed, active) = page.split_once("id=\"format-tags\"").unwrap();
    let (whole, turns) = ("Send one zip with a folder for each training size", "one training size a turn");
    assert!(fixed.contains(whole) && !fixed.contains(turns), "{fixed}");
    assert!(active.contains(turns) && !active.contains(whole), "{active}");
    assert!(active.contains("href=\"/c/terms/active/open/tags\""));
    let submit = test.team("red").await.page("/c/terms/submit").await;
    assert_eq!(submit.matches("No limit").count(), 1, "a run has no quota to show");
}

#[tokio::test]
async fn a_warning_about_a_whole_step_names_no_file() {
    let test = TestApp::new().await;
    test.host(&competition()).await;
    let answer = predict(&test.team("red").await, 2, &documents(20..23, false)).await.ok();
    assert_eq!(answer["warnings"], json!([{"message": "the prediction marks no span at all"}]));
}
