//! Tracks, and mandatory subtasks.

use axum::http::StatusCode;
use serde_json::json;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD, competition, sentences_with_mistakes};
use crate::support::{COMPETITION, OPEN, TestApp};

const TRACKS: &str = r#"
[[tracks]]
id = "fixed"
rules = "Only the training data."
[[tracks]]
id = "free"
rules = "Anything goes."
"#;

#[tokio::test]
async fn tracks_have_their_own_boards_and_share_the_quota() {
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}{TRACKS}")).await;
    let team = test.team("red").await;
    let (perfect, flawed) = (sentences_with_mistakes(OPEN_GOLD, 0), sentences_with_mistakes(OPEN_GOLD, 9));
    team.upload(OPEN, &perfect).await.refused(422, "unknown_track");
    for (files, track, is_charged) in [
        (&flawed, "fixed", true),
        (&flawed, "Free", true),
        (&perfect, "free", true),
        (&flawed, "fixed", false),
    ] {
        let upload = team.upload_with(OPEN, "", files, &[("track", track)]).await.expect(StatusCode::CREATED);
        assert_eq!(upload["entries"][0]["charged"], is_charged);
    }
    test.score().await;
    assert_eq!(team.used(OPEN).await, json!([3, 0, 0]));
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences").await, "entry"), json!([1]));
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences?track=free").await, "entry"), json!([3]));
    test.visitor.get(&format!("{OPEN}/leaderboards/sentences?track=other")).await.refused(404, "not_found");
    let uploads = team.get(&format!("{COMPETITION}/team/submissions")).await.ok();
    assert_eq!(column(&uploads["submissions"], "entries/0/counts"), json!([true, true, false, true]));
    let page = test.visitor.get("/c/terms/leaderboards/open/sentences?track=free").await.text();
    assert!(page.contains("Anything goes.") && page.contains("1.0000"), "{page}");

    organizer.put_zip(COMPETITION, &competition(DEFINITION)).await.refused(409, "would_orphan_entries");
}

#[tokio::test]
async fn a_team_is_ranked_only_while_it_has_an_entry_in_the_mandatory_subtask() {
    let (test, _) =
        TestApp::hosting_as(&DEFINITION.replace("id = \"tags\"", "id = \"tags\"\nmandatory = true")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;
    blue.submit(OPEN, &corpus::all(1)).await;
    let ranks = async || {
        test.score().await;
        column(&test.visitor.rows(OPEN, "sentences").await, "rank")
    };
    assert_eq!(ranks().await, json!([null, 1]));
    let entered = red.submit(OPEN, &corpus::tags(1)).await;
    assert_eq!(ranks().await, json!([1, 2]));
    red.act(&format!("{entered}/entries/tags/withdraw")).await.done();
    assert_eq!(ranks().await, json!([null, 1]));
}
