//! Deleting an account. Its memberships, uploads and charges stay, so results stand and no quota is regained.

use std::net::IpAddr;

use serde::Deserialize;

use super::{admin, password};
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::db::Tx;
use crate::store::users::{self, User};
use crate::store::{competitions, credentials, footprint, identities};

#[derive(Deserialize, utoipa::ToSchema)]
pub struct Farewell {
    /// The account's name, typed as confirmation.
    pub name: String,
    /// The current one, if the account has one.
    #[serde(default)]
    pub password: String,
}

pub async fn delete_own(app: &App, user: &User, form: &Farewell, client: IpAddr) -> Result<()> {
    if form.name.trim().to_lowercase() != user.name.to_lowercase() {
        return Err(Error::invalid("not_confirmed", "To delete your account, type its name."));
    }
    password::demand(app, user, &form.password, client).await?;
    let mut tx = app.db.begin().await?;
    delete(app, &mut tx, user).await?;
    tx.commit().await
}

pub(super) async fn delete(app: &App, tx: &mut Tx, user: &User) -> Result<()> {
    admin::ensure_not_last(tx, user).await?;
    for competition in footprint::organized(tx, user.id).await? {
        competitions::lock(tx, competition.id).await?;
    }
    let orphans = footprint::organized_alone(tx, user.id).await?;
    if !orphans.is_empty() {
        let detail = format!(
            "\"{}\" is the only organizer of {}. Add another organizer there first.",
            user.name,
            orphans.join(" and ")
        );
        return Err(Error::conflict("only_organizer", detail));
    }
    footprint::stop_organizing(tx, user.id).await?;
    users::anonymise(tx, user.id, app.now()).await?;
    identities::unlink(tx, user.id).await?;
    credentials::revoke_all(tx, user.id).await
}
