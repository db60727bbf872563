//! Accounts.

use serde::{Deserialize, Serialize};

use super::db::{Conn, Tx, query};
use super::ids::UserId;
use crate::clock::Time;
use crate::error::Result;
use crate::text::Name;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    utoipa::ToSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "TEXT", rename_all = "lowercase")]
pub enum Role {
    /// Joins competitions
    Participant,
    /// Also creates competitions
    Organizer,
    /// Also manages accounts and every competition
    Admin,
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub role: Role,
    pub email: Option<String>,
    pub email_verified: bool,
}

pub struct NewUser<'a> {
    pub name: &'a Name,
    pub role: Role,
    pub password_hash: Option<&'a str>,
    pub email: Option<&'a str>,
}

/// `None` if the name is taken.
pub async fn insert(tx: &mut Tx, user: NewUser<'_>, now: Time) -> Result<Option<User>> {
    query(
        "INSERT INTO users (name, name_key, role, password_hash, email, created_at) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT DO NOTHING RETURNING *",
    )
    .bind(user.name.as_str())
    .bind(user.name.key())
    .bind(user.role)
    .bind(user.password_hash)
    .bind(user.email)
    .bind(now)
    .optional(tx)
    .await
}

pub async fn named(conn: &mut Conn, name: &Name) -> Result<Option<User>> {
    query("SELECT * FROM users WHERE name_key = $1 AND deleted_at IS NULL")
        .bind(name.key())
        .optional(conn)
        .await
}

pub async fn password_hash(conn: &mut Conn, user: UserId) -> Result<Option<String>> {
    query("SELECT password_hash FROM users WHERE id = $1").bind(user).value(conn).await
}

pub async fn has_admin(conn: &mut Conn) -> Result<bool> {
    query("SELECT 1 FROM users WHERE role = 'admin' AND deleted_at IS NULL LIMIT 1").any(conn).await
}

pub async fn by_id(conn: &mut Conn, user: UserId) -> Result<Option<User>> {
    query("SELECT * FROM users WHERE id = $1 AND deleted_at IS NULL").bind(user).optional(conn).await
}

/// The accounts with a confirmed address that have this name or address, in lower case.
pub async fn reachable_by_mail(conn: &mut Conn, key: &str, limit: i64) -> Result<Vec<User>> {
    query("SELECT * FROM users WHERE (name_key = $1 OR email = $1) AND email_verified ORDER BY id LIMIT $2")
        .bind(key)
        .bind(limit)
        .all(conn)
        .await
}

/// Newest first. `pattern` is for `LIKE`, in lower case, with `!` as its escape.
pub async fn search(conn: &mut Conn, pattern: &str, before: UserId, limit: i64) -> Result<Vec<User>> {
    query(
        "SELECT * FROM users WHERE id < $2 AND deleted_at IS NULL
             AND (name_key LIKE $1 ESCAPE '!' OR email LIKE $1 ESCAPE '!')
         ORDER BY id DESC LIMIT $3",
    )
    .bind(pattern)
    .bind(before)
    .bind(limit)
    .all(conn)
    .await
}

/// Whatever could remove an admin takes this lock first, before any competition's.
pub async fn lock_admins(tx: &mut Tx) -> Result<Vec<UserId>> {
    query("SELECT id FROM users WHERE role = 'admin' AND deleted_at IS NULL ORDER BY id FOR NO KEY UPDATE")
        .column(tx)
        .await
}

pub async fn set_role(tx: &mut Tx, user: UserId, role: Role) -> Result<()> {
    query("UPDATE users SET role = $2 WHERE id = $1 AND deleted_at IS NULL")
        .bind(user)
        .bind(role)
        .run(tx)
        .await
}

pub async fn set_password(tx: &mut Tx, user: UserId, hash: &str) -> Result<()> {
    query("UPDATE users SET password_hash = $2 WHERE id = $1 AND deleted_at IS NULL")
        .bind(user)
        .bind(hash)
        .run(tx)
        .await
}

/// The new address is not confirmed.
pub async fn set_email(tx: &mut Tx, user: UserId, email: Option<&str>) -> Result<()> {
    query("UPDATE users SET email = $2, email_verified = FALSE WHERE id = $1 AND deleted_at IS NULL")
        .bind(user)
        .bind(email)
        .run(tx)
        .await
}

/// False if the account no longer has this address.
pub async fn confirm_email(tx: &mut Tx, user: UserId, email: &str) -> Result<bool> {
    query("UPDATE users SET email_verified = TRUE WHERE id = $1 AND email = $2 RETURNING id")
        .bind(user)
        .bind(email)
        .any(tx)
        .await
}

/// The key has capitals, which no typed name's key has.
pub async fn anonymise(tx: &mut Tx, user: UserId, now: Time) -> Result<()> {
    query(
        "UPDATE users SET name = 'Deleted account', name_key = 'DELETED ' || id, role = 'participant',
             password_hash = NULL, email = NULL, email_verified = FALSE, deleted_at = $2
         WHERE id = $1",
    )
    .bind(user)
    .bind(now)
    .run(tx)
    .await
}
