//! Public and private parts of the gold, and the ladder.

use std::ops::Range;

use axum::http::Method;
use serde_json::{Value, json};
use tallyard::worker;
use tallyard_scorer::Files;

use crate::leaks::everything;
use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, file, inside, merged};
use crate::support::{BLIND, COMPETITION, Client, TestApp};

/// The first twenty of the 41 sentences are public.
const PUBLIC: u64 = 20;

/// Every other sentence is a definition, but for those that are flipped.
fn flipped(public: Range<u64>, private: Range<u64>) -> Files {
    corpus::labelled_sentences(|index| {
        let is_flipped =
            if index < PUBLIC { public.contains(&index) } else { private.contains(&(index - PUBLIC)) };
        (index % 2 == 0) != is_flipped
    })
}

fn with_mistakes(public: u64, private: u64) -> Files {
    flipped(0..public, 0..private)
}

async fn hosting(feedback: &str, gold: Files) -> (TestApp, Client) {
    let settings =
        format!("feedback = \"{feedback}\"\nladder_margin = 0.1\ncounts = \"best\"\noverall = \"mean\"");
    let definition = DEFINITION.replace("feedback = \"none\"", &settings).replace("total = 5", "total = 9")
        + "[phases.overrides.sentences]\npublic_part = { list = \"public.txt\" }";
    let definition =
        definition.replace("id = \"blind\"", "id = \"blind\"\npublic_part = { fraction = 0.5, seed = 7 }");
    let list: String = (1..=PUBLIC).map(|number| format!("{number}\r\n")).collect();
    let test = TestApp::new().await;
    let organizer = test
        .host(&merged([
            corpus::competition(&definition),
            file("public.txt", &list),
            inside("gold/blind", &gold),
        ]))
        .await;
    (test, organizer)
}

async fn first_entry(team: &Client, submission: &str) -> Value {
    team.get(submission).await.ok()["entries"][0].take()
}

#[tokio::test]
async fn the_public_part_ranks_until_release_and_the_private_part_after() {
    let (test, organizer) = hosting("public", with_mistakes(0, 0)).await;
    let (tuned, sound) = (test.team("tuned").await, test.team("sound").await);
    let overfitted = tuned.submit(BLIND, &with_mistakes(0, 10)).await;
    tuned.submit(BLIND, &with_mistakes(6, 0)).await;
    sound.submit(BLIND, &with_mistakes(2, 2)).await;
    test.score().await;

    let entry = first_entry(&tuned, &overfitted).await;
    assert_eq!(
        [&entry["scores"]["f1"], &entry["part"], &entry["counts"]],
        [&json!(1.0), &json!("public"), &json!(true)]
    );
    let rows = test.visitor.rows(BLIND, "sentences").await;
    assert_eq!(
        [column(&rows, "team"), column(&rows, "scores/f1")],
        [json!(["tuned", "sound"]), json!([1.0, 0.9])]
    );
    assert_eq!(column(&rows, "public_rank"), json!([null, null]));
    // A measure that has no value on a part gives way to its sound twin.
    assert_eq!(
        test.visitor.get(&format!("{BLIND}/leaderboards/relations")).await.ok()["measures"][0],
        "macro_f1"
    );

    let interval = async |row: usize| test.visitor.rows(BLIND, "sentences").await[row]["interval"].clone();
    assert_eq!(interval(0).await, json!([1.0, 1.0]));

    organizer.act(&format!("{BLIND}/release")).await.done();
    assert!(interval(1).await[1].as_f64().unwrap() < 0.9);
    let rows = test.visitor.rows(BLIND, "sentences").await;
    assert_eq!(
        [column(&rows, "team"), column(&rows, "public_rank")],
        [json!(["sound", "tuned"]), json!([2, 1])]
    );
    assert!((rows[1]["scores"]["f1"].as_f64().unwrap() - 6.0 / 11.0).abs() < 1e-12, "{rows}");
}

