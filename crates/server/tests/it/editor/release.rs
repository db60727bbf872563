use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD};
use crate::support::{BLIND, COMPETITION, Client, TestApp};

/// A later blind phase for one subtask, whose gold is a copy in another folder.
async fn with_late_phase(gold: u64) -> (TestApp, Client) {
    let late = "[[phases]]\nid = \"late\"\nsubtasks = [\"sentences\"]\nopens = 2030-04-10\ncloses = 2030-04-20\n\
                gold = \"gold/late\"\nfeedback = \"none\"\n";
    let test = TestApp::new().await;
    let folder = corpus::competition(&format!("{DEFINITION}{late}"));
    let organizer =
        test.host(&corpus::merged([folder, corpus::inside("gold/late", &corpus::sentences(gold))])).await;
    test.set_time("2030-04-05T00:00:00Z");
    (test, organizer)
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
    let grant = serde_json::json!({"phase": "late", "closes": "2030-04-25", "reason": "Outage"});
    let granted = organizer.post(&format!("{COMPETITION}/manage/teams/1/deadline"), grant).await;
    assert!(granted.status.is_success(), "{}", granted.text());
    test.set_time("2030-04-22T00:00:00Z");
    organizer.act(&format!("{BLIND}/release")).await.refused(409, "would_leak");
}
