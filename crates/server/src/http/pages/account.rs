//! One's own account: API tokens and logins.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use serde::Deserialize;

use super::form::Posted;
use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::secret::Secret;
use crate::service::accounts;
use crate::store::credentials::{Credential, CredentialKind};
use crate::store::ids::CredentialId;
use crate::store::users::{Role, User};

pub fn routes() -> Routes {
    Routes::default()
        .add("/account", get(show))
        .add("/account/tokens", post(create_token))
        .add("/account/credentials/{credential}/revoke", post(revoke))
}

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    frame: &'a Frame,
    user: &'a User,
    tokens: Vec<Credential>,
    logins: Vec<Credential>,
    new_token: Option<Secret>,
}

#[derive(Deserialize)]
struct NewToken {
    label: String,
}

pub(super) async fn show(frame: Frame, user: User) -> Result<Response> {
    account_page(&frame, &user, None).await
}

async fn account_page(frame: &Frame, user: &User, new_token: Option<Secret>) -> Result<Response> {
    let (tokens, mut logins): (Vec<_>, Vec<_>) = accounts::credentials(&frame.app, user)
        .await?
        .into_iter()
        .partition(|credential| credential.kind == CredentialKind::Token);
    logins.retain(|credential| credential.kind == CredentialKind::Login);
    frame.render(AccountPage { frame, user, tokens, logins, new_token })
}

/// Answers with the page itself, so that the token is never in an address or a cookie.
async fn create_token(frame: Frame, user: User, Posted(form, typed): Posted<NewToken>) -> Result<Response> {
    match accounts::create_token(&frame.app, &user, &form.label).await {
        Ok(token) => account_page(&frame, &user, Some(token)).await,
        Err(error) => show(frame.refused("token", typed, error)?, user).await,
    }
}

async fn revoke(frame: Frame, user: User, Path(id): Path<CredentialId>) -> Result<Response> {
    frame.after(accounts::revoke(&frame.app, &user, id).await, "/account", "Revoked. It no longer works.")
}

/// A `User-Agent` as its owner would know it. Each browser also names the ones after it in the list.
fn browser(agent: &str) -> String {
    let find = |names: &[(&str, &'static str)]| {
        names.iter().find(|(mark, _)| agent.contains(mark)).map(|(_, name)| *name)
    };
    let browser = find(&[
        ("Edg", "Edge"),
        ("OPR", "Opera"),
        ("Firefox", "Firefox"),
        ("Chrome", "Chrome"),
        ("Safari", "Safari"),
    ]);
    let system = find(&[
        ("Android", "Android"),
        ("like Mac", "iOS"),
        ("Mac", "macOS"),
        ("Windows", "Windows"),
        ("Linux", "Linux"),
    ]);
    let browser = browser.unwrap_or("A browser");
    system.map_or_else(|| browser.to_owned(), |system| format!("{browser} on {system}"))
}
