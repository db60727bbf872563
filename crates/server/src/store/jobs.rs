//! The queue. A job scores one upload under one revision: by all its built-in scorers, or by one program. A claim
//! is a lease: it moves the job's `available_at` forward, and the attempt number fences off a worker that has
//! lost it.

use tallyard_competition::Subtask;

use super::db::{Conn, Tx, query};
use super::entries::Scoring;
use super::ids::{CompetitionId, JobId, SubmissionId, TeamId};
use crate::clock::Time;
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Job {
    pub id: JobId,
    pub competition_id: CompetitionId,
    pub submission_id: SubmissionId,
    pub revision: i64,
    pub is_rescore: bool,
    pub attempts: i64,
    /// See [`Lane`].
    pub subtask: String,
}

/// Which of an upload's jobs scores a subtask. Both fields are empty for the built-in scorers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane<'a> {
    pub subtask: &'a str,
    runtime: &'a str,
}

impl<'a> Lane<'a> {
    pub fn of(subtask: &'a Subtask) -> Self {
        let of_program =
            subtask.scorer.program().map(|it| Self { subtask: &subtask.id, runtime: &it.runtime });
        of_program.unwrap_or_default()
    }
}

/// Names as one text, since SQLite has no arrays. No name that a worker offers has a `|`.
fn listed(runtimes: &[String]) -> String {
    format!("|{}|", runtimes.join("|"))
}

/// A program's job takes the turn after the present one, or after its team's last. So a team with many jobs
/// holds up another by one or two, and no job waits for ever.
pub async fn enqueue(
    tx: &mut Tx,
    competition: CompetitionId,
    submission: SubmissionId,
    revision: i64,
    lane: Lane<'_>,
    now: Time,
) -> Result<()> {
    let mut turn = 0;
    if lane != Lane::default() {
        let (present, own_last): (Option<i64>, Option<i64>) = query(
            "SELECT min(turn), max(turn) FILTER (WHERE team_id = (SELECT team_id FROM submissions WHERE id = $1))
             FROM jobs JOIN submissions s ON s.id = submission_id WHERE is_rescore = FALSE AND runtime = $2",
        )
        .bind(submission)
        .bind(lane.runtime)
        .one(tx)
        .await?;
        let elsewhere = query("SELECT min(turn) FROM jobs WHERE is_rescore = FALSE AND turn > 0");
        turn = match own_last.or(present) {
            Some(turn) => turn,
            None => elsewhere.value::<Option<i64>>(tx).await?.unwrap_or(0),
        } + 1;
    }
    query(
        "INSERT INTO jobs
             (competition_id, submission_id, revision, is_rescore, available_at, created_at, subtask, runtime, turn)
         VALUES ($1, $2, $3, FALSE, $4, $4, $5, $6, $7)",
    )
    .bind(competition)
    .bind(submission)
    .bind(revision)
    .bind(now)
    .bind(lane.subtask)
    .bind(lane.runtime)
    .bind(turn)
    .run(tx)
    .await
}

/// Queues every entry of a round that has no result under the key. These jobs yield to new uploads.
pub async fn enqueue_unscored(
    tx: &mut Tx,
    competition: CompetitionId,
    revision: i64,
    scoring: Scoring<'_>,
    lane: Lane<'_>,
    now: Time,
) -> Result<()> {
    query(
        "INSERT INTO jobs (competition_id, submission_id, revision, is_rescore, available_at, created_at, subtask, runtime)
         SELECT $1, submission_id, $2, TRUE, $5, $5, $6, $7 FROM entries
         WHERE round_id = $3 AND NOT EXISTS (SELECT 1 FROM results WHERE entry_id = entries.id AND scoring_key = $4)
         ORDER BY id DESC
         ON CONFLICT DO NOTHING",
    )
    .bind(competition)
    .bind(revision)
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(now)
    .bind(lane.subtask)
    .bind(lane.runtime)
    .run(tx)
    .await
}

/// Asked first, so that an idle worker never takes SQLite's write lock.
pub async fn any_due(conn: &mut Conn, runtimes: &[String], now: Time) -> Result<bool> {
    query("SELECT 1 FROM jobs WHERE available_at <= $1 AND replace($2, '|' || runtime || '|', '') <> $2 LIMIT 1")
        .bind(now)
        .bind(listed(runtimes))
        .any(conn)
        .await
}

