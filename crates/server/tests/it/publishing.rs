use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use crate::support::client::column;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD, competition, competition_with_gold};
use crate::support::{COMPETITION, OPEN, TestApp};

#[tokio::test]
async fn only_its_organizers_replace_a_competition() {
    let (test, organizer) = TestApp::hosting().await;
    let retitled = competition(&DEFINITION.replace("Terms and", "Words and"));
    test.visitor.put_zip(COMPETITION, &retitled).await.refused(401, "login_needed");
    test.user("other", Role::Organizer)
        .await
        .put_zip(COMPETITION, &retitled)
        .await
        .refused(403, "not_organizer");
    test.user("red", Role::Participant)
        .await
        .put_zip("/api/v1/competitions/new", &retitled)
        .await
        .refused(403, "not_organizer");
    organizer.put_zip("/api/v1/competitions/new", &retitled).await.refused(422, "slug_mismatch");

    assert_eq!(organizer.put_zip(COMPETITION, &competition(DEFINITION)).await.ok()["changed"], false);
    assert_eq!(organizer.put_zip(COMPETITION, &retitled).await.ok()["revision"], 2);
    assert_eq!(test.visitor.get(COMPETITION).await.ok()["title"], "Words and definitions");
    organizer
        .put_zip(&format!("{COMPETITION}?based_on=1"), &competition(DEFINITION))
        .await
        .refused(409, "stale_revision");
}

#[tokio::test]
async fn a_mistake_is_refused_with_its_line_and_a_suggestion() {
    let (_test, organizer) = TestApp::hosting().await;
    let reply = organizer.put_zip(COMPETITION, &competition(&DEFINITION.replace("quota =", "qouta ="))).await;
    let problem = &reply.refused(422, "invalid_competition")["problems"][0];
    assert_eq!(problem["line"], DEFINITION.lines().count());
    assert!(problem["message"].as_str().unwrap().contains("quota"), "{problem}");
}

#[tokio::test]
async fn a_save_that_leaks_a_blind_rounds_gold_is_refused() {
    let (_test, organizer) = TestApp::hosting().await;
    let same_gold = competition_with_gold(DEFINITION, BLIND_GOLD, BLIND_GOLD);
    organizer.put_zip(COMPETITION, &same_gold).await.refused(422, "invalid_competition");
}

#[tokio::test]
async fn drafts_are_hidden_and_unlisted_competitions_need_their_address() {
    for (listing, status) in [("draft", 404), ("unlisted", 200)] {
        let (test, organizer) = TestApp::hosting_as(&format!("listing = \"{listing}\"\n{DEFINITION}")).await;
        assert_eq!(test.visitor.get("/api/v1/competitions").await.ok(), json!({"competitions": []}));
        assert_eq!(test.visitor.get(COMPETITION).await.status, status);
        assert_eq!(organizer.get("/api/v1/competitions").await.ok()["competitions"][0]["slug"], "terms");
    }
}

#[tokio::test]
async fn a_round_with_entries_cannot_be_removed() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(1)).await;
    let renamed = |from, to| competition(&DEFINITION.replace(from, to));
    organizer
        .put_zip(COMPETITION, &renamed("id = \"open\"", "id = \"dev\""))
        .await
        .refused(409, "would_orphan_entries");
    organizer.put_zip(COMPETITION, &renamed("id = \"tags\"", "id = \"labels\"")).await.ok();
}

#[tokio::test]
async fn new_gold_rescores_in_place_once_confirmed_and_can_be_rolled_back() {
    let (test, organizer) = TestApp::hosting().await;
    test.start_worker();
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.upload_with(OPEN, "?wait=true", &corpus::sentences(OPEN_GOLD), &[]).await.expect(StatusCode::CREATED);
    blue.upload_with(OPEN, "?wait=true", &corpus::sentences(7), &[]).await.expect(StatusCode::CREATED);
    let before = test.visitor.rows(OPEN, "sentences").await;

    let fixed = competition_with_gold(DEFINITION, 7, BLIND_GOLD);
    assert_eq!(organizer.put_zip(COMPETITION, &fixed).await.refused(409, "rescore_needed")["revision"], 2);
    assert_eq!(test.visitor.rows(OPEN, "sentences").await, before);

    assert_eq!(organizer.put_zip(&format!("{COMPETITION}?rescore=true"), &fixed).await.ok()["revision"], 2);
    let after = test.visitor.rows(OPEN, "sentences").await;
    assert_eq!(column(&after, "team"), json!(["blue", "red"]));
    assert_eq!(after[0]["scores"]["f1"], 1.0);
    assert_eq!(red.used(OPEN).await, json!([1, 0, 0]));

    organizer.act(&format!("{COMPETITION}/revisions/1/activate?rescore=true")).await.ok();
    assert_eq!(test.visitor.rows(OPEN, "sentences").await, before);
}
