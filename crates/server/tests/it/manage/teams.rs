use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use super::MANAGE;
use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, sentences};
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

pub async fn team_with_address(test: &TestApp, name: &str, email: &str) -> Client {
    let account = json!({"name": name, "email": email, "password": "correct horse battery"});
    let created = test.visitor.post("/api/v1/users", account).await.expect(StatusCode::CREATED);
    let founder = test.visitor.with_token(created["token"].as_str().unwrap());
    founder
        .post(&format!("{COMPETITION}/teams"), json!({"name": name, "accept_terms": true}))
        .await
        .expect(StatusCode::CREATED);
    founder
}

#[tokio::test]
async fn teams_are_listed_in_pages_and_found_by_name_member_or_address() {
    let (test, organizer) = TestApp::hosting().await;
    let first = team_with_address(&test, "Überteam", "ada@uni.example").await;
    test.teammate("Grace", &first).await;
    test.team("100%").await;
    test.team("blue").await;

    assert_eq!(organizer.team_names("limit=2").await, json!(["blue", "100%"]));
    let last = organizer.manage("teams?limit=2&offset=2").await;
    assert_eq!(last["total"], 3);
    assert_eq!(column(&last["teams"][0]["members"], "email"), json!(["ada@uni.example", null]));
    for search in ["%C3%9CBER", "grace", "@UNI.example"] {
        assert_eq!(organizer.team_names(&format!("search={search}")).await, json!(["Überteam"]), "{search}");
    }
    assert_eq!(organizer.team_names("search=%25").await, json!(["100%"]));
    assert_eq!(organizer.team_names("search=_").await, json!([]));
    assert_eq!(organizer.team_names("offset=99").await, json!([]));
}

#[tokio::test]
async fn a_flood_from_one_domain_is_rejected_in_one_act() {
    let (test, organizer) = TestApp::hosting_as(&format!("registration = \"approval\"\n{DEFINITION}")).await;
    let honest = test.team("honest").await;
    let spammer = team_with_address(&test, "spam1", "1@flood.example").await;
    team_with_address(&test, "spam2", "2@flood.example").await;
    let flood = column(&organizer.manage("teams?search=@flood.example").await["teams"], "id");

    organizer
        .order("decisions", json!({"decision": "reject", "teams": flood}))
        .await
        .refused(422, "reason_needed");
    let unknown = json!({"decision": "reject", "teams": [1, 99], "reason": "Spam"});
    organizer.order("decisions", unknown).await.refused(404, "not_found");
    organizer.order("decisions", json!({"decision": "reject", "teams": flood, "reason": "Spam"})).await.ok();
    assert_eq!(organizer.last_act().await, json!(["organizer", "Rejected \"spam2\"", "Spam"]));
    assert_eq!(organizer.team_names("status=pending").await, json!(["honest"]));

    assert_eq!(organizer.decide("approve", &[1, 2, 3]).await, json!({"changed": [1], "skipped": [2, 3]}));
    honest.submit(OPEN, &sentences(1)).await;
    spammer.upload(OPEN, &sentences(1)).await.refused(403, "team_rejected");
}

#[tokio::test]
async fn a_disqualified_team_leaves_the_board_and_returns_with_its_entries() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(OPEN, &sentences(corpus::OPEN_GOLD)).await;
    blue.submit(OPEN, &sentences(1)).await;
    test.score().await;
    let before = test.visitor.rows(OPEN, "sentences").await;

    organizer.decide("disqualify", &[1]).await;
    let rows = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!((column(&rows, "team"), column(&rows, "rank")), (json!(["blue"]), json!([1])));
    red.upload(OPEN, &sentences(2)).await.refused(403, "team_disqualified");
    assert_eq!(organizer.last_act().await, json!(["organizer", "Disqualified \"red\"", "The rules"]));

    organizer.decide("reinstate", &[1]).await;
    assert_eq!(test.visitor.rows(OPEN, "sentences").await, before);
}

#[tokio::test]
async fn an_organizer_sees_the_same_quota_as_the_team_with_what_counted_and_the_reset() {
    let (test, organizer) = TestApp::hosting_as(&DEFINITION.replace("total = 5", "per_day = 2")).await;
    let red = test.team("red").await;
    red.submit(BLIND, &sentences(1)).await;
    red.submit(BLIND, &sentences(2)).await;

    let own = &red.get(&format!("{BLIND}/quota")).await.ok()["subtasks"][0];
    let seen = &organizer.manage("teams/1").await["rounds"][3];
    assert_eq!((&seen["left"], &seen["next_reset"]), (&json!(0), &json!("2030-03-11T00:00:00Z")));
    assert_eq!(column(&seen["charges"], "submission_id"), json!([1, 2]));
    for (field, value) in own.as_object().unwrap() {
        assert_eq!(seen[field], *value, "{field}");
    }
}

