//! Files that are sent ahead of the submission that names them.

use super::blobs::BlobKey;
use super::db::{Conn, Tx, query};
use super::ids::UserId;
use crate::clock::Time;
use crate::error::Result;
use crate::secret::Secret;

#[derive(Debug, sqlx::FromRow)]
pub struct Staged {
    pub key: String,
    pub user_id: UserId,
    pub file_name: String,
    /// Null until the file has come, like the next three.
    pub blob: Option<BlobKey>,
    pub digest: Option<String>,
    pub size: Option<i64>,
    pub received_at: Option<Time>,
}

pub struct Reservation<'a> {
    pub key: &'a str,
    pub secret: &'a Secret,
    pub user: UserId,
    pub file_name: &'a str,
    pub expires_at: Time,
}

pub async fn reserve(tx: &mut Tx, reservation: Reservation<'_>) -> Result<()> {
    query(
        "INSERT INTO staged_uploads (key, hash, user_id, file_name, expires_at) VALUES ($1, $2, $3, $4, $5)",
    )
    .bind(reservation.key)
    .bind(reservation.secret.hash())
    .bind(reservation.user)
    .bind(reservation.file_name)
    .bind(reservation.expires_at)
    .run(tx)
    .await
}

pub async fn by_secret(conn: &mut Conn, secret: &Secret, now: Time) -> Result<Option<Staged>> {
    let select = query("SELECT * FROM staged_uploads WHERE hash = $1 AND expires_at > $2");
    select.bind(secret.hash()).bind(now).optional(conn).await
}

pub async fn by_key(conn: &mut Conn, user: UserId, key: &str, now: Time) -> Result<Option<Staged>> {
    let select = query("SELECT * FROM staged_uploads WHERE key = $1 AND user_id = $2 AND expires_at > $3");
    select.bind(key).bind(user).bind(now).optional(conn).await
}

/// False if it has a file already, or is gone.
pub async fn fill(
    tx: &mut Tx,
    key: &str,
    blob: &BlobKey,
    digest: &str,
    size: usize,
    received_at: Time,
) -> Result<bool> {
    query(
        "UPDATE staged_uploads SET blob = $2, digest = $3, received_at = $4, size = $5
         WHERE key = $1 AND blob IS NULL RETURNING id",
    )
    .bind(key)
    .bind(blob)
    .bind(digest)
    .bind(received_at)
    .bind(i64::try_from(size).unwrap_or(i64::MAX))
    .any(tx)
    .await
}

/// The key of the file that a person sent last.
pub async fn latest(conn: &mut Conn, user: UserId) -> Result<Option<String>> {
    let select = query(
        "SELECT key FROM staged_uploads WHERE user_id = $1 AND blob IS NOT NULL
         ORDER BY received_at DESC, id DESC LIMIT 1",
    );
    Ok(select.bind(user).column(conn).await?.pop())
}

/// Removes all but a person's newest, and gives the files that are then unused.
pub async fn keep_newest(tx: &mut Tx, user: UserId, kept: i64) -> Result<Vec<BlobKey>> {
    let remove = query(
        "DELETE FROM staged_uploads WHERE user_id = $1
             AND id NOT IN (SELECT id FROM staged_uploads WHERE user_id = $1 ORDER BY id DESC LIMIT $2)
         RETURNING blob",
    );
    let blobs: Vec<Option<BlobKey>> = remove.bind(user).bind(kept).column(tx).await?;
    Ok(blobs.into_iter().flatten().collect())
}

/// Removes the expired ones, and gives the files that are then unused.
pub async fn sweep(tx: &mut Tx, now: Time) -> Result<Vec<BlobKey>> {
    let remove = query("DELETE FROM staged_uploads WHERE expires_at <= $1 RETURNING blob");
    let blobs: Vec<Option<BlobKey>> = remove.bind(now).column(tx).await?;
    Ok(blobs.into_iter().flatten().collect())
}
