//! Changing one's password, and asking for it before a change that is hard to undo.

use std::net::IpAddr;

use serde::Deserialize;

use crate::app::App;
use crate::error::{Error, Kind, Result};
use crate::service::accounts::{self, Login};
use crate::service::passwords;
use crate::store::credentials::{self, CredentialKind};
use crate::store::db::Tx;
use crate::store::ids::UserId;
use crate::store::users::{self, User};

#[derive(Deserialize, utoipa::ToSchema)]
pub struct PasswordChange {
    /// The current one, if the account has one.
    #[serde(default)]
    pub password: String,
    pub new_password: String,
}

pub async fn is_set(app: &App, user: &User) -> Result<bool> {
    Ok(users::password_hash(&mut app.db.read(), user.id).await?.is_some())
}

/// Keeps a borrowed browser or a leaked token from taking the account. Guesses count as login attempts.
pub(super) async fn demand(app: &App, user: &User, typed: &str, client: IpAddr) -> Result<()> {
    if !is_set(app, user).await? {
        return Ok(());
    }
    let login = Login { name: user.name.clone(), password: typed.to_owned() };
    match accounts::authenticate(app, &login, client).await {
        Err(Error::Refused(refusal)) if refusal.kind == Kind::Unauthenticated => {
            Err(Error::forbidden("wrong_password", "That is not your current password."))
        }
        outcome => outcome.map(drop),
    }
}

/// Ends every login. API tokens stay.
pub async fn change(app: &App, user: &User, form: &PasswordChange, client: IpAddr) -> Result<()> {
    demand(app, user, &form.password, client).await?;
    let hash = passwords::hash(app, &form.new_password).await?;
    let mut tx = app.db.begin().await?;
    replace(&mut tx, user.id, &hash).await?;
    tx.commit().await
}

pub(super) async fn replace(tx: &mut Tx, user: UserId, hash: &str) -> Result<()> {
    users::set_password(tx, user, hash).await?;
    for kind in [CredentialKind::Login, CredentialKind::Reset, CredentialKind::Oidc] {
        credentials::revoke_kind(tx, user, kind).await?;
    }
    Ok(())
}