#[tokio::test]
async fn all_uploads_and_one_teams_are_paged() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for (seed, team) in [(1, &red), (2, &blue), (3, &red)] {
        team.submit(OPEN, &sentences(seed)).await;
    }
    let first = organizer.manage("submissions?limit=2").await;
    assert_eq!((column(&first["submissions"], "id"), &first["next"]), (json!([3, 2]), &json!(2)));
    assert_eq!(column(&organizer.manage("submissions?before=2").await["submissions"], "id"), json!([1]));
    assert_eq!(column(&organizer.manage("teams/1/submissions").await["submissions"], "id"), json!([3, 1]));
}

#[tokio::test]
async fn baselines_are_listed_apart_and_no_decision_touches_them() {
    let (test, organizer) = TestApp::hosting().await;
    organizer
        .upload_with(OPEN, "", &sentences(1), &[("baseline", "Majority")])
        .await
        .expect(StatusCode::CREATED);
    test.team("red").await;
    assert_eq!(organizer.team_names("").await, json!(["red"]));
    assert_eq!(organizer.team_names("status=baseline").await, json!(["Majority"]));
    assert_eq!(organizer.decide("disqualify", &[1]).await["skipped"], json!([1]));
    organizer.merge(1, "red").await.refused(409, "not_mergeable");
    organizer.order("entries/1/refund", json!({"reason": "None"})).await.refused(409, "not_charged");
}

#[tokio::test]
async fn ids_from_another_competition_reach_nothing() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(BLIND, &sentences(1)).await;
    organizer
        .order("announcements", json!({"title": "News", "markdown": "Text"}))
        .await
        .expect(StatusCode::CREATED);
    let link = organizer.order("invitations", json!({"label": "Lab"})).await.expect(StatusCode::CREATED);
    let stranger = test.user("stranger", Role::Organizer).await;
    let other = corpus::competition(&DEFINITION.replace("\"terms\"", "\"other\""));
    stranger.put_zip("/api/v1/competitions/other", &other).await.expect(StatusCode::CREATED);
    stranger
        .post("/api/v1/competitions/other/teams", json!({"name": "own", "accept_terms": true}))
        .await
        .expect(StatusCode::CREATED);
    let at = |path: &str| format!("{}/{path}", MANAGE.replace("terms", "other"));

    for reply in [
        stranger.get(&at("teams/1")).await,
        stranger.post(&at("decisions"), json!({"decision": "disqualify", "teams": [1], "reason": "x"})).await,
        stranger.post(&at("teams/1/slots"), json!({"phase": "blind", "slots": 1, "reason": "x"})).await,
        stranger
            .post(&at("teams/1/deadline"), json!({"phase": "blind", "closes": "2030-04-02", "reason": "x"}))
            .await,
        stranger.post(&at("teams/1/merge"), json!({"into": "own", "reason": "x"})).await,
        stranger.post(&at("entries/1/refund"), json!({"reason": "x"})).await,
        stranger.put(&at("announcements/1"), json!({"title": "x", "markdown": "x"})).await,
        stranger.delete(&at("announcements/1")).await,
        stranger.delete(&at(&format!("invitations/{}", link["code"].as_str().unwrap()))).await,
        stranger.delete(&at("organizers/1")).await,
    ] {
        reply.refused(404, "not_found");
    }
    assert_eq!(stranger.get(&at("teams/1/submissions")).await.ok()["submissions"], json!([]));
    assert_eq!(stranger.get(&at("exports/entries.jsonl")).await.text(), "");
}

#[tokio::test]
async fn the_audit_log_is_paged_and_searched() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await;
    for _ in 0..25 {
        organizer.decide("disqualify", &[1]).await;
        organizer.decide("reinstate", &[1]).await;
    }
    let next = &organizer.manage("log").await["next"];
    let oldest = organizer.manage(&format!("log?before={next}")).await;
    assert_eq!(column(&oldest["acts"], "action"), json!(["Created the competition"]));
    assert_eq!(organizer.manage("log?search=REINSTATED").await["acts"].as_array().unwrap().len(), 25);
}
