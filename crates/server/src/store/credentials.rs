//! Hashed secrets: logins, API tokens and one-time links.

use serde::Serialize;

use super::db::{Conn, Tx, query};
use super::ids::{CredentialId, UserId};
use super::users::User;
use crate::clock::Time;
use crate::error::Result;
use crate::secret::Secret;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "TEXT", rename_all = "lowercase")]
pub enum CredentialKind {
    /// A browser's cookie.
    Login,
    Token,
    /// The link that makes the first admin.
    Setup,
    /// A link that sets a password.
    Reset,
    /// A link that confirms the mail address in its label.
    Confirmation,
    /// A single sign-on in progress: with a user it links, and without one it leads to the page in its label.
    Oidc,
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Credential {
    pub id: CredentialId,
    pub kind: CredentialKind,
    pub label: String,
    pub created_at: Time,
}

pub struct NewCredential<'a> {
    pub kind: CredentialKind,
    pub user: Option<UserId>,
    pub label: &'a str,
    pub expires_at: Option<Time>,
}

pub async fn issue(tx: &mut Tx, credential: NewCredential<'_>, now: Time) -> Result<Secret> {
    let secret = Secret::generate();
    query(
        "INSERT INTO credentials (hash, kind, user_id, label, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(secret.hash())
    .bind(credential.kind)
    .bind(credential.user)
    .bind(credential.label)
    .bind(now)
    .bind(credential.expires_at)
    .run(tx)
    .await?;
    Ok(secret)
}

pub async fn owner(
    conn: &mut Conn,
    kind: CredentialKind,
    secret: &Secret,
    now: Time,
) -> Result<Option<User>> {
    query(
        "SELECT users.* FROM credentials JOIN users ON users.id = user_id
         WHERE hash = $1 AND kind = $2 AND (expires_at IS NULL OR expires_at > $3) AND deleted_at IS NULL",
    )
    .bind(secret.hash())
    .bind(kind)
    .bind(now)
    .optional(conn)
    .await
}

/// A person's logins and tokens, newest first.
pub async fn of_user(conn: &mut Conn, user: UserId, now: Time) -> Result<Vec<Credential>> {
    query(
        "SELECT id, kind, label, created_at FROM credentials
         WHERE user_id = $1 AND kind IN ('login', 'token') AND (expires_at IS NULL OR expires_at > $2)
         ORDER BY id DESC",
    )
    .bind(user)
    .bind(now)
    .all(conn)
    .await
}

pub async fn revoke(tx: &mut Tx, user: UserId, id: CredentialId) -> Result<bool> {
    query("DELETE FROM credentials WHERE id = $1 AND user_id = $2 RETURNING id")
        .bind(id)
        .bind(user)
        .any(tx)
        .await
}

pub async fn sweep(tx: &mut Tx, now: Time) -> Result<()> {
    query("DELETE FROM credentials WHERE expires_at <= $1").bind(now).run(tx).await
}

/// What a one-time secret was issued for.
#[derive(sqlx::FromRow)]
pub struct Redeemed {
    pub user_id: Option<UserId>,
    pub label: String,
}

/// Uses a secret up. `None` if it was not valid.
pub async fn redeem(
    tx: &mut Tx,
    kind: CredentialKind,
    secret: &Secret,
    now: Time,
) -> Result<Option<Redeemed>> {
    query(
        "DELETE FROM credentials WHERE hash = $1 AND kind = $2 AND (expires_at IS NULL OR expires_at > $3)
         RETURNING user_id, label",
    )
    .bind(secret.hash())
    .bind(kind)
    .bind(now)
    .optional(tx)
    .await
}

pub async fn consume(tx: &mut Tx, kind: CredentialKind, secret: &Secret, now: Time) -> Result<bool> {
    Ok(redeem(tx, kind, secret, now).await?.is_some())
}

pub async fn revoke_kind(tx: &mut Tx, user: UserId, kind: CredentialKind) -> Result<()> {
    query("DELETE FROM credentials WHERE user_id = $1 AND kind = $2").bind(user).bind(kind).run(tx).await
}

pub async fn revoke_all(tx: &mut Tx, user: UserId) -> Result<()> {
    query("DELETE FROM credentials WHERE user_id = $1").bind(user).run(tx).await
}
