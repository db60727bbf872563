use serde_json::json;
use tallyard_scorer::Files;

use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD};
use crate::support::{BLIND, COMPETITION, Client, Reply, TestApp};

/// With a later blind phase for one subtask, whose gold is in another folder.
fn folder(gold: u64, closes: &str) -> Files {
    let late = format!(
        "[[phases]]\nid = \"late\"\nsubtasks = [\"sentences\"]\nopens = 2030-04-10\ncloses = {closes}\n\
         gold = \"gold/late\"\nfeedback = \"none\"\n"
    );
    corpus::merged([
        corpus::competition(&format!("{DEFINITION}{late}")),
        corpus::inside("gold/late", &corpus::sentences(gold)),
    ])
}

async fn with_late_phase(gold: u64) -> (TestApp, Client) {
    let test = TestApp::new().await;
    let organizer = test.host(&folder(gold, "2030-04-20")).await;
    test.set_time("2030-04-05T00:00:00Z");
    (test, organizer)
}

async fn extend_late_phase(organizer: &Client) -> Reply {
    let grant = json!({"phase": "late", "closes": "2030-04-25", "reason": "Outage"});
    organizer.post(&format!("{COMPETITION}/manage/teams/1/deadline"), grant).await
}

#[tokio::test]
async fn a_release_waits_for_another_blind_round_on_the_same_gold() {
    let (test, organizer) = with_late_phase(BLIND_GOLD).await;
    let release = format!("{BLIND}/release");
    for time in ["2030-04-05T00:00:00Z", "2030-04-20T23:59:59Z"] {
        test.set_time(time);
        let refusal = organizer.act(&release).await.refused(409, "would_leak");
        assert!(refusal["detail"].as_str().unwrap().contains("late/sentences"));
    }
    organizer.act(&format!("{release}?subtask=tags")).await.done();
    test.set_time("2030-04-21T00:00:00Z");
    organizer.act(&release).await.done();
}

#[tokio::test]
async fn a_blind_round_on_other_gold_does_not_hold_up_a_release() {
    let (_test, organizer) = with_late_phase(OPEN_GOLD + BLIND_GOLD).await;
    organizer.act(&format!("{BLIND}/release")).await.done();
}

#[tokio::test]
async fn a_release_waits_for_one_teams_later_deadline() {
    let (test, organizer) = with_late_phase(BLIND_GOLD).await;
    test.team("red").await;
    extend_late_phase(&organizer).await.done();
    test.set_time("2030-04-22T00:00:00Z");
    organizer.act(&format!("{BLIND}/release")).await.refused(409, "would_leak");
}

#[tokio::test]
async fn after_a_release_neither_a_grant_nor_a_save_reopens_a_blind_round_on_a_copy_of_its_gold() {
    let (test, organizer) = with_late_phase(BLIND_GOLD).await;
    test.team("red").await;
    test.set_time("2030-04-22T00:00:00Z");
    organizer.act(&format!("{BLIND}/release")).await.done();

    let refusal = extend_late_phase(&organizer).await.refused(409, "already_released");
    assert!(refusal["detail"].as_str().unwrap().contains("blind/sentences"));
    organizer.put_zip(COMPETITION, &folder(BLIND_GOLD, "2030-04-25")).await.refused(409, "would_leak");
    organizer.put_zip(COMPETITION, &folder(BLIND_GOLD, "2030-04-21")).await.ok();

    organizer.put_zip(COMPETITION, &folder(OPEN_GOLD + BLIND_GOLD, "2030-04-23")).await.ok();
    extend_late_phase(&organizer).await.done();
}

#[tokio::test]
async fn of_a_release_and_a_grant_at_once_only_one_goes_through() {
    let (test, organizer) = with_late_phase(BLIND_GOLD).await;
    test.team("red").await;
    test.set_time("2030-04-22T00:00:00Z");
    let release = format!("{BLIND}/release");
    let (released, granted) = tokio::join!(organizer.act(&release), extend_late_phase(&organizer));
    let mut statuses = [released.status.as_u16(), granted.status.as_u16()];
    statuses.sort_unstable();
    assert_eq!(statuses, [204, 409]);
}
