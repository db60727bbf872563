use serde_json::json;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, sentences};
use crate::support::{BLIND, COMPETITION, TestApp};

fn one_slot() -> String {
    DEFINITION.replace("total = 5", "total = 1")
}

#[tokio::test]
async fn extra_slots_go_to_one_team_and_one_subtask_with_a_recorded_reason() {
    let (test, organizer) = TestApp::hosting_as(&one_slot()).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(BLIND, &corpus::all(1)).await;
    blue.submit(BLIND, &sentences(2)).await;
    for (grant, status, code) in [
        (json!({"phase": "blind", "slots": 1, "reason": " "}), 422, "reason_needed"),
        (json!({"phase": "blind", "slots": 0, "reason": "x"}), 422, "invalid_slots"),
        (json!({"phase": "blind", "subtsk": "tags", "slots": 1, "reason": "x"}), 422, "invalid_request"),
        (json!({"phase": "open", "slots": 1, "reason": "x"}), 409, "no_quota"),
    ] {
        organizer.order("teams/1/slots", grant).await.refused(status, code);
    }
    let grant = json!({"phase": "blind", "subtask": "sentences", "slots": 1, "reason": "Wrong file"});
    organizer.order("teams/1/slots", grant).await.done();

    red.upload(BLIND, &corpus::tags(3)).await.refused(429, "quota_exceeded");
    blue.upload(BLIND, &sentences(3)).await.refused(429, "quota_exceeded");
    red.submit(BLIND, &sentences(3)).await;
    red.upload(BLIND, &sentences(4)).await.refused(429, "quota_exceeded");
    assert_eq!(
        organizer.last_act().await,
        json!(["organizer", "Granted \"red\" 1 extra slot in blind/sentences", "Wrong file"])
    );
}

#[tokio::test]
async fn a_refund_frees_the_slot_once_and_keeps_the_entry() {
    let (test, organizer) = TestApp::hosting_as(&one_slot()).await;
    let red = test.team("red").await;
    red.submit(BLIND, &corpus::all(1)).await;
    test.score().await;
    organizer.order("entries/1/refund", json!({})).await.refused(422, "reason_needed");
    organizer.order("entries/1/refund", json!({"reason": "Our mistake"})).await.done();
    organizer.order("entries/1/refund", json!({"reason": "Again"})).await.refused(409, "not_charged");

    assert_eq!(red.used(BLIND).await, json!([0, 1, 1]));
    assert_eq!(column(&organizer.rows(BLIND, "sentences").await, "entry"), json!([1]));
    assert_eq!(
        organizer.last_act().await,
        json!(["organizer", "Refunded submission 1 of \"red\" in blind/sentences", "Our mistake"])
    );
    red.submit(BLIND, &sentences(2)).await;
}