/// The next job for one of these runtimes or, with none, for the built-in scorers.
pub async fn claim(tx: &mut Tx, runtimes: &[String], now: Time, lease_ends: Time) -> Result<Option<Job>> {
    query(
        "UPDATE jobs SET attempts = attempts + 1, available_at = $2
         WHERE id = (SELECT id FROM jobs WHERE available_at <= $1 AND replace($3, '|' || runtime || '|', '') <> $3
             ORDER BY is_rescore, turn, id LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING *",
    )
    .bind(now)
    .bind(lease_ends)
    .bind(listed(runtimes))
    .optional(tx)
    .await
}

/// Renews a lease, or sets the time of a retry.
pub async fn hold_until(tx: &mut Tx, job: &Job, until: Time) -> Result<()> {
    query("UPDATE jobs SET available_at = $3 WHERE id = $1 AND attempts = $2")
        .bind(job.id)
        .bind(job.attempts)
        .bind(until)
        .run(tx)
        .await
}

/// Sets the time of a retry, as if this attempt had not been made.
pub async fn put_back(tx: &mut Tx, job: &Job, until: Time) -> Result<()> {
    query("UPDATE jobs SET available_at = $3, attempts = attempts - 1 WHERE id = $1 AND attempts = $2")
        .bind(job.id)
        .bind(job.attempts)
        .bind(until)
        .run(tx)
        .await
}

/// False if another worker has taken the job over.
pub async fn finish(tx: &mut Tx, job: &Job) -> Result<bool> {
    query("DELETE FROM jobs WHERE id = $1 AND attempts = $2 RETURNING id")
        .bind(job.id)
        .bind(job.attempts)
        .any(tx)
        .await
}

/// How many uploads wait to be re-scored under a revision.
pub async fn rescores_left(conn: &mut Conn, competition: CompetitionId, revision: i64) -> Result<i64> {
    query("SELECT count(DISTINCT submission_id) FROM jobs WHERE is_rescore = TRUE AND competition_id = $1 AND revision = $2")
        .bind(competition)
        .bind(revision)
        .value(conn)
        .await
}

/// Whether an entry of this upload, even one that rides along from an earlier upload, waits for a job.
/// Jobs for a revision that is only being previewed do not count.
pub async fn is_pending(conn: &mut Conn, submission: SubmissionId, live_revision: i64) -> Result<bool> {
    query(
        "SELECT 1 FROM parts JOIN entries ON entries.id = entry_id JOIN jobs ON jobs.submission_id = entries.submission_id
         WHERE parts.submission_id = $1 AND (NOT is_rescore OR revision = $2) LIMIT 1",
    )
    .bind(submission)
    .bind(live_revision)
    .any(conn)
    .await
}

/// How many of a team's new uploads wait for a program.
pub async fn programs_waiting(conn: &mut Conn, team: TeamId) -> Result<i64> {
    query(
        "SELECT count(DISTINCT submission_id) FROM jobs JOIN submissions s ON s.id = submission_id
         WHERE is_rescore = FALSE AND runtime <> '' AND team_id = $1",
    )
    .bind(team)
    .value(conn)
    .await
}

/// Where an upload is in its queue. Programs have a queue of their own.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Place {
    pub submission_id: SubmissionId,
    /// From 1.
    pub position: i64,
    /// Whether a worker has a program's job of this upload in hand.
    pub is_running: bool,
}

/// The places of the queued uploads from `oldest` to `newest`, of one team or of all.
pub async fn places(
    conn: &mut Conn,
    competition: CompetitionId,
    (oldest, newest): (SubmissionId, SubmissionId),
    team: Option<TeamId>,
    now: Time,
) -> Result<Vec<Place>> {
    query(
        "SELECT own.submission_id,
             min((SELECT count(*) FROM jobs ahead WHERE (ahead.runtime = '') = (own.runtime = '')
                 AND (ahead.is_rescore, ahead.turn, ahead.id) <= (own.is_rescore, own.turn, own.id))) AS position,
             count(*) FILTER (WHERE own.runtime <> '' AND own.attempts > 0 AND own.available_at > $5) > 0 AS is_running
         FROM jobs own JOIN submissions s ON s.id = own.submission_id
         WHERE own.competition_id = $1 AND own.submission_id BETWEEN $2 AND $3 AND s.team_id = coalesce($4, s.team_id)
         GROUP BY own.submission_id",
    )
    .bind(competition)
    .bind(oldest)
    .bind(newest)
    .bind(team)
    .bind(now)
    .all(conn)
    .await
}

/// The jobs that are not finished.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Backlog {
    /// New uploads that wait, or are being scored.
    pub uploads: i64,
    /// Earlier uploads that wait for a re-score.
    pub rescores: i64,
    /// When the oldest job was queued.
    pub oldest: Option<Time>,
}

/// Of one competition, or of all.
pub async fn backlog(conn: &mut Conn, competition: Option<CompetitionId>) -> Result<Backlog> {
    query(
        "SELECT count(DISTINCT submission_id) FILTER (WHERE NOT is_rescore) AS uploads,
             count(DISTINCT submission_id) FILTER (WHERE is_rescore) AS rescores, min(created_at) AS oldest
         FROM jobs WHERE competition_id = coalesce($1, competition_id)",
    )
    .bind(competition)
    .one(conn)
    .await
}
