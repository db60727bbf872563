//! Extra slots and later deadlines for single teams.

use super::db::{Conn, query};
use super::ids::{RoundId, TeamId};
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
