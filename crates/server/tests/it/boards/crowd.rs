//! A leaderboard that many ask for at once.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tallyard::http::RunOfRequests;

use crate::support::corpus::{self, BLIND_GOLD, OPEN_GOLD};
use crate::support::{BLIND, Client, OPEN, TestApp};

async fn all_at_once(client: &Client, phase: &str) -> Vec<Value> {
    join_all((0..40).map(|_| client.rows(phase, "sentences"))).await
}

fn has_rows(rows: &Value) -> bool {
    !rows.as_array().unwrap().is_empty()
}

#[tokio::test]
async fn a_crowd_never_gets_what_was_made_for_other_credentials() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    team.submit(BLIND, &corpus::sentences_with_mistakes(BLIND_GOLD, 1)).await;
    test.score().await;
    let (organizers, members, visitors) = tokio::join!(
        all_at_once(&organizer, BLIND),
        all_at_once(&team, BLIND),
        all_at_once(&test.visitor, BLIND)
    );
    assert!(organizers.iter().all(has_rows));
    assert!(!members.iter().chain(&visitors).any(has_rows));
}

#[tokio::test]
async fn a_new_score_reaches_a_crowd_that_never_pauses_and_a_lone_reader_at_once() {
    let (test, _) = TestApp::hosting().await;
    let (first, second) = (test.team("red").await, test.team("blue").await);
    let prediction = corpus::sentences_with_mistakes(OPEN_GOLD, 1);
    let watch = || async {
        while !has_rows(&test.visitor.rows(OPEN, "sentences?limit=5").await) {
            tokio::task::yield_now().await
        }
    };
    let play = async {
        first.submit(OPEN, &prediction).await;
        test.score().await;
    };
    tokio::join!(join_all((0..20).map(|_| watch())), play);

    second.submit(OPEN, &prediction).await;
    all_at_once(&test.visitor, OPEN).await;
    test.score().await;
    tokio::time::sleep(Duration::from_millis(5)).await;
    assert_eq!(test.visitor.rows(OPEN, "sentences").await.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_refusal_is_made_for_each_request() {
    let (test, _) = TestApp::hosting().await;
    let address = format!("{OPEN}/leaderboards/nothing");
    for reply in join_all((0..40).map(|_| test.visitor.get(&address))).await {
        reply.refused(404, "not_found");
    }
}

/// How many of each burst's requests are answered from the database. A burst follows its milliseconds of silence.
fn unshared(bursts: &[(u64, u32)]) -> Vec<usize> {
    let mut run = RunOfRequests::default();
    let count = |&(silence, requests): &(u64, u32)| {
        let silences = (0..requests).map(|turn| if turn == 0 { silence } else { 0 });
        silences.filter(|&silence| !run.count(Duration::from_millis(silence))).count()
    };
    bursts.iter().map(count).collect()
}

#[test]
fn clients_that_stall_to_read_their_answers_stay_a_crowd() {
    assert_eq!(unshared(&[(900, 16), (10, 16), (10, 16), (70, 16), (90, 16), (10, 1)]), [8, 8, 0, 0, 8, 1]);
}

#[test]
fn whoever_pauses_between_requests_is_never_a_crowd() {
    assert_eq!(unshared(&[(6, 1); 300]), [1; 300]);
}
