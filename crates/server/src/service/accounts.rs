//! Signing up, logging in, and API tokens.

use std::net::IpAddr;
use std::time::Duration;

use serde::Deserialize;

use super::account::address::offer_confirmation;
use super::passwords;
use super::throttle::Throttle;
use crate::app::App;
use crate::error::{Error, Kind, Refusal, Result};
use crate::secret::Secret;
use crate::store::credentials::{self, Credential, CredentialKind, NewCredential};
use crate::store::db::Tx;
use crate::store::ids::CredentialId;
use crate::store::users::{self, NewUser, Role, User};
use crate::text::Name;

const SETUP_LINK_LIFETIME: Duration = Duration::from_hours(24);

#[derive(Deserialize, utoipa::ToSchema)]
pub struct SignUp {
    pub name: String,
    pub password: String,
    /// Needed only to reset a password by mail, and by competitions that admit by mail domain.
    #[serde(default)]
    pub email: String,
}

#[derive(Deserialize, utoipa::ToSchema)]
pub struct Login {
    pub name: String,
    pub password: String,
}

/// Who holds a cookie or token, if it is still valid.
pub async fn identify(app: &App, kind: CredentialKind, secret: &Secret) -> Result<Option<User>> {
    credentials::owner(&mut app.db.read(), kind, secret, app.now()).await
}

pub async fn sign_up(app: &App, form: &SignUp, address: IpAddr) -> Result<User> {
    sign_up_throttle(app, address).spend_now(app).await?;
    let password_hash = passwords::hash(app, &form.password).await?;
    let mut tx = app.db.begin().await?;
    let user = insert(app, &mut tx, &form.name, Role::Participant, Some(&password_hash), &form.email).await?;
    tx.commit().await?;
    offer_confirmation(app, &user);
    Ok(user)
}

pub(super) fn sign_up_throttle(app: &App, address: IpAddr) -> Throttle {
    Throttle::new("new accounts from this address", address, app.limits().sign_ups_per_address)
}

/// The secret of a one-time link that makes the first admin; `None` once there is one.
pub async fn setup_link(app: &App) -> Result<Option<Secret>> {
    if users::has_admin(&mut app.db.read()).await? {
        return Ok(None);
    }
    let expires_at = Some(app.now().plus(SETUP_LINK_LIFETIME));
    issue(app, NewCredential { kind: CredentialKind::Setup, user: None, label: "", expires_at })
        .await
        .map(Some)
}

pub async fn make_first_admin(app: &App, link: &Secret, form: &SignUp) -> Result<User> {
    let refusal = || Error::forbidden("invalid_link", "This set-up link has been used, or has expired.");
    if users::has_admin(&mut app.db.read()).await? {
        return Err(refusal());
    }
    let password_hash = passwords::hash(app, &form.password).await?;
    let mut tx = app.db.begin().await?;
    if !credentials::consume(&mut tx, CredentialKind::Setup, link, app.now()).await? {
        return Err(refusal());
    }
    let user = insert(app, &mut tx, &form.name, Role::Admin, Some(&password_hash), &form.email).await?;
    tx.commit().await?;
    Ok(user)
}

/// For the operator. Without a password the account works by token alone.
pub async fn add_user(app: &App, name: &str, role: Role, password: Option<&str>) -> Result<User> {
    let password_hash = match password {
        Some(password) => Some(passwords::hash(app, password).await?),
        None => None,
    };
    let mut tx = app.db.begin().await?;
    let user = insert(app, &mut tx, name, role, password_hash.as_deref(), "").await?;
    tx.commit().await?;
    Ok(user)
}

async fn insert(
    app: &App,
    tx: &mut Tx,
    name: &str,
    role: Role,
    password_hash: Option<&str>,
    email: &str,
) -> Result<User> {
    let name = Name::parse("A user name", name)?;
    let email = parse_email(email)?;
    let user = NewUser { name: &name, role, password_hash, email: email.as_deref() };
    let taken = || Error::conflict("name_taken", format!("The name \"{}\" is taken.", name.as_str()));
    users::insert(tx, user, app.now()).await?.ok_or_else(taken)
}

