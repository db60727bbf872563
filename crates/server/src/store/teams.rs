//! Teams and their members.

use serde::{Deserialize, Serialize};

use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, SubmissionId, TeamId, UserId};
use crate::clock::Time;
use crate::error::Result;
use crate::secret::random_code;
use crate::text::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "TEXT", rename_all = "lowercase")]
pub enum TeamStatus {
    /// Waits for an organizer's approval.
    Pending,
    Active,
    Rejected,
    Disqualified,
    /// An organizer's reference system: no members, no quota, no rank.
    Baseline,
    /// Its members and entries now belong to another team.
    Merged,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Team {
    pub id: TeamId,
    pub name: String,
    pub status: TeamStatus,
    pub invite_code: String,
}

/// `None` if the name is taken.
pub async fn insert(
    tx: &mut Tx,
    competition: CompetitionId,
    name: &Name,
    status: TeamStatus,
    now: Time,
) -> Result<Option<Team>> {
    query(
        "INSERT INTO teams (competition_id, name, name_key, status, invite_code, created_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING *",
    )
    .bind(competition)
    .bind(name.as_str())
    .bind(name.key())
    .bind(status)
    .bind(random_code())
    .bind(now)
    .optional(tx)
    .await
}

pub async fn by_id(conn: &mut Conn, competition: CompetitionId, id: TeamId) -> Result<Option<Team>> {
    query("SELECT * FROM teams WHERE competition_id = $1 AND id = $2")
        .bind(competition)
        .bind(id)
        .optional(conn)
        .await
}

pub async fn named(conn: &mut Conn, competition: CompetitionId, name: &Name) -> Result<Option<Team>> {
    query("SELECT * FROM teams WHERE competition_id = $1 AND name_key = $2")
        .bind(competition)
        .bind(name.key())
        .optional(conn)
        .await
}

pub async fn with_invite_code(
    conn: &mut Conn,
    competition: CompetitionId,
    code: &str,
) -> Result<Option<Team>> {
    query("SELECT * FROM teams WHERE competition_id = $1 AND invite_code = $2 AND status <> 'baseline'")
        .bind(competition)
        .bind(code)
        .optional(conn)
        .await
}

pub async fn of_user(conn: &mut Conn, competition: CompetitionId, user: UserId) -> Result<Option<Team>> {
    query(
        "SELECT teams.* FROM members JOIN teams ON teams.id = team_id
         WHERE user_id = $2 AND members.competition_id = $1 AND left_at IS NULL",
    )
    .bind(competition)
    .bind(user)
    .optional(conn)
    .await
}

/// Whatever reads or changes a team's quota, members or entries takes this lock first.
pub async fn lock(tx: &mut Tx, team: TeamId) -> Result<Team> {
    query("SELECT * FROM teams WHERE id = $1 FOR NO KEY UPDATE").bind(team).one(tx).await
}

/// Locks the team that an upload belongs to.
pub async fn lock_owner(tx: &mut Tx, submission: SubmissionId) -> Result<TeamId> {
    let mut locked = None;
    loop {
        let owner = query("SELECT team_id FROM submissions WHERE id = $1").bind(submission).value(tx).await?;
        if locked == Some(owner) {
            return Ok(owner);
        }
        locked = Some(lock(tx, owner).await?.id);
    }
}

pub async fn set_status(tx: &mut Tx, team: TeamId, status: TeamStatus) -> Result<()> {
    query("UPDATE teams SET status = $2 WHERE id = $1").bind(team).bind(status).run(tx).await
}

pub async fn renew_invite_code(tx: &mut Tx, team: TeamId) -> Result<()> {
    query("UPDATE teams SET invite_code = $2 WHERE id = $1").bind(team).bind(random_code()).run(tx).await
}

/// False if the person already has a team in the competition.
pub async fn add_member(tx: &mut Tx, team: TeamId, user: UserId, now: Time) -> Result<bool> {
    query(
        "INSERT INTO members (competition_id, team_id, user_id, joined_at)
         SELECT competition_id, id, $2, $3 FROM teams WHERE id = $1
         ON CONFLICT DO NOTHING RETURNING id",
    )
    .bind(team)
    .bind(user)
    .bind(now)
    .any(tx)
    .await
}

pub async fn remove_member(tx: &mut Tx, team: TeamId, user: UserId, now: Time) -> Result<()> {
    query("UPDATE members SET left_at = $3 WHERE team_id = $1 AND user_id = $2 AND left_at IS NULL")
        .bind(team)
        .bind(user)
        .bind(now)
        .run(tx)
        .await
}

/// A deleted account stays a member, so that its charges still count, but it is not listed.
pub async fn member_names(conn: &mut Conn, team: TeamId) -> Result<Vec<String>> {
    query(
        "SELECT name FROM members JOIN users ON users.id = user_id
         WHERE team_id = $1 AND left_at IS NULL AND deleted_at IS NULL ORDER BY members.id",
    )
    .bind(team)
    .column(conn)
    .await
}

/// Whether a person is in an admitted team of any competition.
pub async fn takes_part_anywhere(conn: &mut Conn, user: UserId) -> Result<bool> {
    query(
        "SELECT 1 FROM members m JOIN teams t ON t.id = m.team_id
         WHERE m.user_id = $1 AND m.left_at IS NULL AND t.status = 'active' LIMIT 1",
    )
    .bind(user)
    .any(conn)
    .await
}
