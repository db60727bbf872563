//! Counters for rate limits. They are rows, so that they hold across processes and restarts.

use super::db::{Conn, Tx, query};
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Counter {
    pub hits: i64,
    pub resets_at: Time,
}

pub async fn current(conn: &mut Conn, key: &str, now: Time) -> Result<Option<Counter>> {
    query("SELECT hits, resets_at FROM throttles WHERE key = $1 AND resets_at > $2")
        .bind(key)
        .bind(now)
        .optional(conn)
        .await
}

/// Counts one hit. A counter that has run out starts again, until `resets_at`.
pub async fn hit(tx: &mut Tx, key: &str, now: Time, resets_at: Time) -> Result<Counter> {
    query(
        "INSERT INTO throttles (key, hits, resets_at) VALUES ($1, 1, $3)
         ON CONFLICT (key) DO UPDATE SET
             hits = CASE WHEN throttles.resets_at > $2 THEN throttles.hits + 1 ELSE 1 END,
             resets_at = CASE WHEN throttles.resets_at > $2 THEN throttles.resets_at ELSE $3 END
         RETURNING hits, resets_at",
    )
    .bind(key)
    .bind(now)
    .bind(resets_at)
    .one(tx)
    .await
}

pub async fn take_back(tx: &mut Tx, key: &str) -> Result<()> {
    query("UPDATE throttles SET hits = hits - 1 WHERE key = $1 AND hits > 0").bind(key).run(tx).await
}

pub async fn sweep(tx: &mut Tx, now: Time) -> Result<()> {
    query("DELETE FROM throttles WHERE resets_at <= $1").bind(now).run(tx).await
}
