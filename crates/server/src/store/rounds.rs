//! What has happened to each round: its release, and the version of its leaderboard.

use tallyard_competition::Round;
use tallyard_competition::rules::visibility::RoundFacts;

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, RoundId, TeamId};
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct RoundRecord {
    pub id: RoundId,
    pub phase: String,
    pub subtask: String,
    pub released_at: Option<Time>,
    pub rules_changed_at: Option<Time>,
    pub version: i64,
    /// The latest deadline granted to any team.
    pub last_extension: Option<Time>,
    /// The latest deadline granted to the team that was asked about.
    pub own_extension: Option<Time>,
    pub has_entries: bool,
}

impl RoundRecord {
    pub fn is_of(&self, round: &Round) -> bool {
        self.phase == round.phase && self.subtask == round.subtask
    }

    pub fn facts(&self) -> RoundFacts {
        RoundFacts {
            released: self.released_at.map(Time::timestamp),
            last_extension: self.last_extension.map(Time::timestamp),
        }
    }
}

/// Every round that any revision has had. `min` makes PostgreSQL use the index, where for `EXISTS` it scans every
/// entry in the hope of an early hit.
pub async fn of_competition(
    conn: &mut Conn,
    competition: CompetitionId,
    team: Option<TeamId>,
) -> Result<Vec<RoundRecord>> {
    query(
        "SELECT rounds.*,
             (SELECT max(closes_at) FROM grants WHERE round_id = rounds.id) AS last_extension,
             (SELECT max(closes_at) FROM grants WHERE round_id = rounds.id AND team_id = $2) AS own_extension,
             (SELECT min(team_id) FROM entries WHERE round_id = rounds.id) IS NOT NULL AS has_entries
         FROM rounds WHERE competition_id = $1 ORDER BY id",
    )
    .bind(competition)
    .bind(team)
    .all(conn)
    .await
}

pub async fn ensure(tx: &mut Tx, competition: CompetitionId, phase: &str, subtask: &str) -> Result<()> {
    query("INSERT INTO rounds (competition_id, phase, subtask) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
        .bind(competition)
        .bind(phase)
        .bind(subtask)
        .run(tx)
        .await
}

pub async fn mark_released(tx: &mut Tx, round: RoundId, at: Time) -> Result<()> {
    query("UPDATE rounds SET released_at = $2 WHERE id = $1").bind(round).bind(at).run(tx).await
}

pub async fn mark_rules_changed(tx: &mut Tx, round: RoundId, at: Time) -> Result<()> {
    query("UPDATE rounds SET rules_changed_at = $2 WHERE id = $1").bind(round).bind(at).run(tx).await
}

/// Notes that a team's row on the round's leaderboard may have changed. The round stays locked to the
/// end of the transaction, so versions become visible in order.
pub async fn touch(tx: &mut Tx, round: RoundId, team: TeamId) -> Result<()> {
    let version: i64 = query("UPDATE rounds SET version = version + 1 WHERE id = $1 RETURNING version")
        .bind(round)
        .value(tx)
        .await?;
    query(
        "INSERT INTO round_changes (round_id, team_id, version) VALUES ($1, $2, $3)
         ON CONFLICT (round_id, team_id) DO UPDATE SET version = $3",
    )
    .bind(round)
    .bind(team)
    .bind(version)
    .run(tx)
    .await
}

/// The rounds in which a team has any entry, by id.
pub async fn entered_by(conn: &mut Conn, competition: CompetitionId, team: TeamId) -> Result<Vec<RoundId>> {
    query(
        "SELECT id FROM rounds
         WHERE competition_id = $1 AND EXISTS (SELECT 1 FROM entries WHERE round_id = rounds.id AND team_id = $2)
         ORDER BY id",
    )
    .bind(competition)
    .bind(team)
    .column(conn)
    .await
}

/// In order.
pub async fn teams_changed_since(conn: &mut Conn, round: RoundId, version: i64) -> Result<Vec<TeamId>> {
    // Without the `+ 0`, the order is taken from the key, at the price of reading every team.
    query("SELECT team_id FROM round_changes WHERE round_id = $1 AND version > $2 ORDER BY team_id + 0")
        .bind(round)
        .bind(version)
        .column(conn)
        .await
}