/// An address in lower case, or `None` for an empty field.
pub fn parse_email(typed: &str) -> Result<Option<String>> {
    let email = typed.trim().to_lowercase();
    let is_plain =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "._+-'".contains(c));
    match email.split_once('@') {
        None if email.is_empty() => Ok(None),
        Some((local, domain)) if is_plain(local) && is_plain(domain) && email.len() <= 254 => Ok(Some(email)),
        _ => Err(Error::invalid("invalid_email", "A mail address looks like name@example.org.")),
    }
}

/// Checks a name and password. Only wrong attempts count against the limits.
pub async fn authenticate(app: &App, login: &Login, address: IpAddr) -> Result<User> {
    let wrong = || {
        Error::from(Refusal::new(Kind::Unauthenticated, "wrong_login", "The name or the password is wrong."))
    };
    let name = Name::parse("A user name", &login.name).map_err(|_| wrong())?;
    let limits = app.limits();
    let throttles = [
        Throttle::new(
            "login attempts",
            format!("{address} {}", name.key()),
            limits.logins_per_account_and_address,
        ),
        Throttle::new("login attempts for this account", name.key(), limits.logins_per_account),
        Throttle::new("login attempts from this address", address, limits.logins_per_address),
    ];
    // Counted beforehand, or many guesses at once would all get through.
    let mut tx = app.db.begin().await?;
    for throttle in &throttles {
        throttle.spend(&mut tx, app.now()).await?;
    }
    tx.commit().await?;

    let user = users::named(&mut app.db.read(), &name).await?;
    let hash = match &user {
        Some(user) => users::password_hash(&mut app.db.read(), user.id).await?,
        None => None,
    };
    if !passwords::verify(app, &login.password, hash).await? {
        return Err(wrong());
    }
    let mut tx = app.db.begin().await?;
    for throttle in &throttles {
        throttle.take_back(&mut tx).await?;
    }
    tx.commit().await?;
    user.ok_or_else(wrong)
}

/// The cookie of a new login. `browser` helps its owner to recognise it.
pub async fn start_login(app: &App, user: &User, browser: &str) -> Result<Secret> {
    let label: String = browser.chars().filter(|c| !c.is_control()).take(200).collect();
    let expires_at = Some(app.now().plus(app.limits().login_lifetime));
    issue(app, NewCredential { kind: CredentialKind::Login, user: Some(user.id), label: &label, expires_at })
        .await
}

pub async fn end_login(app: &App, cookie: &Secret) -> Result<()> {
    let mut tx = app.db.begin().await?;
    credentials::consume(&mut tx, CredentialKind::Login, cookie, app.now()).await?;
    tx.commit().await
}

pub async fn create_token(app: &App, user: &User, label: &str) -> Result<Secret> {
    let label = Name::parse("A token's label", label)?;
    issue(
        app,
        NewCredential {
            kind: CredentialKind::Token,
            user: Some(user.id),
            label: label.as_str(),
            expires_at: None,
        },
    )
    .await
}

pub(super) async fn issue(app: &App, credential: NewCredential<'_>) -> Result<Secret> {
    let mut tx = app.db.begin().await?;
    let secret = credentials::issue(&mut tx, credential, app.now()).await?;
    tx.commit().await?;
    Ok(secret)
}

pub async fn credentials(app: &App, user: &User) -> Result<Vec<Credential>> {
    credentials::of_user(&mut app.db.read(), user.id, app.now()).await
}

pub async fn revoke(app: &App, user: &User, id: CredentialId) -> Result<()> {
    let mut tx = app.db.begin().await?;
    if !credentials::revoke(&mut tx, user.id, id).await? {
        return Err(Error::not_found(format!("login or token {id}")));
    }
    tx.commit().await
}
