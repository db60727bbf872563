//! Teams as organizers see them: searched, and with their members' addresses.

use super::db::{Conn, containing, query};
use super::ids::{CompetitionId, TeamId, UserId};
use super::teams::TeamStatus;
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Person {
    pub id: UserId,
    pub name: String,
    pub email: Option<String>,
}

#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct ListedTeam {
    pub id: TeamId,
    pub name: String,
    pub status: TeamStatus,
    #[sqlx(skip)]
    pub members: Vec<Person>,
    pub uploads: i64,
    pub created_at: Time,
    pub merged_into: Option<TeamId>,
}

/// One stay of one person in a team.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Membership {
    pub team_id: TeamId,
    #[sqlx(flatten)]
    pub person: Person,
    pub joined_at: Time,
    pub left_at: Option<Time>,
}

/// Every team with `search` in its name, or in a member's name or address. Newest first.
pub async fn matching(
    conn: &mut Conn,
    competition: CompetitionId,
    search: &str,
) -> Result<Vec<(TeamId, TeamStatus)>> {
    query(
        r"SELECT id, status FROM teams WHERE competition_id = $1 AND (name_key LIKE $2 ESCAPE '\' OR id IN (
              SELECT team_id FROM members JOIN users ON users.id = user_id
              WHERE members.competition_id = $1 AND left_at IS NULL AND deleted_at IS NULL
                  AND (users.name_key LIKE $2 ESCAPE '\' OR lower(email) LIKE $2 ESCAPE '\')))
          ORDER BY id DESC",
    )
    .bind(competition)
    .bind(containing(&search.to_lowercase()))
    .all(conn)
    .await
}

/// These teams with their present members, newest first.
pub async fn listed(conn: &mut Conn, competition: CompetitionId, ids: &[TeamId]) -> Result<Vec<ListedTeam>> {
    // The two databases share no array type, so the ids travel as text, and their range narrows the search.
    let list = ids.iter().fold(",".to_owned(), |list, id| format!("{list}{id},"));
    let start = |sql| {
        query(sql)
            .bind(competition)
            .bind(ids.iter().min().copied())
            .bind(ids.iter().max().copied())
            .bind(list.as_str())
    };
    let mut teams: Vec<ListedTeam> = start(
        "SELECT teams.*, (SELECT count(*) FROM submissions WHERE team_id = teams.id) AS uploads FROM teams
         WHERE competition_id = $1 AND id BETWEEN $2 AND $3 AND $4 LIKE '%,' || id || ',%' ORDER BY id DESC",
    )
    .all(conn)
    .await?;
    let members: Vec<Membership> = start(
        "SELECT team_id, users.id, name, email, joined_at, left_at FROM members JOIN users ON users.id = user_id
         WHERE competition_id = $1 AND team_id BETWEEN $2 AND $3 AND $4 LIKE '%,' || team_id || ',%'
             AND left_at IS NULL AND deleted_at IS NULL
         ORDER BY members.id",
    )
    .all(conn)
    .await?;
    for member in members {
        if let Some(team) = teams.iter_mut().find(|team| team.id == member.team_id) {
            team.members.push(member.person);
        }
    }
    Ok(teams)
}

/// Every stay in any of a competition's teams, except those of deleted accounts.
pub async fn memberships(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<Membership>> {
    query(
        "SELECT team_id, users.id, name, email, joined_at, left_at FROM members JOIN users ON users.id = user_id
         WHERE competition_id = $1 AND deleted_at IS NULL ORDER BY members.id",
    )
    .bind(competition)
    .all(conn)
    .await
}

pub async fn count_by_status(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<(TeamStatus, i64)>> {
    query("SELECT status, count(*) FROM teams WHERE competition_id = $1 GROUP BY status")
        .bind(competition)
        .all(conn)
        .await
}