#[tokio::test]
async fn the_ladder_shows_only_clear_gains_and_cannot_be_reset() {
    let (test, _) = hosting("ladder", with_mistakes(0, 0)).await;
    let team = test.team("red").await;
    let mut uploads = Vec::new();
    for mistakes in [8, 7, 10, 6] {
        uploads.push(team.submit(BLIND, &with_mistakes(mistakes, 0)).await);
    }
    test.score().await;
    let mut shown = Vec::new();
    for upload in &uploads {
        shown.push(!first_entry(&team, upload).await["scores"].is_null());
        assert_eq!(team.get(&format!("{upload}/reports")).await.ok()["reports"], json!([]));
    }
    assert_eq!(shown, [true, false, false, true]);
    let board = team.get(&format!("{BLIND}/leaderboards/sentences?wait=true")).await.ok();
    assert_eq!([&board["significance"], &board["rows"][0]["interval"]], [&json!(null); 2]);
    team.get(&format!("{BLIND}/leaderboards/sentences/compare?a=1&b=2")).await.refused(409, "ladder_running");
    assert_eq!(test.visitor.rows(BLIND, "sentences").await[0]["entry"], 4);

    team.act(&format!("{}/entries/sentences/withdraw", uploads[3])).await.done();
    let again = team.submit(BLIND, &with_mistakes(5, 0)).await;
    test.score().await;
    assert_eq!(first_entry(&team, &again).await["scores"], json!(null));
    assert_eq!(test.visitor.rows(BLIND, "sentences").await[0]["entry"], 1);
    team.delete(&format!("{COMPETITION}/team")).await.refused(403, "ladder_running");
}

#[tokio::test]
async fn the_ladder_waits_for_an_earlier_entry_that_is_still_being_scored() {
    let (test, _) = hosting("ladder", with_mistakes(0, 0)).await;
    let team = test.team("red").await;
    team.submit(BLIND, &with_mistakes(0, 0)).await;
    worker::claim(&test.app).await.unwrap().unwrap();
    let worse = team.submit(BLIND, &with_mistakes(8, 0)).await;
    test.score().await;
    let entry = first_entry(&team, &worse).await;
    assert_eq!([&entry["status"], &entry["scores"]], [&json!("scored"), &json!(null)]);
}

#[tokio::test]
async fn no_route_answers_differently_when_only_the_private_part_differs() {
    for feedback in ["public", "ladder"] {
        let mut answers = Vec::new();
        for gold in [with_mistakes(0, 0), flipped(0..0, 3..15)] {
            let (test, organizer) = hosting(feedback, gold).await;
            let (red, blue) = (test.team("red").await, test.team("blue").await);
            red.submit(BLIND, &with_mistakes(4, 0)).await;
            red.submit(BLIND, &with_mistakes(4, 12)).await;
            blue.submit(BLIND, &with_mistakes(2, 6)).await;
            test.score().await;
            // What is computed for an organizer is on the private part, and must reach nobody else.
            organizer.rows(BLIND, "sentences").await;
            organizer.get(&format!("{BLIND}/leaderboards/sentences/compare?a=1&b=2")).await.ok();
            answers.push(everything(&red, &[Method::GET]).await);
        }
        for route in ["", "/entries/1", "/entries/3", "/figures/progress"] {
            let request = format!("GET {BLIND}/analysis/sentences{route}");
            assert!(
                answers[0].iter().any(|(asked, answer)| *asked == request && answer.starts_with("200")),
                "{request}"
            );
        }
        answers[0].iter().zip(&answers[1]).for_each(|(left, right)| assert_eq!(left, right));
    }
}

#[tokio::test]
async fn the_ladder_does_not_tell_a_first_entry_without_a_score_that_it_lost_to_another() {
    let definition = r#"
slug = "terms"
title = "Similarity"
[[subtasks]]
id = "pairs"
scorer = { preset = "regression", primary = "pearson" }
[[phases]]
id = "blind"
opens = 2030-03-01
closes = 2030-03-31
gold = "gold"
feedback = "ladder"
public_part = { fraction = 0.5, seed = 1 }
"#;
    let values = |step: u32| {
        let rows: String = (0..40).map(|row| format!("item{row},{}\n", row * step)).collect();
        corpus::file("values.csv", &format!("id,score\n{rows}"))
    };
    let test = TestApp::new().await;
    let gold = corpus::inside("gold", &values(1));
    test.host(&corpus::merged([corpus::file("competition.toml", definition), gold])).await;
    let team = test.team("red").await;
    let constant = team.submit(BLIND, &values(0)).await;
    test.score().await;
    let entry = team.get(&constant).await.ok()["entries"][0].take();
    assert!(entry["note"].as_str().unwrap().starts_with("Its score is undefined or"), "{entry}");
}
