//! Active learning: the documents that each team asked for, and its predictions so far.

use super::blobs::BlobKey;
use super::db::{Conn, Tx, query};
use super::ids::{RoundId, TeamId};
use crate::clock::Time;
use crate::error::Result;

/// A document whose labels a team has paid for.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Choice {
    pub document: String,
    /// The training size that it was asked for.
    pub size: i64,
    pub asked_at: Time,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Step {
    pub size: i64,
    pub blob: BlobKey,
}

pub async fn choices(conn: &mut Conn, round: RoundId, team: TeamId) -> Result<Vec<Choice>> {
    query("SELECT * FROM active_choices WHERE round_id = $1 AND team_id = $2 ORDER BY id")
        .bind(round)
        .bind(team)
        .all(conn)
        .await
}

pub async fn add_choice(tx: &mut Tx, round: RoundId, team: TeamId, choice: &Choice) -> Result<()> {
    query("INSERT INTO active_choices (round_id, team_id, document, size, asked_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(round)
        .bind(team)
        .bind(&choice.document)
        .bind(choice.size)
        .bind(choice.asked_at)
        .run(tx)
        .await
}

pub async fn steps(conn: &mut Conn, round: RoundId, team: TeamId) -> Result<Vec<Step>> {
    query("SELECT * FROM active_steps WHERE round_id = $1 AND team_id = $2 ORDER BY size")
        .bind(round)
        .bind(team)
        .all(conn)
        .await
}

/// False if the team has sent this size before.
pub async fn add_step(
    tx: &mut Tx,
    round: RoundId,
    team: TeamId,
    step: &Step,
    received_at: Time,
) -> Result<bool> {
    query(
        "INSERT INTO active_steps (round_id, team_id, size, blob, received_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING RETURNING size",
    )
    .bind(round)
    .bind(team)
    .bind(step.size)
    .bind(&step.blob)
    .bind(received_at)
    .any(tx)
    .await
}

/// The rounds in which a team has had labels beyond the seed set.
pub async fn rounds_with_choices(conn: &mut Conn, team: TeamId) -> Result<Vec<RoundId>> {
    query("SELECT DISTINCT round_id FROM active_choices WHERE team_id = $1").bind(team).column(conn).await
}
