use axum::http::StatusCode;
use futures_util::FutureExt;
use serde_json::json;

use super::mail_server::{Inbox, silent_server};
use super::{NEW_PASSWORD, PASSWORD, link_in, me, sign_up, with_token};
use crate::support::page::assert_shows;
use crate::support::{Client, Reply, TestApp};

async fn with_mail() -> (TestApp, Inbox) {
    let (inbox, mailer) = Inbox::start();
    (TestApp::with(|settings| settings.connections.mailer = Some(mailer)).await, inbox)
}

async fn confirmed(test: &TestApp, inbox: &mut Inbox, name: &str, email: &str) -> Client {
    let person = sign_up(test, name, email).await;
    person.post_form(&link_in(&inbox.next().await.body), &[]).await.redirect();
    assert_eq!(me(&person).await["email_verified"], true);
    person
}

async fn ask_for_reset(client: &Client, account: &str) -> Reply {
    client.post("/api/v1/resets", json!({"account": account})).await
}

#[tokio::test]
async fn a_mailed_link_resets_a_password_once_and_ignores_the_host_header() {
    let (test, mut inbox) = with_mail().await;
    let ada = confirmed(&test, &mut inbox, "ada", "ada@example.org").await;
    let script = with_token(&test, "ada", PASSWORD).await;
    let forger = test.visitor.with_header("host", "other.test").with_header("x-forwarded-host", "other.test");
    forger.post_form("/reset", &[("account", " ADA@example.org ")]).await.redirect();
    let mail = inbox.next().await;
    assert_eq!(mail.recipients, ["ada@example.org"]);
    assert!(!mail.body.contains("other.test"));

    let link = link_in(&mail.body);
    assert_shows(&test.visitor.page(&link).await, &["For the account ada"]);
    test.visitor.post_form(&link, &[("new_password", "short")]).await.html(422);
    let reply = test.visitor.post_form(&link, &[("new_password", NEW_PASSWORD)]).await;
    assert_eq!(me(&test.visitor.with_cookies_of(&reply)).await["name"], "ada");
    ada.get(super::ME).await.refused(401, "login_needed");
    script.get(super::ME).await.refused(401, "invalid_token");
    with_token(&test, "ada", NEW_PASSWORD).await;
    assert_shows(
        &test.visitor.post_form(&link, &[("new_password", PASSWORD)]).await.html(404),
        &["has been used"],
    );
}

#[tokio::test]
async fn a_reset_link_expires_and_does_not_outlive_its_address() {
    let (test, mut inbox) = with_mail().await;
    let ada = confirmed(&test, &mut inbox, "ada", "ada@example.org").await;
    ask_for_reset(&test.visitor, "Ada").await.expect(StatusCode::ACCEPTED);
    let link = link_in(&inbox.next().await.body);
    test.advance(3599);
    test.visitor.page(&link).await;
    test.advance(1);
    test.visitor.post_form(&link, &[("new_password", NEW_PASSWORD)]).await.html(404);

    ask_for_reset(&test.visitor, "ada").await.expect(StatusCode::ACCEPTED);
    let link = link_in(&inbox.next().await.body);
    ada.put("/api/v1/me/email", json!({"email": "", "password": PASSWORD})).await.ok();
    test.visitor.get(&link).await.html(404);
}

#[tokio::test]
async fn every_reset_request_gets_one_answer_and_only_a_confirmed_address_gets_mail() {
    let (test, mut inbox) = with_mail().await;
    confirmed(&test, &mut inbox, "ada", "ada@example.org").await;
    sign_up(&test, "bob", "bob@example.org").await;
    inbox.next().await;
    let mut answers = Vec::new();
    for account in ["nobody", "bob", "bob@example.org", "a\0b", "ada"] {
        let mut reply = ask_for_reset(&test.visitor, account).await;
        reply.headers.remove("x-request-id");
        answers.push(format!("{reply:?}"));
    }
    answers.dedup();
    assert_eq!(answers.len(), 1, "{answers:?}");
    assert_eq!(inbox.next().await.recipients, ["ada@example.org"]);
    inbox.assert_stays_empty().await;
}

