use axum::http::StatusCode;
use serde_json::json;

use super::enter;
use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD};
use crate::support::page::assert_shows;
use crate::support::{BLIND, OPEN, TestApp};

#[tokio::test]
async fn the_overall_board_weighs_the_subtasks_and_counts_a_missing_one_as_zero() {
    let setting = "counts = \"best\"\noverall = { weights = { sentences = 2 } }";
    let (test, organizer) = TestApp::hosting_as(&DEFINITION.replace("counts = \"best\"", setting)).await;
    let teams = enter(&test, &[("=narrow", 0), ("broad", 0)]).await;
    teams[1].submit(OPEN, &corpus::tags(OPEN_GOLD)).await;
    let baseline = corpus::sentences_with_mistakes(OPEN_GOLD, 9);
    organizer.upload_with(OPEN, "", &baseline, &[("baseline", "Rules")]).await.expect(StatusCode::CREATED);
    test.score().await;

    let rows = test.visitor.get(&format!("{OPEN}/overall")).await.ok()["rows"].take();
    assert_eq!(column(&rows, "team"), json!(["broad", "=narrow", "Rules"]));
    assert_eq!(column(&rows, "rank"), json!([1, 2, null]));
    let tags = test.visitor.rows(OPEN, "tags").await[0]["scores"]["macro_f1"].as_f64().unwrap();
    assert_eq!([&rows[0]["overall"], &rows[1]["overall"]], [&json!((2.0 + tags) / 4.0), &json!(0.5)]);

    let csv = test.visitor.get(&format!("{OPEN}/overall/csv")).await.text();
    assert!(csv.starts_with("rank,team,weighted_mean,sentences.f1,sentences.rank,"), "{csv}");
    assert!(csv.contains("\n2,'=narrow,0.5,1,1,,,,,false\n"), "{csv}");
    let page = teams[1].page("/c/terms/leaderboards/open").await;
    assert_shows(&page, &["1 broad You", "weight 2", "A missing subtask counts as 0"]);
    assert!(teams[1].page(super::PAGE).await.contains("href=\"/c/terms/leaderboards/open\">Overall"));
    test.visitor.get(&format!("{BLIND}/overall")).await.refused(404, "not_found");
}

#[tokio::test]
async fn the_overall_board_is_shown_only_to_those_who_see_every_board() {
    let settings = "overall = \"mean_rank\"\n[phases.overrides.sentences]\nfeedback = \"full\"\n\
                    [phases.overrides.tags]\nleaderboard = \"participants\"";
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}{settings}")).await;
    let team = test.team("red").await;
    team.submit(BLIND, &corpus::all(1)).await;
    test.score().await;
    let address = format!("{BLIND}/overall");
    let hidden = team.get(&address).await.ok();
    assert_eq!([&hidden["hidden"], &hidden["rows"]], [&json!(true), &json!([])]);
    assert_shows(&organizer.page("/c/terms/leaderboards/blind").await, &["Only organizers see", "1 red"]);

    organizer.act(&format!("{BLIND}/release")).await.done();
    assert_eq!(team.get(&address).await.ok()["rows"][0]["overall"], 1.0);
    test.visitor.get(&address).await.refused(403, "leaderboard_private");
}
