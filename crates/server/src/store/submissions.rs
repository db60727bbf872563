//! Accepted uploads.

use std::collections::BTreeMap;

use super::blobs::BlobKey;
use super::db::{Conn, Tx, query};
use super::ids::{CompetitionId, EntryId, SubmissionId, TeamId, UserId};
use super::json::JsonText;
use crate::clock::Time;
use crate::error::{Fault, Result};

/// Answers to the competition's questions, by question id.
pub type Answers = BTreeMap<String, String>;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Submission {
    pub id: SubmissionId,
    pub competition: String,
    pub phase: String,
    pub team_id: TeamId,
    /// The team that sent it, if a merge has since moved it.
    pub first_team_id: Option<TeamId>,
    pub team: String,
    pub is_baseline: bool,
    pub sender: String,
    pub blob: BlobKey,
    pub file_name: String,
    pub size: i64,
    pub only_subtask: Option<String>,
    pub track: String,
    pub description: String,
    pub answers: JsonText<Answers>,
    pub warnings: JsonText<Vec<Fault>>,
    pub received_at: Time,
}

pub struct NewSubmission<'a> {
    pub competition: CompetitionId,
    pub phase: &'a str,
    pub team: TeamId,
    pub user: UserId,
    pub blob: &'a BlobKey,
    pub file_name: &'a str,
    pub size: usize,
    pub only_subtask: Option<&'a str>,
    pub track: &'a str,
    pub description: &'a str,
    pub answers: &'a Answers,
    pub warnings: &'a [Fault],
    pub request_key: Option<&'a str>,
    pub received_at: Time,
}

macro_rules! select_submissions {
    ($rest:literal) => {
        concat!(
            "SELECT s.*, c.slug AS competition, t.name AS team, u.name AS sender,
             t.status = 'baseline' AS is_baseline FROM submissions s
             JOIN competitions c ON c.id = s.competition_id JOIN teams t ON t.id = s.team_id
             JOIN users u ON u.id = s.user_id ",
            $rest
        )
    };
}

pub async fn insert(tx: &mut Tx, submission: NewSubmission<'_>) -> Result<SubmissionId> {
    query(
        "INSERT INTO submissions (competition_id, phase, team_id, user_id, blob, file_name, size, only_subtask,
             description, answers, warnings, request_key, received_at, track)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) RETURNING id",
    )
    .bind(submission.competition)
    .bind(submission.phase)
    .bind(submission.team)
    .bind(submission.user)
    .bind(submission.blob)
    .bind(submission.file_name)
    .bind(i64::try_from(submission.size).unwrap_or(i64::MAX))
    .bind(submission.only_subtask)
    .bind(submission.description)
    .bind(JsonText(submission.answers))
    .bind(JsonText(submission.warnings))
    .bind(submission.request_key)
    .bind(submission.received_at)
    .bind(submission.track)
    .value(tx)
    .await
}

pub async fn add_part(tx: &mut Tx, submission: SubmissionId, entry: EntryId, charged: bool) -> Result<()> {
    query("INSERT INTO parts (submission_id, entry_id, charged) VALUES ($1, $2, $3)")
        .bind(submission)
        .bind(entry)
        .bind(charged)
        .run(tx)
        .await
}

pub async fn by_id(conn: &mut Conn, id: SubmissionId) -> Result<Option<Submission>> {
    query(select_submissions!("WHERE s.id = $1")).bind(id).optional(conn).await
}

pub async fn with_request_key(conn: &mut Conn, key: &str) -> Result<Option<SubmissionId>> {
    Ok(query("SELECT id FROM submissions WHERE request_key = $1").bind(key).column(conn).await?.pop())
}

/// One team's uploads or all teams', newest first, starting below `before`.
pub async fn list(
    conn: &mut Conn,
    competition: CompetitionId,
    team: Option<TeamId>,
    before: SubmissionId,
    limit: i64,
) -> Result<Vec<Submission>> {
    let start = |sql| query(sql).bind(competition).bind(before).bind(limit);
    let select = match team {
        Some(team) => start(select_submissions!(
            "WHERE s.team_id = $4 AND t.competition_id = $1 AND s.id < $2 ORDER BY s.id DESC LIMIT $3"
        ))
        .bind(team),
        None => start(select_submissions!(
            "WHERE s.competition_id = $1 AND s.id < $2 ORDER BY s.id DESC LIMIT $3"
        )),
    };
    select.all(conn).await
}

/// Every track that has an upload.
pub async fn tracks(conn: &mut Conn, competition: CompetitionId) -> Result<Vec<String>> {
    query("SELECT DISTINCT track FROM submissions WHERE competition_id = $1")
        .bind(competition)
        .column(conn)
        .await
}
