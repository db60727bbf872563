use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use super::MANAGE;
use crate::support::client::column;
use crate::support::corpus::DEFINITION;
use crate::support::{COMPETITION, Reply, TestApp};

async fn found_with(test: &TestApp, name: &str, code: &str) -> Reply {
    let team = json!({"name": name, "accept_terms": true, "invitation": code});
    test.user(name, Role::Participant).await.post(&format!("{COMPETITION}/teams"), team).await
}

#[tokio::test]
async fn an_invitation_admits_teams_until_it_is_used_up_or_withdrawn() {
    let (test, organizer) =
        TestApp::hosting_as(&format!("registration = \"invitation\"\n{DEFINITION}")).await;
    organizer.order("invitations", json!({"label": "Nobody", "uses": 0})).await.refused(422, "invalid_uses");
    let once =
        organizer.order("invitations", json!({"label": "Lab", "uses": 1})).await.expect(StatusCode::CREATED);
    test.advance(1);
    let open = organizer.order("invitations", json!({"label": "Class"})).await.expect(StatusCode::CREATED);
    let (once, open) = (once["code"].as_str().unwrap(), open["code"].as_str().unwrap());

    for (name, code) in [("a", once), ("b", open), ("c", open)] {
        assert_eq!(found_with(&test, name, code).await.expect(StatusCode::CREATED)["status"], "active");
    }
    found_with(&test, "d", once).await.refused(403, "invalid_invitation");
    let listed = &organizer.manage("invitations").await["invitations"];
    assert_eq!((column(listed, "uses"), column(listed, "uses_left")), (json!([2, 1]), json!([null, 0])));

    organizer.delete(&format!("{MANAGE}/invitations/{open}?reason=Leaked")).await.done();
    found_with(&test, "e", open).await.refused(403, "invalid_invitation");
    assert_eq!(
        organizer.last_act().await,
        json!(["organizer", "Withdrew the invitation \"Class\"", "Leaked"])
    );
    assert_eq!(organizer.team_names("status=active").await, json!(["c", "b", "a"]));
}

#[tokio::test]
async fn co_organizers_come_and_go_but_the_last_stays() {
    let (test, organizer) = TestApp::hosting().await;
    let colleague = test.user("Colleague", Role::Participant).await;
    test.team("red").await;
    organizer.order("organizers", json!({"name": "nobody"})).await.refused(422, "unknown_user");
    organizer.order("organizers", json!({"name": "red"})).await.refused(409, "takes_part");
    organizer.delete(&format!("{MANAGE}/organizers/1")).await.refused(409, "last_organizer");

    organizer.order("organizers", json!({"name": "colleague"})).await.expect(StatusCode::CREATED);
    colleague.delete(&format!("{MANAGE}/organizers/1?reason=Moved")).await.done();
    organizer.get(&format!("{MANAGE}/organizers")).await.refused(403, "not_organizer");
    assert_eq!(column(&colleague.manage("organizers").await["organizers"], "name"), json!(["Colleague"]));
    assert_eq!(colleague.last_act().await, json!(["Colleague", "Removed the organizer organizer", "Moved"]));
}

#[tokio::test]
async fn two_organizers_cannot_remove_each_other_at_once() {
    let (test, organizer) = TestApp::hosting().await;
    let colleague = test.user("colleague", Role::Participant).await;
    organizer.order("organizers", json!({"name": "colleague"})).await.expect(StatusCode::CREATED);
    let (first, second) = (format!("{MANAGE}/organizers/1"), format!("{MANAGE}/organizers/2"));
    tokio::join!(organizer.delete(&second), colleague.delete(&first));
    let admin = test.user("admin", Role::Admin).await;
    assert_eq!(admin.manage("organizers").await["organizers"].as_array().unwrap().len(), 1);
}
