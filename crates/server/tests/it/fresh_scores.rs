//! A score that arrives while a request is under way, after its visit has been opened.

use tallyard::service::account::admin;
use tallyard::service::analysis::entry;
use tallyard::service::leaderboards;
use tallyard::service::submissions::{self, Opened, Paging, Status};
use tallyard::store::ids::{EntryId, SubmissionId};

use crate::support::corpus::{self, DEFINITION};
use crate::support::{BLIND, OPEN, TestApp};

/// Each test has a server of its own, since whatever is asked first renews the cached standings.
async fn opened_and_then_scored(definition: &str, phase: &str) -> (TestApp, Opened) {
    let (test, _) = TestApp::hosting_as(definition).await;
    test.team("red").await.submit(phase, &corpus::sentences(1)).await;
    let user = admin::named(&test.app, "red").await.unwrap();
    let opened = Opened::new(&test.app, user, SubmissionId(1)).await.unwrap();
    test.score().await;
    (test, opened)
}

#[tokio::test]
async fn a_fresh_score_counts_and_has_its_rank() {
    let (_test, mut opened) = opened_and_then_scored(DEFINITION, OPEN).await;
    let upload = opened.view().await.unwrap();
    let entry = &upload.entries[0];
    assert_eq!((entry.status, entry.counts), (Status::Scored, Some(true)));

    let board = opened.visit.round("open", "sentences").unwrap();
    let place = leaderboards::place_of(&opened.visit, &board, upload.team_id, Some(entry.id)).await.unwrap();
    assert_eq!(place.and_then(|place| place.rank), Some(1));
}

#[tokio::test]
async fn a_fresh_score_counts_in_the_teams_list() {
    let (_test, opened) = opened_and_then_scored(DEFINITION, OPEN).await;
    let list = submissions::of_own_team(&opened.visit, Paging::default()).await.unwrap();
    assert_eq!(list.submissions[0].entries[0].counts, Some(true));
}

#[tokio::test]
async fn a_fresh_score_has_its_rank_in_the_analysis() {
    let (_test, opened) = opened_and_then_scored(DEFINITION, OPEN).await;
    let board = opened.visit.round("open", "sentences").unwrap();
    assert_eq!(entry::of(&opened.visit, &board, EntryId(1)).await.unwrap().rank, Some(1));
}

#[tokio::test]
async fn a_fresh_step_of_the_ladder_is_not_told_to_fall_short() {
    let ladder = "feedback = \"ladder\"\nladder_margin = 0.1\npublic_part = { fraction = 0.5, seed = 7 }";
    let (_test, mut opened) =
        opened_and_then_scored(&DEFINITION.replace("feedback = \"none\"", ladder), BLIND).await;
    let entry = opened.view().await.unwrap().entries.remove(0);
    assert_eq!((entry.scores.is_some(), entry.note), (true, None));
}
