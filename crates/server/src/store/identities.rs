//! Who an account is at an OpenID Connect provider.

use super::db::{Conn, Tx, query};
use super::ids::UserId;
use super::users::User;
use crate::error::Result;

#[derive(Debug, PartialEq, Eq, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

pub async fn owner(conn: &mut Conn, identity: &Identity) -> Result<Option<User>> {
    query(
        "SELECT users.* FROM identities JOIN users ON users.id = user_id
         WHERE issuer = $1 AND subject = $2 AND deleted_at IS NULL",
    )
    .bind(identity.issuer.as_str())
    .bind(identity.subject.as_str())
    .optional(conn)
    .await
}

/// False if the identity has an account, or the account has an identity at this issuer.
pub async fn link(tx: &mut Tx, identity: &Identity, user: UserId) -> Result<bool> {
    query(
        "INSERT INTO identities (issuer, subject, user_id) VALUES ($1, $2, $3)
         ON CONFLICT DO NOTHING RETURNING user_id",
    )
    .bind(identity.issuer.as_str())
    .bind(identity.subject.as_str())
    .bind(user)
    .any(tx)
    .await
}

pub async fn of_user(conn: &mut Conn, user: UserId) -> Result<Vec<Identity>> {
    query("SELECT issuer, subject FROM identities WHERE user_id = $1 ORDER BY issuer")
        .bind(user)
        .all(conn)
        .await
}

pub async fn unlink(tx: &mut Tx, user: UserId) -> Result<()> {
    query("DELETE FROM identities WHERE user_id = $1").bind(user).run(tx).await
}
