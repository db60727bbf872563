use serde_json::{Value, json};
use tallyard::store::users::Role;

use crate::support::client::column;
use crate::support::corpus::{DEFINITION, OPEN_GOLD, sentences};
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

/// The members behind each exported entry, newest first.
async fn lineups(organizer: &Client) -> Value {
    organizer
        .exported()
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| column(&entry["members"], "name"))
        .collect()
}

#[tokio::test]
async fn merging_adds_up_usage_and_grants_and_leaves_one_row() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for (seed, team) in [(1, &red), (2, &red), (3, &blue)] {
        team.submit(BLIND, &sentences(seed)).await;
    }
    let best = red.submit(OPEN, &sentences(OPEN_GOLD)).await;
    blue.submit(OPEN, &sentences(4)).await;
    test.score().await;
    assert_eq!(column(&test.visitor.rows(OPEN, "sentences").await, "team"), json!(["red", "blue"]));
    organizer.order("teams/1/slots", json!({"phase": "blind", "slots": 2, "reason": "x"})).await.done();
    let old_code = red.get(&format!("{COMPETITION}/team")).await.ok()["invite_code"].take();

    assert_eq!(column(&organizer.merge(1, "BLUE").await.ok()["members"], "name"), json!(["blue", "red"]));
    let quota = &red.get(&format!("{BLIND}/quota")).await.ok()["subtasks"][0];
    assert_eq!((&quota["used"], &quota["left"]), (&json!(3), &json!(4)));
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!((column(&rows, "team"), column(&rows, "scores/f1")), (json!(["blue"]), json!([1.0])));
    assert_eq!(blue.get(&best).await.ok()["team"], "blue");
    assert_eq!(organizer.last_act().await, json!(["organizer", "Merged \"red\" into \"blue\"", "One lab"]));
    let late = test.user("late", Role::Participant).await;
    late.put(&format!("{COMPETITION}/team"), json!({"code": old_code, "accept_terms": true}))
        .await
        .refused(404, "not_found");
}

#[tokio::test]
async fn a_queued_upload_reaches_the_merged_teams_row_and_the_later_choice_stays() {
    let (test, organizer) = TestApp::hosting_as(&DEFINITION.replace("\"best\"", "\"chosen\"")).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for (seed, team) in [(1, &blue), (2, &red)] {
        let submission = team.submit(OPEN, &sentences(seed)).await;
        team.act(&format!("{submission}/entries/sentences/choose")).await.done();
        test.advance(1);
    }
    organizer.merge(1, "blue").await.ok();
    test.score().await;
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!((column(&rows, "team"), column(&rows, "entry")), (json!(["blue"]), json!([2])));
    assert_eq!(
        column(&organizer.manage("submissions").await["submissions"], "entries/0/chosen"),
        json!([true, false])
    );
}

#[tokio::test]
async fn a_closed_round_keeps_its_members_through_leaving_joining_and_merging() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue, green) = (test.team("red").await, test.team("blue").await, test.team("green").await);
    let leaver = test.teammate("leaver", &red).await;
    for (seed, team, phase) in [(1, &red, BLIND), (2, &blue, BLIND), (3, &green, BLIND), (4, &red, OPEN)] {
        team.submit(phase, &sentences(seed)).await;
    }
    organizer.merge(3, "red").await.ok();

    test.set_time("2030-04-01T00:00:00Z");
    leaver.delete(&format!("{COMPETITION}/team")).await.done();
    test.teammate("joiner", &blue).await;
    organizer.merge(1, "blue").await.ok();
    let at_close = json!(["red", "leaver", "green"]);
    let found = lineups(&organizer).await;
    assert_eq!([&found[1], &found[2], &found[3]], [&at_close, &json!(["blue"]), &at_close]);
    assert_eq!(found[0].as_array().unwrap().len(), 4, "an open round has the present members: {found}");
}

#[tokio::test]
async fn a_later_deadline_moves_the_freeze_of_members_for_that_team_alone() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(BLIND, &sentences(1)).await;
    blue.submit(BLIND, &sentences(2)).await;
    organizer.extend(1, "blind", "2030-04-02").await.done();
    test.set_time("2030-04-02T00:00:00Z");
    test.teammate("in time", &red).await;
    test.teammate("too late", &blue).await;
    test.set_time("2030-04-09T00:00:00Z");
    organizer.merge(1, "blue").await.ok();
    assert_eq!(lineups(&organizer).await, json!([["blue"], ["red", "in time"]]));
}

#[tokio::test]
async fn a_merge_undoes_no_decision_and_happens_once() {
    let (test, organizer) = TestApp::hosting().await;
    for name in ["red", "blue", "barred"] {
        test.team(name).await;
    }
    organizer.decide("disqualify", &[3]).await;
    organizer.merge(1, "red").await.refused(422, "same_team");
    organizer.merge(1, "nobody").await.refused(422, "unknown_team");
    organizer.merge(3, "red").await.refused(409, "not_mergeable");
    organizer.merge(1, "barred").await.refused(409, "not_mergeable");

    let (one, other) = tokio::join!(organizer.merge(1, "blue"), organizer.merge(2, "red"));
    let mut statuses = [one.status.as_u16(), other.status.as_u16()];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409]);
    assert_eq!(organizer.manage("teams?status=merged").await["total"], 1);
}
