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