#[tokio::test]
async fn neither_sign_up_nor_a_reset_request_waits_for_the_mail_server() {
    let (listener, mailer) = silent_server();
    let test = TestApp::with(|settings| settings.connections.mailer = Some(mailer)).await;
    let admin = test.user("root", tallyard::store::users::Role::Admin).await;
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    // Had the request waited, the sender would have given up and closed the connection by now.
    let assert_still_sending = async || {
        let (connection, _) = listener.accept().await.unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        assert!(connection.peek(&mut [0]).now_or_never().is_none());
    };
    sign_up(&test, "ada", "ada@example.org").await;
    assert_still_sending().await;
    admin.post("/api/v1/admin/users/2/confirm", json!({"email": "ada@example.org"})).await.done();
    ask_for_reset(&test.visitor, "ada").await.expect(StatusCode::ACCEPTED);
    assert_still_sending().await;
}

#[tokio::test]
async fn reset_mail_is_throttled_silently_by_recipient_and_openly_by_client() {
    let (mut inbox, mailer) = Inbox::start();
    let test = TestApp::with(|settings| {
        settings.connections.mailer = Some(mailer);
        settings.limits.mails_per_recipient.hits = 1;
        settings.limits.resets_per_address.hits = 2;
    })
    .await;
    confirmed(&test, &mut inbox, "ada", "ada@example.org").await;
    for account in ["ada", "ada@example.org"] {
        ask_for_reset(&test.visitor, account).await.expect(StatusCode::ACCEPTED);
    }
    ask_for_reset(&test.visitor, "nobody").await.refused(429, "rate_limited");
    inbox.next().await;
    inbox.assert_stays_empty().await;
}

#[tokio::test]
async fn a_confirmation_holds_for_one_account_one_address_and_one_week() {
    let (test, mut inbox) = with_mail().await;
    let (ada, bob) = (sign_up(&test, "ada", "ada@example.org").await, sign_up(&test, "bob", "").await);
    let in_api = |body: &str| link_in(body).replace("/account/confirm", "/api/v1/me/email/confirmations");
    let first = inbox.next().await.body;
    assert_shows(&ada.page(&link_in(&first)).await, &["ada@example.org"]);
    test.visitor.act(&in_api(&first)).await.refused(401, "login_needed");
    bob.act(&in_api(&first)).await.refused(403, "other_account");

    ada.put("/api/v1/me/email", json!({"email": "dean@example.edu", "password": PASSWORD})).await.ok();
    ada.act(&in_api(&first)).await.refused(404, "invalid_link");
    let second = inbox.next().await;
    assert_eq!(second.recipients, ["dean@example.edu"]);
    test.advance(7 * 24 * 3600);
    ada.act(&in_api(&second.body)).await.refused(404, "invalid_link");
    assert_eq!(me(&ada).await["email_verified"], false);

    ada.act("/api/v1/me/email/confirmations").await.done();
    let third = in_api(&inbox.next().await.body);
    ada.act(&third).await.done();
    ada.act(&third).await.refused(404, "invalid_link");
    assert_eq!(me(&ada).await["email_verified"], true);
}

#[tokio::test]
async fn a_mail_that_bounces_is_reported_with_the_way_round_it() {
    let (test, _inbox) = with_mail().await;
    let ada = sign_up(&test, "ada", "bounce@example.org").await;
    let problem = ada.act("/api/v1/me/email/confirmations").await.refused(409, "mail_failed");
    assert!(problem["detail"].as_str().unwrap().contains("An admin can confirm"));
}

#[tokio::test]
async fn a_name_stays_text_in_mail_and_out_of_its_headers() {
    let (test, mut inbox) = with_mail().await;
    sign_up(&test, "=1+1 <script>\r\nBcc: spy@example.org", "ada@example.org").await;
    let mail = inbox.next().await;
    assert_eq!(mail.recipients, ["ada@example.org"]);
    assert!(mail.headers.contains("Content-Type: text/plain") && !mail.headers.contains("spy"), "{mail:?}");
    assert!(mail.body.contains("\"=1+1 <script> Bcc: spy@example.org\""), "{mail:?}");
}
