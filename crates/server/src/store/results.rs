//! Scores. Every function that reads one takes a [`Clearance`], which only the visibility rule can grant.

use tallyard_competition::rules::visibility::Pass;
use tallyard_scorer::{Report, Scores};

use super::db::{Conn, Tx, query};
use super::entries::Scoring;
use super::ids::{EntryId, SubmissionId, TeamId};
use super::json::JsonText;
use super::submissions::Answers;
use crate::clock::Time;
use crate::error::Result;

/// Leave to read the scores of one round.
#[derive(Clone, Copy, Debug)]
pub struct Clearance<'a> {
    pub scoring: Scoring<'a>,
    pub pass: Pass,
}

pub enum Outcome {
    Scored {
        signature: String,
        report: Report,
        statistics: Vec<u8>,
    },
    /// The reason is shown to the team, so it must not depend on the gold's labels.
    Failed(String),
}

/// A scored entry that may stand for its team on a leaderboard.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Candidate {
    pub id: EntryId,
    pub team_id: TeamId,
    pub team: String,
    pub is_baseline: bool,
    pub received_at: Time,
    pub chosen_at: Option<Time>,
    pub scores: JsonText<Scores>,
    pub answers: JsonText<Answers>,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Details {
    pub signature: String,
    pub report: JsonText<Report>,
}

/// Stores an outcome, unless the entry already has one under this key.
pub async fn insert(tx: &mut Tx, entry: EntryId, key: &str, outcome: &Outcome, now: Time) -> Result<()> {
    let (scores, failure) = match outcome {
        Outcome::Scored { report, .. } => (Some(JsonText(&report.scores)), None),
        Outcome::Failed(reason) => (None, Some(reason.replace('\0', ""))),
    };
    let is_new = query(
        "INSERT INTO results (entry_id, scoring_key, scores, failure, scored_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING RETURNING entry_id",
    )
    .bind(entry)
    .bind(key)
    .bind(scores)
    .bind(failure)
    .bind(now)
    .any(tx)
    .await?;
    let (true, Outcome::Scored { signature, report, statistics }) = (is_new, outcome) else { return Ok(()) };
    query("INSERT INTO result_details (entry_id, scoring_key, signature, report, statistics) VALUES ($1, $2, $3, $4, $5)")
        .bind(entry)
        .bind(key)
        .bind(signature)
        .bind(JsonText(report))
        .bind(statistics)
        .run(tx)
        .await
}

pub async fn exists(conn: &mut Conn, entry: EntryId, key: &str) -> Result<bool> {
    query("SELECT 1 FROM results WHERE entry_id = $1 AND scoring_key = $2")
        .bind(entry)
        .bind(key)
        .any(conn)
        .await
}

pub async fn is_failed(conn: &mut Conn, entry: EntryId, key: &str) -> Result<bool> {
    query("SELECT 1 FROM results WHERE entry_id = $1 AND scoring_key = $2 AND failure IS NOT NULL")
        .bind(entry)
        .bind(key)
        .any(conn)
        .await
}

/// The round's scores in the uploads from `first` to `last`, of one team or of all.
pub async fn of_submissions(
    conn: &mut Conn,
    clearance: Clearance<'_>,
    (first, last): (SubmissionId, SubmissionId),
    team: Option<TeamId>,
) -> Result<Vec<(EntryId, JsonText<Scores>)>> {
    let start =
        |sql| query(sql).bind(clearance.scoring.round).bind(clearance.scoring.key).bind(first).bind(last);
    let select = match team {
        Some(team) => start(
            "SELECT e.id, scores FROM submissions s CROSS JOIN parts p CROSS JOIN entries e CROSS JOIN results r
             WHERE s.team_id = $5 AND s.id BETWEEN $3 AND $4 AND p.submission_id = s.id AND e.id = p.entry_id
                 AND round_id = $1 AND r.entry_id = e.id AND scoring_key = $2 AND scores IS NOT NULL",
        )
        .bind(team),
        None => start(
            "SELECT e.id, scores FROM parts p CROSS JOIN entries e CROSS JOIN results r
             WHERE p.submission_id BETWEEN $3 AND $4 AND e.id = p.entry_id
                 AND round_id = $1 AND r.entry_id = e.id AND scoring_key = $2 AND scores IS NOT NULL",
        ),
    };
    select.all(conn).await
}

pub async fn details(conn: &mut Conn, clearance: Clearance<'_>, entry: EntryId) -> Result<Option<Details>> {
    query(
        "SELECT signature, report FROM result_details JOIN entries ON id = entry_id
         WHERE entry_id = $3 AND round_id = $1 AND scoring_key = $2",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(entry)
    .optional(conn)
    .await
}

/// The candidates of every team that has changed since the round's `version`.
pub async fn candidates_since(
    conn: &mut Conn,
    clearance: Clearance<'_>,
    version: i64,
) -> Result<Vec<Candidate>> {
    query(
        "SELECT e.id, e.team_id, t.name AS team, t.status = 'baseline' AS is_baseline, e.received_at, chosen_at,
             scores, answers
         FROM round_changes c CROSS JOIN teams t CROSS JOIN entries e CROSS JOIN results r CROSS JOIN submissions s
         WHERE c.round_id = $1 AND c.version > $3 AND t.id = c.team_id AND t.status IN ('active', 'baseline')
             AND e.round_id = $1 AND e.team_id = t.id AND withdrawn_at IS NULL
             AND r.entry_id = e.id AND scoring_key = $2 AND scores IS NOT NULL AND s.id = e.submission_id",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(version)
    .all(conn)
    .await
}
