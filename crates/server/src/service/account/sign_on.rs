//! Single sign-on. A person is their issuer and subject: a matching name or address opens no account.

use std::net::IpAddr;

use serde::Deserialize;

use super::{address, password};
use crate::app::App;
use crate::error::{Error, Result};
use crate::oidc::{Attempt, Person, Provider};
use crate::service::accounts;
use crate::service::throttle::Throttle;
use crate::store::credentials::{self, CredentialKind, NewCredential};
use crate::store::db::Tx;
use crate::store::identities::{self, Identity};
use crate::store::ids::UserId;
use crate::store::users::{self, NewUser, Role, User};
use crate::text::Name;

#[derive(Deserialize, utoipa::ToSchema)]
pub struct CurrentPassword {
    #[serde(default)]
    pub password: String,
}

/// The browser keeps the attempt, and goes to the address.
pub struct Departure {
    pub attempt: Attempt,
    pub address: String,
}

/// What the provider sends back through the browser. There is no code if it refused.
#[derive(Deserialize)]
pub struct Callback {
    #[serde(default)]
    pub state: String,
    pub code: Option<String>,
}

pub enum Arrival {
    LoggedIn { user: User, next: String },
    Linked,
}

fn provider(app: &App) -> Result<&Provider> {
    app.settings
        .connections
        .provider
        .as_ref()
        .ok_or_else(|| Error::not_found("single sign-on on this server"))
}

pub async fn is_linked(app: &App, user: &User) -> Result<bool> {
    let Ok(provider) = provider(app) else { return Ok(false) };
    let identities = identities::of_user(&mut app.db.read(), user.id).await?;
    Ok(identities.iter().any(|identity| identity.issuer == provider.issuer()))
}

/// `next` is the page to come back to.
pub async fn begin_login(app: &App, next: &str, client: IpAddr) -> Result<Departure> {
    begin(app, None, next, client).await
}

pub async fn begin_linking(
    app: &App,
    user: &User,
    form: &CurrentPassword,
    client: IpAddr,
) -> Result<Departure> {
    password::demand(app, user, &form.password, client).await?;
    begin(app, Some(user.id), "", client).await
}

async fn begin(app: &App, user: Option<UserId>, next: &str, client: IpAddr) -> Result<Departure> {
    let provider = provider(app)?;
    Throttle::new("sign-ons from this address", client, app.limits().logins_per_address)
        .spend_now(app)
        .await?;
    let expires_at = Some(app.now().plus(app.limits().sign_on_lifetime));
    let credential = NewCredential { kind: CredentialKind::Oidc, user, label: next, expires_at };
    let attempt = Attempt(accounts::issue(app, credential).await?);
    let address = provider.login_address(&app.settings.public_url, &attempt).await.map_err(failed)?;
    Ok(Departure { attempt, address })
}

pub async fn finish(
    app: &App,
    caller: Option<&User>,
    attempt: Option<Attempt>,
    callback: &Callback,
    client: IpAddr,
) -> Result<Arrival> {
    let provider = provider(app)?;
    let stale = || {
        Error::forbidden("invalid_sign_on", "This login has expired, or began in another browser. Try again.")
    };
    let attempt = attempt.filter(|attempt| attempt.state() == callback.state).ok_or_else(stale)?;
    let mut tx = app.db.begin().await?;
    let begun = credentials::redeem(&mut tx, CredentialKind::Oidc, &attempt.0, app.now()).await?;
    tx.commit().await?;
    let begun = begun.ok_or_else(stale)?;
    if begun.user_id.is_some() && begun.user_id != caller.map(|user| user.id) {
        return Err(stale());
    }
    let Some(code) = &callback.code else {
        return Err(Error::forbidden(
            "sign_on_declined",
            "The login was cancelled or refused at the provider.",
        ));
    };
    let person =
        provider.identify(&app.settings.public_url, &attempt, code, app.now()).await.map_err(failed)?;
    let identity = Identity { issuer: provider.issuer().to_owned(), subject: person.subject.clone() };
    if let Some(user) = begun.user_id {
        let mut tx = app.db.begin().await?;
        link(&mut tx, &identity, user).await?;
        tx.commit().await?;
        return Ok(Arrival::Linked);
    }
    let known = identities::owner(&mut app.db.read(), &identity).await?;
    let user = match known {
        Some(user) => user,
        None => enrol(app, &identity, &person, client).await?,
    };
    Ok(Arrival::LoggedIn { user, next: begun.label })
}

pub async fn unlink(app: &App, user: &User, form: &CurrentPassword, client: IpAddr) -> Result<()> {
    if !password::is_set(app, user).await? {
        return Err(Error::conflict("no_password", "Set a password first, or you could not log in again."));
    }
    password::demand(app, user, &form.password, client).await?;
    let mut tx = app.db.begin().await?;
    identities::unlink(&mut tx, user.id).await?;
    tx.commit().await
}

async fn link(tx: &mut Tx, identity: &Identity, user: UserId) -> Result<()> {
    if identities::link(tx, identity, user).await? {
        return Ok(());
    }
    let detail = "That login is already linked to an account here, or your account to another login.";
    Err(Error::conflict("already_linked", detail))
}

async fn enrol(app: &App, identity: &Identity, person: &Person, client: IpAddr) -> Result<User> {
    accounts::sign_up_throttle(app, client).spend_now(app).await?;
    let email = person.email.as_deref().and_then(|email| accounts::parse_email(email).ok().flatten());
    let mut tx = app.db.begin().await?;
    let mut user = insert_under_free_name(app, &mut tx, person, email.as_deref()).await?;
    link(&mut tx, identity, user.id).await?;
    if let Some(email) = email.filter(|_| person.email_verified) {
        user.email_verified = users::confirm_email(&mut tx, user.id, &email).await?;
    }
    tx.commit().await?;
    address::offer_confirmation(app, &user);
    Ok(user)
}

async fn insert_under_free_name(
    app: &App,
    tx: &mut Tx,
    person: &Person,
    email: Option<&str>,
) -> Result<User> {
    const ROOM_BEFORE_A_NUMBER: usize = 60;
    let parse = |name: &str| Name::parse("A user name", name);
    // Some providers give the mail address as the user name, and teammates are not meant to see that.
    let wanted: String = person
        .names
        .iter()
        .map(|name| name.chars().take_while(|&c| c != '@').take(ROOM_BEFORE_A_NUMBER).collect::<String>())
        .find(|name| parse(name).is_ok())
        .unwrap_or_else(|| "Participant".to_owned());
    let mut name = parse(&wanted)?;
    loop {
        let new = NewUser { name: &name, role: Role::Participant, password_hash: None, email };
        if let Some(user) = users::insert(tx, new, app.now()).await? {
            return Ok(user);
        }
        name = parse(&format!("{wanted} {}", rand::random_range(1000..1_000_000)))?;
    }
}

fn failed(cause: anyhow::Error) -> Error {
    tracing::warn!("single sign-on failed: {cause:#}");
    let detail =
        "The provider could not be reached, or its answer was not valid. Try again, or tell an admin.";
    Error::forbidden("sign_on_failed", detail)
}
