//! Other people's accounts, for admins and the operator.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::deletion;
use super::reset::{self, ResetLink};
use crate::app::App;
use crate::error::{Error, Result};
use crate::service::paging;
use crate::store::db::{Conn, Tx};
use crate::store::ids::UserId;
use crate::store::users::{self, Role, User};
use crate::text::Name;

/// The most accounts that one request lists or deletes.
pub const MOST_AT_ONCE: usize = 1000;

/// Proof that a request is an admin's.
pub struct Admin {
    app: App,
    id: UserId,
}

#[derive(Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UserSearch {
    /// Part of a name or mail address.
    pub search: Option<String>,
    /// Only accounts older than this one.
    pub before: Option<UserId>,
    /// 50 by default, 1000 at most.
    pub limit: Option<usize>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct UserList {
    /// Newest first.
    pub users: Vec<User>,
    /// The value of `before` for the next page, if there is one.
    pub next: Option<UserId>,
}

#[derive(Deserialize, utoipa::ToSchema)]
pub struct RoleChange {
    pub role: Role,
}

#[derive(Deserialize, utoipa::ToSchema)]
pub struct VouchedAddress {
    /// The address that the account has now.
    pub email: String,
}

impl Admin {
    pub fn new(app: &App, user: &User) -> Result<Self> {
        match user.role {
            Role::Admin => Ok(Self { app: app.clone(), id: user.id }),
            _ => Err(Error::forbidden("not_admin", "Only an admin may do this.")),
        }
    }

    pub async fn search(&self, query: &UserSearch) -> Result<UserList> {
        let limit = query.limit.unwrap_or(50).clamp(1, MOST_AT_ONCE);
        let typed = query.search.as_deref().unwrap_or_default().trim().to_lowercase();
        let pattern = format!("%{}%", typed.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        let before = query.before.unwrap_or(UserId(i64::MAX));
        let mut users = users::search(&mut self.app.db.read(), &pattern, before, limit as i64 + 1).await?;
        let next = paging::cut(&mut users, limit).map(|last| last.id);
        Ok(UserList { users, next })
    }

    pub async fn account(&self, id: UserId) -> Result<User> {
        existing(&mut self.app.db.read(), id).await
    }

    pub async fn accounts(&self, ids: &[UserId]) -> Result<Vec<User>> {
        chosen(&mut self.app.db.read(), ids).await
    }

    pub async fn set_role(&self, id: UserId, role: Role) -> Result<()> {
        set_role(&self.app, &self.account(id).await?, role).await?;
        tracing::info!("admin {} gave account {id} the role {role:?}", self.id);
        Ok(())
    }

    pub async fn reset_link(&self, id: UserId) -> Result<ResetLink> {
        let link = reset::link_to_hand_over(&self.app, &self.account(id).await?).await?;
        tracing::info!("admin {} made a reset link for account {id}", self.id);
        Ok(link)
    }

    /// Takes the address that the admin saw, since its owner could have swapped it since.
    pub async fn confirm_address(&self, id: UserId, email: &str) -> Result<()> {
        let mut tx = self.app.db.begin().await?;
        existing(&mut tx, id).await?;
        if !users::confirm_email(&mut tx, id, &email.trim().to_lowercase()).await? {
            return Err(Error::conflict("other_address", "The account does not have this address."));
        }
        tx.commit().await?;
        tracing::info!("admin {} confirmed the address of account {id}", self.id);
        Ok(())
    }

    /// Deletes all of them or none, and mails nobody. Returns how many.
    pub async fn delete(&self, ids: &[UserId]) -> Result<usize> {
        if ids.contains(&self.id) {
            let detail = "Your own account is among these. It can be deleted only from your account page.";
            return Err(Error::conflict("own_account", detail));
        }
        let mut tx = self.app.db.begin().await?;
        let users = chosen(&mut tx, ids).await?;
        for user in &users {
            deletion::delete(&self.app, &mut tx, user).await?;
        }
        tx.commit().await?;
        tracing::info!("admin {} deleted the accounts {ids:?}", self.id);
        Ok(users.len())
    }
}

async fn existing(conn: &mut Conn, id: UserId) -> Result<User> {
    users::by_id(conn, id).await?.ok_or_else(|| Error::not_found(format!("account {id}")))
}

async fn chosen(conn: &mut Conn, ids: &[UserId]) -> Result<Vec<User>> {
    if !(1..=MOST_AT_ONCE).contains(&ids.len()) {
        return Err(Error::invalid("invalid_selection", format!("Choose 1 to {MOST_AT_ONCE} accounts.")));
    }
    let distinct: BTreeSet<UserId> = ids.iter().copied().collect();
    let mut users = Vec::new();
    for id in distinct {
        users.push(existing(conn, id).await?);
    }
    Ok(users)
}

/// For the operator.
pub async fn named(app: &App, name: &str) -> Result<User> {
    let user = users::named(&mut app.db.read(), &Name::parse("A user name", name)?).await?;
    user.ok_or_else(|| Error::not_found(format!("account \"{name}\"")))
}

/// For the operator.
pub async fn set_role(app: &App, user: &User, role: Role) -> Result<()> {
    let mut tx = app.db.begin().await?;
    if role != Role::Admin {
        ensure_not_last(&mut tx, user).await?;
    }
    users::set_role(&mut tx, user.id, role).await?;
    tx.commit().await
}

pub(super) async fn ensure_not_last(tx: &mut Tx, user: &User) -> Result<()> {
    if users::lock_admins(tx).await? == [user.id] {
        let detail = format!("\"{}\" is the last admin. Make someone else an admin first.", user.name);
        return Err(Error::conflict("last_admin", detail));
    }
    Ok(())
}
