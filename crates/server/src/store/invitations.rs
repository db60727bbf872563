//! Organizers' links that admit a new team.

use super::db::{Conn, Tx, query};
use super::ids::CompetitionId;
use crate::clock::Time;
use crate::error::Result;
use crate::secret::random_code;
use crate::text::Name;

#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Invitation {
    /// What a new team sends as its `invitation`.
    pub code: String,
    pub label: String,
    /// How many teams it has admitted.
    pub uses: i64,
    /// Null where there is no limit.
    pub uses_left: Option<i64>,
    pub created_at: Time,
}

pub async fn insert(
    tx: &mut Tx,
    competition: CompetitionId,
    label: &Name,
    uses: Option<i64>,
    now: Time,
) -> Result<Invitation> {
    query(
        "INSERT INTO invitations (code, competition_id, label, uses_left, created_at) VALUES ($1, $2, $3, $4, $5)
         RETURNING *",
    )
    .bind(random_code())
    .bind(competition)
    .bind(label.as_str())
    .bind(uses)
    .bind(now)
    .one(tx)
    .await
}

pub async fn list(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<Invitation>> {
    query("SELECT * FROM invitations WHERE competition_id = $1 ORDER BY created_at DESC, label")
        .bind(competition)
        .all(conn)
        .await
}

pub async fn delete(tx: &mut Tx, competition: CompetitionId, code: &str) -> Result<Option<Invitation>> {
    query("DELETE FROM invitations WHERE competition_id = $1 AND code = $2 RETURNING *")
        .bind(competition)
        .bind(code)
        .optional(tx)
        .await
}

/// Spends one use of a link. False if it is unknown or used up.
pub async fn redeem(tx: &mut Tx, competition: CompetitionId, code: &str) -> Result<bool> {
    query(
        "UPDATE invitations SET uses_left = uses_left - 1, uses = uses + 1
         WHERE competition_id = $1 AND code = $2 AND (uses_left IS NULL OR uses_left > 0) RETURNING code",
    )
    .bind(competition)
    .bind(code)
    .any(tx)
    .await
}
