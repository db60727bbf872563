use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use crate::support::client::column;
use crate::support::{COMPETITION, OPEN, TestApp, corpus};

async fn hosting_with(settings: &str) -> TestApp {
    TestApp::hosting_as(&format!("{settings}\n{}", corpus::DEFINITION)).await.0
}

#[tokio::test]
async fn a_person_has_one_team_and_a_team_has_one_name() {
    let (test, _) = TestApp::hosting().await;
    let teams = format!("{COMPETITION}/teams");
    test.team("red").await.post(&teams, json!({"name": "second"})).await.refused(409, "already_in_team");
    let blue = test.user("blue", Role::Participant).await;
    blue.post(&teams, json!({"name": " RED"})).await.refused(409, "name_taken");
    blue.upload(OPEN, &corpus::all(1)).await.refused(403, "no_team");
}

#[tokio::test]
async fn terms_must_be_accepted_before_joining_or_downloading() {
    let test = hosting_with("terms = \"terms.md\"").await;
    let person = test.user("red", Role::Participant).await;
    let sample = format!("{OPEN}/data/sentences/sample");
    test.visitor.get(&sample).await.refused(401, "login_needed");
    person.get(&sample).await.refused(403, "no_team");
    person
        .post(&format!("{COMPETITION}/teams"), json!({"name": "red"}))
        .await
        .refused(422, "terms_not_accepted");
    let member = test.team("blue").await;
    member.submit(OPEN, &member.get(&sample).await.unzipped()).await;
}

#[tokio::test]
async fn a_link_admits_members_up_to_the_teams_size_until_it_is_renewed() {
    let test = hosting_with("max_team_size = 2").await;
    let team = format!("{COMPETITION}/team");
    let founder = test.team("red").await;
    let second = test.teammate("second", &founder).await;
    let details = founder.get(&team).await.ok();
    assert_eq!(details["members"], json!(["red", "second"]));

    let third = test.user("third", Role::Participant).await;
    third.put(&team, json!({"code": details["invite_code"]})).await.refused(409, "team_full");
    second.delete(&team).await.done();
    founder.act(&format!("{team}/invitation")).await.ok();
    third.put(&team, json!({"code": details["invite_code"]})).await.refused(404, "not_found");
}

#[tokio::test]
async fn registration_can_need_approval_an_invitation_or_a_mail_domain() {
    let approval = hosting_with("registration = \"approval\"").await;
    approval.team("red").await.upload(OPEN, &corpus::all(1)).await.refused(403, "team_pending");

    let teams = format!("{COMPETITION}/teams");
    let invitation = hosting_with("registration = \"invitation\"").await;
    let person = invitation.user("red", Role::Participant).await;
    person.post(&teams, json!({"name": "red"})).await.refused(403, "invitation_needed");
    person
        .post(&teams, json!({"name": "red", "invitation": "guess"}))
        .await
        .refused(403, "invalid_invitation");

    let domains = hosting_with("allowed_domains = [\"example.edu\"]").await;
    let found_with = async |email: &str| {
        let account = domains
            .visitor
            .post("/api/v1/users", json!({"name": email, "password": "correct horse", "email": email}))
            .await;
        let person =
            domains.visitor.with_token(account.expect(StatusCode::CREATED)["token"].as_str().unwrap());
        person.post(&teams, json!({"name": email})).await
    };
    found_with("a@badexample.edu").await.refused(403, "mail_domain");
    // Nobody has confirmed the address, so an organizer has to.
    assert_eq!(found_with("b@CS.example.edu").await.expect(StatusCode::CREATED)["status"], "pending");
}

#[tokio::test]
async fn the_audit_log_tells_when_an_organizer_founds_or_joins_a_team() {
    let (test, organizer) = TestApp::hosting().await;
    let own = format!("{COMPETITION}/team");
    let code = test.team("red").await.get(&own).await.ok()["invite_code"].take();
    organizer.put(&own, json!({"code": code, "accept_terms": true})).await.ok();
    organizer.delete(&own).await.done();
    organizer.post(&format!("{COMPETITION}/teams"), json!({"name": "trial", "accept_terms": true})).await;
    let log = organizer.get(&format!("{COMPETITION}/manage/log?search=team")).await.ok();
    assert_eq!(
        column(&log["acts"], "action"),
        json!(["Founded the team \"trial\" as an organizer", "Joined the team \"red\" as an organizer"])
    );
}
