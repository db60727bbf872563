use std::path::PathBuf;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tallyard::store::users::Role;
use tallyard_competition::archive::{Limits, read_path};
use tallyard_scorer::Files;

use super::{PAGE, SENTENCES, enter};
use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD, sentences_with_mistakes};
use crate::support::page::assert_shows;
use crate::support::{BLIND, OPEN, TestApp};

async fn settled(test: &TestApp) -> Value {
    let board = test.visitor.get(&format!("{SENTENCES}?wait=true")).await.ok();
    assert_eq!(board["significance"]["pending"], false);
    board
}

#[tokio::test]
async fn a_board_answers_at_once_and_gains_intervals_and_groups() {
    let (test, _) = TestApp::hosting().await;
    enter(&test, &[("close", 3), ("far", 25), ("first", 2)]).await;
    let early = test.visitor.get(SENTENCES).await.ok();
    assert_eq!(early["significance"]["pending"], true);
    assert_eq!(column(&early["rows"], "groups"), json!([null, null, null]));

    let board = settled(&test).await;
    assert_eq!(column(&board["rows"], "groups/first"), json!([1, 1, 2]));
    for row in board["rows"].as_array().unwrap() {
        let [low, score, high] =
            [&row["interval"][0], &row["scores"]["f1"], &row["interval"][1]].map(|it| it.as_f64().unwrap());
        assert!(low < score && score < high, "{row}");
    }
    assert!(board["significance"]["signature"].as_str().unwrap().contains("samples:10000|seed:"));

    let page = test.visitor.page(PAGE).await;
    let low = format!("{:.4} to", board["rows"][2]["interval"][0].as_f64().unwrap());
    assert_shows(&page, &["cannot be told apart", "95% interval", &low, "samples:10000"]);
    assert!(!page.contains("data-live"));
    let csv = test.visitor.get(&format!("{SENTENCES}/csv")).await.text();
    let interval = &board["rows"][2]["interval"];
    assert!(csv.contains("f1_low,f1_high,first_group,last_group"), "{csv}");
    assert!(csv.contains(&format!(",{},{},2,2,", interval[0], interval[1])), "{csv}");
}

#[tokio::test]
async fn a_new_entry_leaves_the_others_intervals_in_place() {
    let (test, _) = TestApp::hosting().await;
    enter(&test, &[("first", 2), ("second", 8)]).await;
    let before = column(&settled(&test).await["rows"], "interval");
    enter(&test, &[("late", 25)]).await;
    let page = test.visitor.page(PAGE).await;
    assert_shows(
        &page,
        &["Computing intervals and groups", &format!("{:.4} to", before[1][0].as_f64().unwrap())],
    );
    assert!(page.contains("data-live"));
    let after = column(&settled(&test).await["rows"], "interval");
    assert_eq!([&after[0], &after[1]], [&before[0], &before[1]]);
    assert!(after[2].is_array());
}

#[tokio::test]
async fn a_long_board_groups_only_its_top_and_needs_no_memory_for_resamples() {
    let mut boards = Vec::new();
    for resampled_bytes in [0, 1 << 28] {
        let test = TestApp::with(|settings| {
            settings.limits.grouped_rows = 2;
            settings.limits.resampled_bytes = resampled_bytes;
        })
        .await;
        test.host(&corpus::competition(DEFINITION)).await;
        enter(&test, &[("first", 2), ("second", 20), ("third", 30)]).await;
        boards.push(settled(&test).await);
        assert_shows(&test.visitor.page(PAGE).await, &["Only the first 2 rows are grouped."]);
    }
    assert_eq!(boards[0], boards[1]);
    assert_eq!(column(&boards[0]["rows"], "groups/first"), json!([1, 2, null]));
    assert!(boards[0]["rows"][2]["interval"].is_array());
}

#[tokio::test]
async fn every_pair_of_a_board_of_twenty_is_tested() {
    let (test, _) = TestApp::hosting().await;
    for number in 0..20 {
        enter(&test, &[(format!("team {number}").as_str(), if number < 18 { 1 } else { 30 })]).await;
    }
    let expected: Vec<u32> = [1; 18].into_iter().chain([2, 2]).collect();
    assert_eq!(column(&settled(&test).await["rows"], "groups/last"), json!(expected));
}

#[tokio::test]
async fn a_measure_that_cannot_be_resampled_gives_way_to_its_twin() {
    let (test, _) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::relations(1)).await;
    test.score().await;
    let board = test.visitor.get(&format!("{OPEN}/leaderboards/relations?wait=true")).await.ok();
    assert_eq!(board["significance"]["measure"], "macro_f1");
    assert_shows(
        &test.visitor.page("/c/terms/leaderboards/open/relations").await,
        &["95% interval of macro_f1"],
    );
}

