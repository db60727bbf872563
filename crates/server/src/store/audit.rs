//! The record of what organizers did, and why.

use super::db::{Conn, Tx, containing, query};
use super::ids::{CompetitionId, UserId};
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Act {
    pub id: i64,
    pub actor: String,
    pub action: String,
    pub reason: String,
    pub created_at: Time,
}

/// Newest first, starting below `before`.
pub async fn list(
    conn: &mut Conn,
    competition: CompetitionId,
    search: &str,
    before: i64,
    limit: i64,
) -> Result<Vec<Act>> {
    query(
        r"SELECT a.*, name AS actor FROM audit_log a JOIN users ON users.id = actor_id
          WHERE competition_id = $1 AND a.id < $3 AND lower(name || ' ' || action || ' ' || reason) LIKE lower($2) ESCAPE '\'
          ORDER BY a.id DESC LIMIT $4",
    )
    .bind(competition)
    .bind(containing(search))
    .bind(before)
    .bind(limit)
    .all(conn)
    .await
}

/// `action` is a sentence without its subject: "Released the scores of Evaluation".
pub async fn record(
    tx: &mut Tx,
    competition: CompetitionId,
    actor: UserId,
    action: &str,
    reason: &str,
    now: Time,
) -> Result<()> {
    query("INSERT INTO audit_log (competition_id, actor_id, action, reason, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(competition)
        .bind(actor)
        .bind(action)
        .bind(reason)
        .bind(now)
        .run(tx)
        .await
}
