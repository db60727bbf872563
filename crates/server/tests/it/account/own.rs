use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use super::{ME, NEW_PASSWORD, PASSWORD, ask_for_token, me, sign_up, with_token};
use crate::support::client::column;
use crate::support::page::assert_shows;
use crate::support::{BLIND, COMPETITION, OPEN, TestApp, corpus};

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_ends_other_logins() {
    let test = TestApp::new().await;
    let here = sign_up(&test, "ada", "").await;
    let login = test.visitor.post_form("/login", &[("name", "ada"), ("password", PASSWORD)]).await;
    let (elsewhere, script) =
        (test.visitor.with_cookies_of(&login), with_token(&test, "ada", PASSWORD).await);
    let change = async |old| {
        here.post_form("/account/password", &[("password", old), ("new_password", NEW_PASSWORD)]).await
    };
    assert_shows(&change("a wrong guess").await.html(403), &["not your current password"]);
    me(&elsewhere).await;

    assert_shows(&test.visitor.follow(&change(PASSWORD).await).await, &["Your password is set."]);
    elsewhere.get(ME).await.refused(401, "login_needed");
    me(&script).await;
    ask_for_token(&test, "ada", PASSWORD).await.refused(401, "wrong_login");
    with_token(&test, "ada", NEW_PASSWORD).await;
}

#[tokio::test]
async fn guesses_at_the_current_password_are_throttled() {
    let test = TestApp::with(|settings| settings.limits.logins_per_account_and_address.hits = 1).await;
    let ada = sign_up(&test, "ada", "").await;
    let guess = || ada.put("/api/v1/me/email", json!({"email": "spy@example.org", "password": "guess"}));
    guess().await.refused(403, "wrong_password");
    guess().await.refused(429, "rate_limited");
}

#[tokio::test]
async fn an_account_that_has_only_a_token_can_set_a_password() {
    let test = TestApp::new().await;
    let ada = test.user("ada", Role::Participant).await;
    ada.put("/api/v1/me/password", json!({"new_password": PASSWORD})).await.done();
    ada.put("/api/v1/me/password", json!({"new_password": NEW_PASSWORD}))
        .await
        .refused(403, "wrong_password");
    with_token(&test, "ada", PASSWORD).await;
}

#[tokio::test]
async fn the_export_has_ones_own_uploads_with_only_the_visible_scores() {
    let (test, _) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(OPEN, &corpus::sentences(1)).await;
    red.submit(BLIND, &corpus::sentences(2)).await;
    blue.submit(OPEN, &corpus::sentences(3)).await;
    test.score().await;
    let reply = red.get("/api/v1/me/export").await;
    let export = reply.ok();
    assert_eq!(column(&export["teams"], "team"), json!(["red"]));
    assert_eq!(column(&export["uploads"], "phase"), json!(["open", "blind"]));
    assert_eq!(column(&export["uploads"], "entries/0/status"), json!(["scored", "scored"]));
    let scores = column(&export["uploads"], "entries/0/scores");
    assert!(scores[0]["f1"].is_number() && scores[1].is_null(), "{scores}");
    assert!(!reply.text().contains("blue") && !reply.text().contains("tly_"));
}

#[tokio::test]
async fn deleting_frees_the_name_and_gives_no_quota_back() {
    let (test, _) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    let ada = test.teammate("ada", &red).await;
    let upload = ada.submit(OPEN, &corpus::sentences(1)).await;
    let used = red.used(OPEN).await;
    // Blue has used nothing itself, and carries Ada's charge from the moment that she joins.
    ada.delete(&format!("{COMPETITION}/team")).await.done();
    let code = blue.get(&format!("{COMPETITION}/team")).await.ok()["invite_code"].clone();
    ada.put(&format!("{COMPETITION}/team"), json!({"code": code})).await.ok();

    ada.post("/api/v1/me/delete", json!({"name": "red"})).await.refused(422, "not_confirmed");
    ada.post("/api/v1/me/delete", json!({"name": "Ada"})).await.done();
    ada.get(ME).await.refused(401, "invalid_token");
    assert_eq!(used[0], 1);
    assert_eq!([red.used(OPEN).await, blue.used(OPEN).await], [used.clone(), used]);
    assert_eq!(red.get(&upload).await.ok()["sender"], "Deleted account");
    assert_eq!(blue.get(&format!("{COMPETITION}/team")).await.ok()["members"], json!(["blue"]));
    sign_up(&test, "ada", "").await.get(&upload).await.expect(StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn deleting_in_the_browser_needs_the_password() {
    let test = TestApp::new().await;
    let ada = sign_up(&test, "ada", "ada@example.org").await;
    ada.post_form("/account/delete", &[("name", "ada")]).await.html(403);
    let reply = ada.post_form("/account/delete", &[("name", "ada"), ("password", PASSWORD)]).await;
    assert_shows(&test.visitor.follow(&reply).await, &["Your account is deleted."]);
    ada.get(ME).await.refused(401, "login_needed");
    ask_for_token(&test, "ada", PASSWORD).await.refused(401, "wrong_login");
}

#[tokio::test]
async fn the_last_admin_and_an_only_organizer_cannot_leave() {
    let (test, organizer) = TestApp::hosting().await;
    let problem = organizer
        .post("/api/v1/me/delete", json!({"name": "organizer"}))
        .await
        .refused(409, "only_organizer");
    assert!(problem["detail"].as_str().unwrap().contains("terms. Add another organizer"));

    let (one, other) = (test.user("one", Role::Admin).await, test.user("other", Role::Admin).await);
    let replies = tokio::join!(
        one.post("/api/v1/me/delete", json!({"name": "one"})),
        other.post("/api/v1/me/delete", json!({"name": "other"}))
    );
    let mut replies = [replies.0, replies.1];
    replies.sort_by_key(|reply| reply.status);
    replies[0].done();
    replies[1].refused(409, "last_admin");
}
