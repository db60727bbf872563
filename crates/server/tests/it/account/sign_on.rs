use axum::http::header;
use serde_json::{Value, json};
use tallyard::store::users::Role;

use super::provider::FakeProvider;
use super::{PASSWORD, me, sign_up};
use crate::support::page::assert_shows;
use crate::support::{Client, Reply, TestApp};

struct Campus {
    test: TestApp,
    provider: FakeProvider,
}

impl Campus {
    async fn new() -> Self {
        let provider = FakeProvider::start().await;
        let test = TestApp::with(|settings| settings.connections.provider = Some(provider.settings())).await;
        Self { test, provider }
    }

    /// A browser on its way to the provider, and the address that it goes to.
    async fn depart(&self) -> (Client, String) {
        let reply = self.test.visitor.post_form("/login/oidc", &[]).await;
        (self.test.visitor.with_cookies_of(&reply), destination(&reply))
    }

    async fn log_in(&self, claims: Value) -> Client {
        let (browser, address) = self.depart().await;
        let reply = browser.get(&self.provider.approve(&address, claims)).await;
        reply.redirect();
        browser.with_cookies_of(&reply)
    }
}

fn destination(reply: &Reply) -> String {
    let html = reply.html(200);
    html.split_once("content=\"0; url=").unwrap().1.split('"').next().unwrap().replace("&#38;", "&")
}

#[track_caller]
fn assert_refused(reply: &Reply, phrase: &str) {
    assert_shows(&reply.html(403), &[phrase]);
    assert!(!reply.headers.contains_key(header::SET_COOKIE));
}

#[tokio::test]
async fn a_login_that_one_process_began_is_finished_by_another() {
    let Campus { test, provider } = Campus::new().await;
    assert_shows(&test.visitor.page("/login").await, &["Log in with the campus login"]);
    let departure = test.visitor.post_form("/login/oidc?next=/account", &[]).await;
    let claims =
        json!({"preferred_username": "ada@example.edu", "email": "Ada@example.edu", "email_verified": true});
    let other = Client::new(tallyard::http::router(&test.second_process().await).unwrap());
    let arrival =
        other.with_cookies_of(&departure).get(&provider.approve(&destination(&departure), claims)).await;
    assert_eq!(arrival.redirect(), "/account");
    assert_eq!(
        me(&other.with_cookies_of(&arrival)).await,
        json!({"id": 1, "name": "ada", "role": "participant", "email": "ada@example.edu", "email_verified": true})
    );
}

#[tokio::test]
async fn a_person_is_their_subject_and_never_their_name_or_address() {
    let campus = Campus::new().await;
    let admin = campus.test.user("root", Role::Admin).await;
    admin.put("/api/v1/me/email", json!({"email": "root@example.edu"})).await.ok();
    admin.post("/api/v1/admin/users/1/confirm", json!({"email": "root@example.edu"})).await.done();
    let claims = json!({"preferred_username": "root", "email": "root@example.edu", "email_verified": true});
    let first = me(&campus.log_in(claims).await).await;
    assert!(
        first["role"] == "participant" && first["name"].as_str().unwrap().starts_with("root "),
        "{first}"
    );
    assert_eq!(me(&campus.log_in(json!({"preferred_username": "renamed"})).await).await, first);

    let second = me(&campus.log_in(json!({"sub": "other", "email": "x@example.edu"})).await).await;
    assert!(second["name"] == "Participant" && second["email_verified"] == false, "{second}");
}

#[tokio::test]
async fn a_token_that_is_wrong_in_any_way_is_refused() {
    let campus = Campus::new().await;
    let forger = FakeProvider::start().await;
    let mut wrong_key = campus.provider.clone();
    wrong_key.secret = forger.secret;
    for (signer, claims) in [
        (&campus.provider, json!({"nonce": "other"})),
        (&campus.provider, json!({"nonce": null})),
        (&campus.provider, json!({"aud": "another client"})),
        (&campus.provider, json!({"iss": forger.issuer})),
        (&campus.provider, json!({"exp": 1_850_000_000})),
        (&wrong_key, json!({})),
    ] {
        let (browser, address) = campus.depart().await;
        assert_refused(&browser.get(&signer.approve(&address, claims)).await, "was not valid");
    }
}

#[tokio::test]
async fn a_callback_works_once_in_time_and_only_in_its_own_browser() {
    let campus = Campus::new().await;
    let ((browser, address), (other, other_address)) = (campus.depart().await, campus.depart().await);
    let callback = campus.provider.approve(&address, json!({}));
    assert_refused(&campus.test.visitor.get(&callback).await, "another browser");
    assert_refused(&other.get(&callback).await, "another browser");
    assert_refused(&browser.get(&format!("{callback}0")).await, "another browser");
    browser.get(&callback).await.redirect();
    assert_refused(&browser.get(&callback).await, "has expired");

    let own = campus.provider.approve(&other_address, json!({}));
    let stolen_code = format!("{}&{}", callback.split_once('&').unwrap().0, own.split_once('&').unwrap().1);
    assert_refused(&other.get(&stolen_code).await, "was not valid");

    let (browser, address) = campus.depart().await;
    let declined = campus.provider.approve(&address, json!({})).replace("code=", "error=");
    assert_refused(&browser.get(&declined).await, "cancelled or refused");

    let (browser, address) = campus.depart().await;
    campus.test.advance(15 * 60);
    assert_refused(&browser.get(&campus.provider.approve(&address, json!({}))).await, "has expired");
}

#[tokio::test]
async fn an_account_is_linked_and_unlinked_by_its_owner_alone() {
    let campus = Campus::new().await;
    sign_up(&campus.test, "ada", "").await;
    let ada = super::with_token(&campus.test, "ada", PASSWORD).await;
    let bob = campus.test.user("bob", Role::Participant).await;
    let link = async |starter: &Client, finisher: &Client| {
        let departure = starter.post_form("/account/oidc/link", &[("password", PASSWORD)]).await;
        let callback = campus.provider.approve(&destination(&departure), json!({}));
        finisher.with_cookies_of(&departure).get(&callback).await
    };
    ada.post_form("/account/oidc/link", &[("password", "a guess")]).await.html(403);
    assert_refused(&link(&ada, &bob).await, "another browser");
    assert_shows(&ada.follow(&link(&ada, &ada).await).await, &["Linked", "Unlink my account"]);
    assert_shows(&link(&bob, &bob).await.html(409), &["already linked"]);
    assert_eq!(me(&campus.log_in(json!({})).await).await["name"], "ada");

    ada.post("/api/v1/me/oidc/unlink", json!({"password": PASSWORD})).await.done();
    let newcomer = campus.log_in(json!({"name": "Cy"})).await;
    newcomer.post("/api/v1/me/oidc/unlink", json!({})).await.refused(409, "no_password");
    newcomer.post("/api/v1/me/delete", json!({"name": "Cy"})).await.done();
    assert_eq!(me(&campus.log_in(json!({"name": "Cy"})).await).await["name"], "Cy");
}
