//! Extra slots and later deadlines for single teams.

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, RoundId, TeamId};
use crate::clock::Time;
use crate::error::Result;

/// When each grant of slots was made, and how many it gave.
pub async fn slots(conn: &mut Conn, round: RoundId, team: TeamId) -> Result<Vec<(Time, i64)>> {
    query("SELECT created_at, slots FROM grants WHERE round_id = $1 AND team_id = $2 AND slots > 0")
        .bind(round)
        .bind(team)
        .all(conn)
        .await
}

pub async fn insert(
    tx: &mut Tx,
    round: RoundId,
    team: TeamId,
    slots: u32,
    closes: Option<Time>,
    now: Time,
) -> Result<()> {
    query("INSERT INTO grants (round_id, team_id, slots, closes_at, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(round)
        .bind(team)
        .bind(i64::from(slots))
        .bind(closes)
        .bind(now)
        .run(tx)
        .await
}

/// Each team's latest deadline in each round where it was granted one.
pub async fn deadlines(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<(RoundId, TeamId, Time)>> {
    query(
        "SELECT round_id, team_id, max(closes_at) FROM rounds JOIN grants ON round_id = rounds.id
         WHERE competition_id = $1 AND closes_at IS NOT NULL GROUP BY round_id, team_id",
    )
    .bind(competition)
    .all(conn)
    .await
}

/// Lowers a team's grants by so many slots, the newest first: entries have spent the oldest.
pub async fn take_back(tx: &mut Tx, round: RoundId, team: TeamId, slots: u32) -> Result<()> {
    let granted: Vec<(i64, i64)> = query(
        "SELECT id, slots FROM grants WHERE round_id = $1 AND team_id = $2 AND slots > 0
         ORDER BY created_at DESC, id DESC",
    )
    .bind(round)
    .bind(team)
    .all(tx)
    .await?;
    let mut left = i64::from(slots);
    for (id, slots) in granted {
        let taken = left.min(slots);
        query("UPDATE grants SET slots = slots - $2 WHERE id = $1").bind(id).bind(taken).run(tx).await?;
        left -= taken;
    }
    Ok(())
}