#[tokio::test]
async fn two_entries_are_compared_by_those_who_may_see_both() {
    let (test, organizer) = TestApp::hosting().await;
    let teams = enter(&test, &[("red", 2), ("blue", 25), ("twin", 2)]).await;
    teams[0].submit(OPEN, &sentences_with_mistakes(OPEN_GOLD, 4)).await;
    teams[0].submit(BLIND, &corpus::sentences(1)).await;
    test.score().await;
    let pair = |a: u32, b: u32| format!("{SENTENCES}/compare?a={a}&b={b}");

    let real = test.visitor.get(&pair(2, 1)).await.ok();
    let [a, b] = ["a", "b"].map(|side| real[side]["scores"]["f1"].as_f64().unwrap());
    assert!((real["difference"].as_f64().unwrap() - (a - b)).abs() < 1e-12, "{real}");
    assert!(real["significant"] == true && real["interval"][1].as_f64().unwrap() < 0.0, "{real}");
    let leaders = test.visitor.get(&format!("{SENTENCES}/compare")).await.ok();
    assert_eq!([&leaders["b"]["team"], &leaders["p_value"]], [&json!("twin"), &json!(1.0)]);

    // Entry 4 is on no board, and entry 5 is of another round.
    for (client, status) in [(&test.visitor, 404), (&teams[1], 404), (&teams[0], 200), (&organizer, 200)] {
        assert_eq!(client.get(&pair(1, 4)).await.status, status);
        client.get(&pair(1, 5)).await.refused(404, "not_found");
    }
    teams[0]
        .get(&format!("{BLIND}/leaderboards/sentences/compare?a=5&b=5"))
        .await
        .refused(409, "scores_hidden");

    assert_shows(&test.visitor.page(&format!("{PAGE}/compare?a=2")).await, &["red is better than blue"]);
    let own = teams[0].page(&format!("{PAGE}/compare?a=1&b=4")).await;
    assert_shows(&own, &["red, entry 1 and red, entry 4 cannot be told apart"]);
    assert!(!teams[1].page(&format!("{PAGE}/compare")).await.contains("entry 4"));
}

/// The labels of `files`, with one row in each `period` flipped.
fn with_noise(files: &Files, period: usize) -> Files {
    corpus::rewritten(files, |text| {
        let flip = |(number, line): (usize, &str)| match line.rfind(['0', '1']) {
            Some(at) if number % period == 0 => {
                format!("{}{}{}\n", &line[..at], if &line[at..=at] == "0" { 1 } else { 0 }, &line[at + 1..])
            }
            _ => format!("{line}\n"),
        };
        text.lines().enumerate().map(flip).collect()
    })
}

#[tokio::test]
#[ignore = "needs TALLYARD_CONFORMANCE to name the conformance folder"]
async fn among_56_systems_logistic_beats_patterns_and_ties_with_svm() {
    let root = PathBuf::from(std::env::var("TALLYARD_CONFORMANCE").unwrap());
    let read = |path: &str| read_path(&root.join(path), &Limits::competition()).unwrap();
    let competition = "/api/v1/competitions/defteval";
    let phase = format!("{competition}/phases/post-evaluation");
    let test = TestApp::with(|settings| settings.limits.longest_wait *= 10).await;
    let organizer = test.user("organizer", Role::Organizer).await;
    organizer.put_zip(competition, &read("defteval")).await.expect(StatusCode::CREATED);
    for system in ["patterns", "bayes", "svm", "logistic"] {
        let all = read(&format!("defteval-systems/test-{system}.zip"));
        let files = all.iter().filter(|(name, _)| name.contains("task_1"));
        let files: Files = files.map(|(name, content)| (name.to_owned(), content.clone())).collect();
        let noisy = (1..14).map(|step| (format!("{system} {step}"), with_noise(&files, 2 + step)));
        for (name, files) in noisy.chain([(system.to_owned(), files.clone())]) {
            let team = test.user(&name, Role::Participant).await;
            team.post(&format!("{competition}/teams"), json!({"name": name}))
                .await
                .expect(StatusCode::CREATED);
            team.submit(&phase, &files).await;
        }
    }
    test.score().await;

    let rows = test.visitor.rows(&phase, "sentences").await;
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.len(), 56);
    let [logistic, svm, patterns] = ["logistic", "svm", "patterns"].map(|name| {
        let groups = rows.iter().find(|row| row["team"] == name).unwrap()["groups"].clone();
        serde_json::from_value::<tallyard_scorer::significance::Groups>(groups).unwrap()
    });
    assert!(
        logistic.shares_one_with(svm) && !logistic.shares_one_with(patterns),
        "{logistic} {svm} {patterns}"
    );
}