#[tokio::test]
async fn a_later_deadline_is_one_teams_is_read_in_the_zone_and_holds_a_timed_release_back() {
    let (test, organizer) =
        TestApp::hosting_as(&format!("timezone = \"AoE\"\n{DEFINITION}release = 2030-04-02")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for unfit in ["soon", "2030-03-01", "2030-03-31"] {
        organizer.extend(1, "blind", unfit).await.refused(422, "invalid_deadline");
    }
    organizer.extend(1, "open", "2030-04-04").await.refused(422, "invalid_deadline");
    organizer.extend(1, "blind", "4 April 2030").await.done();
    assert_eq!(organizer.manage("teams/1").await["rounds"][3]["closes"], "2030-04-05T12:00:00Z");

    let is_released = async || blue.get(&format!("{BLIND}/leaderboards/tags")).await.ok()["released"].take();
    test.set_time("2030-04-05T11:59:59Z");
    red.submit(BLIND, &sentences(1)).await;
    blue.upload(BLIND, &sentences(1)).await.refused(403, "round_closed");
    assert_eq!(is_released().await, false);
    test.advance(1);
    red.upload(BLIND, &sentences(2)).await.refused(403, "round_closed");
    assert_eq!(is_released().await, true);
    organizer.extend(2, "blind", "2030-04-09").await.refused(409, "already_released");
}

#[tokio::test]
async fn a_later_deadline_that_meets_full_feedback_on_the_same_gold_is_refused() {
    let after = "[[phases]]\nid = \"after\"\ntitle = \"After\"\nopens = 2030-04-03\ngold = \"gold/blind\"\nfeedback = \"full\"";
    let definition = format!("{DEFINITION}{after}");
    let (test, organizer) = TestApp::hosting_as(&definition).await;
    test.team("red").await;
    let refusal = organizer.extend(1, "blind", "2030-04-03").await.refused(422, "deadline_leaks");
    assert!(
        refusal["problems"][0]["message"].as_str().unwrap().contains("for a team with an extension"),
        "{refusal}"
    );
    assert_eq!(organizer.manage("teams/1").await["rounds"][3]["extended"], false);

    organizer.extend(1, "blind", "2030-04-02").await.done();
    let earlier = corpus::competition(&definition.replace("2030-04-03", "2030-04-02"));
    organizer.put_zip(COMPETITION, &earlier).await.refused(422, "invalid_competition");
}

#[tokio::test]
async fn no_deadline_is_granted_once_scores_or_gold_are_out() {
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}publish_gold = 2030-04-02")).await;
    test.team("red").await;
    organizer.act(&format!("{BLIND}/release?subtask=tags")).await.done();
    organizer.extend(1, "blind", "2030-04-09").await.refused(409, "already_released");

    test.set_time("2030-04-05T00:00:00Z");
    let grant = json!({"phase": "blind", "subtask": "sentences", "closes": "2030-04-09", "reason": "Outage"});
    organizer.order("teams/1/deadline", grant).await.refused(409, "gold_published");
}

#[tokio::test]
async fn only_unused_extra_slots_are_taken_back() {
    let (test, organizer) = TestApp::hosting_as(&one_slot()).await;
    let red = test.team("red").await;
    let grant = json!({"phase": "blind", "subtask": "sentences", "slots": 2, "reason": "Wrong file"});
    for _ in 0..2 {
        organizer.order("teams/1/slots", grant.clone()).await.done();
    }
    red.submit(BLIND, &sentences(1)).await;
    red.submit(BLIND, &sentences(2)).await;
    let (page, form) = ("/c/terms/manage/teams/1", [("round", "blind/sentences"), ("reason", "Too many")]);
    assert!(organizer.page(page).await.contains("Take extra slots back"));
    organizer.post_form(&format!("{page}/slots/revoke"), &form).await.redirect();
    assert_eq!(
        organizer.last_act().await,
        json!(["organizer", "Took back from \"red\" 3 extra slots in blind/sentences", "Too many"])
    );
    red.upload(BLIND, &sentences(3)).await.refused(429, "quota_exceeded");
    let again = json!({"phase": "blind", "reason": "Again"});
    organizer.order("teams/1/slots/revoke", again).await.refused(409, "no_extra_slots");
    organizer.order("teams/1/slots", grant).await.done();
    assert_eq!(red.get(&format!("{BLIND}/quota")).await.ok()["subtasks"][0]["left"], 2);
}

#[tokio::test]
async fn a_later_close_does_not_hide_released_scores_unless_the_release_moves_too() {
    let timed = format!("{DEFINITION}release = 2030-04-01");
    let (test, organizer) = TestApp::hosting_as(&timed).await;
    test.team("red").await.submit(BLIND, &sentences(1)).await;
    test.set_time("2030-04-02T12:00:00Z");
    let later = timed.replace("closes = 2030-03-31", "closes = 2030-04-10");
    organizer.put_zip(COMPETITION, &corpus::competition(&later)).await.refused(409, "already_released");
    let moved = later.replace("release = 2030-04-01", "release = 2030-04-11");
    organizer.put_zip(COMPETITION, &corpus::competition(&moved)).await.ok();
}
