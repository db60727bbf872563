//! Making one team of two.

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, RoundId, TeamId};
use crate::clock::Time;
use crate::error::Result;
use crate::secret::random_code;

/// Moves what `from` has in one round to `into`.
pub async fn move_entries(tx: &mut Tx, round: RoundId, from: TeamId, into: TeamId) -> Result<()> {
    query("UPDATE entries SET team_id = $3 WHERE round_id = $1 AND team_id = $2")
        .bind(round)
        .bind(from)
        .bind(into)
        .run(tx)
        .await
}

/// Of a team's choices in one round, keeps the latest in each track.
pub async fn keep_latest_choice(tx: &mut Tx, round: RoundId, team: TeamId) -> Result<()> {
    query(
        "UPDATE entries SET chosen_at = NULL WHERE round_id = $1 AND team_id = $2 AND chosen_at IS NOT NULL
             AND id <> (SELECT id FROM entries other
                        WHERE round_id = $1 AND team_id = $2 AND track = entries.track AND chosen_at IS NOT NULL
                        ORDER BY chosen_at DESC, received_at DESC, id DESC LIMIT 1)",
    )
    .bind(round)
    .bind(team)
    .run(tx)
    .await
}

/// Moves the uploads, members and grants of `from`, and closes it. Its own rows of members and grants
/// stay, since they tell who was in it at each close.
pub async fn absorb(tx: &mut Tx, from: TeamId, into: TeamId, now: Time) -> Result<()> {
    query("UPDATE submissions SET first_team_id = coalesce(first_team_id, team_id), team_id = $2 WHERE team_id = $1")
        .bind(from)
        .bind(into)
        .run(tx)
        .await?;
    let members: Vec<_> =
        query("UPDATE members SET left_at = $2 WHERE team_id = $1 AND left_at IS NULL RETURNING user_id")
            .bind(from)
            .bind(now)
            .column(tx)
            .await?;
    for user in members {
        super::teams::add_member(tx, into, user, now).await?;
    }
    // A deadline that has passed stays behind, or it would move the moment at which `into` froze.
    query(
        "INSERT INTO grants (round_id, team_id, slots, closes_at, created_at)
         SELECT round_id, $2, slots, CASE WHEN closes_at > $3 THEN closes_at END, created_at FROM grants WHERE team_id = $1",
    )
    .bind(from)
    .bind(into)
    .bind(now)
    .run(tx)
    .await?;
    query("UPDATE teams SET status = 'merged', merged_into = $2, merged_at = $3, invite_code = $4 WHERE id = $1")
        .bind(from)
        .bind(into)
        .bind(now)
        .bind(random_code())
        .run(tx)
        .await
}

/// Each merged team, the team that it went into, and when.
pub async fn of_competition(
    conn: &mut Conn,
    competition: CompetitionId,
) -> Result<Vec<(TeamId, TeamId, Time)>> {
    query(
        "SELECT id, merged_into, merged_at FROM teams WHERE competition_id = $1 AND merged_into IS NOT NULL",
    )
    .bind(competition)
    .all(conn)
    .await
}
