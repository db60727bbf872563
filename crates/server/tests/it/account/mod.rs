//! An account's life after sign-up.

mod admin;
mod mail;
mod mail_server;
mod own;
pub mod provider;
mod proxies;
mod sign_on;

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Client, Reply, TestApp};

const PASSWORD: &str = "correct horse";
const NEW_PASSWORD: &str = "battery staple";
const ME: &str = "/api/v1/me";

/// A browser that has just signed up.
async fn sign_up(test: &TestApp, name: &str, email: &str) -> Client {
    let form = [("name", name), ("password", PASSWORD), ("email", email)];
    let reply = test.visitor.post_form("/signup", &form).await;
    reply.redirect();
    test.visitor.with_cookies_of(&reply)
}

async fn ask_for_token(test: &TestApp, name: &str, password: &str) -> Reply {
    test.visitor.post("/api/v1/tokens", json!({"name": name, "password": password})).await
}

async fn with_token(test: &TestApp, name: &str, password: &str) -> Client {
    let created = ask_for_token(test, name, password).await.expect(StatusCode::CREATED);
    test.visitor.with_token(created["token"].as_str().unwrap())
}

async fn me(client: &Client) -> Value {
    client.get(ME).await.ok()
}

/// The path of the one-time link in a mail or on a page.
fn link_in(text: &str) -> String {
    let mut paths =
        text.split([' ', '\n', '<', '>']).filter_map(|word| word.strip_prefix("http://tallyard.test"));
    paths.find(|path| path.contains("/tly_")).unwrap_or_else(|| panic!("no link in {text}")).to_owned()
}
