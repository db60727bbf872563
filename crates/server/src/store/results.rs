//! Scores. Every function that reads one takes a [`Clearance`], which only the visibility rule can grant.
//! Hidden columns are taken out here too.

use tallyard_competition::Subtask;
use tallyard_competition::rules::visibility::{Pass, Sight};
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
    pub subtask: &'a Subtask,
}

impl Clearance<'_> {
    /// Takes out what hidden columns keep from the viewer.
    pub fn conceal(self, entry: &mut Candidate) {
        self.conceal_scores(&mut entry.scores.0);
        entry.public_scores.iter_mut().for_each(|scores| self.conceal_scores(&mut scores.0));
    }

    fn conceal_scores(self, scores: &mut Scores) {
        if self.pass.conceals() {
            *scores = scores.iter().filter(|(measure, _)| self.subtask.shows(measure)).collect();
        }
    }

    fn conceal_each(self, mut found: Vec<(EntryId, JsonText<Scores>)>) -> Vec<(EntryId, JsonText<Scores>)> {
        found.iter_mut().for_each(|(_, scores)| self.conceal_scores(&mut scores.0));
        found
    }

    /// Whether the official scores are read, or those on the public part.
    fn is_official(self) -> bool {
        self.pass.sight() == Sight::Official
    }

    /// Under the ladder, whether an entry is shown depends on its team's others, so none is read alone.
    fn covers_single_entries(self) -> bool {
        self.pass.sight() != Sight::Ladder
    }
}

pub enum Outcome {
    Scored {
        signature: String,
        report: Box<Report>,
        public_report: Option<Box<Report>>,
        statistics: Vec<u8>,
    },
    /// The reason is shown to the team, so it must not depend on the gold's labels.
    Failed(String),
}

/// A scored entry that may stand for its team on a leaderboard.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Candidate {
    pub id: EntryId,
    pub submission_id: SubmissionId,
    pub team_id: TeamId,
    pub team: String,
    pub is_baseline: bool,
    pub received_at: Time,
    pub chosen_at: Option<Time>,
    pub is_withdrawn: bool,
    /// Those that the clearance is for.
    pub scores: JsonText<Scores>,
    /// Beside official scores on a private part.
    pub public_scores: Option<JsonText<Scores>>,
    pub answers: JsonText<Answers>,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Details {
    pub signature: String,
    pub report: JsonText<Report>,
}

/// An entry that never had a score gave its quota back. If its team has entered again since, scoring it now could
/// put the team over its quota, so it stays failed under this key too.
pub async fn keep_replaced_failures(tx: &mut Tx, scoring: Scoring<'_>, now: Time) -> Result<()> {
    query(
        "INSERT INTO results (entry_id, scoring_key, failure, scored_at)
         SELECT e.id, $2, max(failure), $3 FROM entries e JOIN results ON entry_id = e.id
         WHERE e.round_id = $1
             AND EXISTS (SELECT 1 FROM entries later WHERE later.round_id = $1 AND later.team_id = e.team_id AND later.id > e.id)
         GROUP BY e.id HAVING count(scores) = 0
         ON CONFLICT DO NOTHING",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(now)
    .run(tx)
    .await
}

/// Stores an outcome, unless the entry already has one under this key.
pub async fn insert(tx: &mut Tx, entry: EntryId, key: &str, outcome: &Outcome, now: Time) -> Result<()> {
    let (scores, public_scores, failure) = match outcome {
        Outcome::Scored { report, public_report, .. } => {
            (Some(&report.scores), public_report.as_ref().map(|report| &report.scores), None)
        }
        Outcome::Failed(reason) => (None, None, Some(reason.replace('\0', ""))),
    };
    let is_new = query(
        "INSERT INTO results (entry_id, scoring_key, scores, public_scores, failure, scored_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING entry_id",
    )
    .bind(entry)
    .bind(key)
    .bind(scores.map(JsonText))
    .bind(public_scores.map(JsonText))
    .bind(failure)
    .bind(now)
    .any(tx)
    .await?;
    let (true, Outcome::Scored { signature, report, public_report, statistics }) = (is_new, outcome) else {
        return Ok(());
    };
    query(
        "INSERT INTO result_details (entry_id, scoring_key, signature, report, public_report, statistics)
         VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(entry)
    .bind(key)
    .bind(signature)
    .bind(JsonText(report))
    .bind(public_report.as_ref().map(JsonText))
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

/// Whether any entry of the upload has failed.
pub async fn any_failed(conn: &mut Conn, submission: SubmissionId) -> Result<bool> {
    query("SELECT 1 FROM entries JOIN results ON entry_id = id WHERE submission_id = $1 AND failure IS NOT NULL LIMIT 1")
        .bind(submission)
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
    if !clearance.covers_single_entries() {
        return Ok(Vec::new());
    }
    macro_rules! select_scores {
        ($uploads:literal) => {
            concat!(
                "SELECT e.id, CASE WHEN $5 THEN scores ELSE public_scores END
                 FROM submissions s CROSS JOIN parts p CROSS JOIN entries e CROSS JOIN results r
                 WHERE s.id BETWEEN $3 AND $4 AND p.submission_id = s.id AND e.id = p.entry_id
                     AND round_id = $1 AND r.entry_id = e.id AND scoring_key = $2 AND scores IS NOT NULL",
                $uploads
            )
        };
    }
    let Scoring { round, key } = clearance.scoring;
    let start = |sql| query(sql).bind(round).bind(key).bind(first).bind(last).bind(clearance.is_official());
    let select = match team {
        Some(team) => start(select_scores!(" AND s.team_id = $6")).bind(team),
        None => start(select_scores!("")),
    };
    Ok(clearance.conceal_each(select.all(conn).await?))
}

pub async fn details(conn: &mut Conn, clearance: Clearance<'_>, entry: EntryId) -> Result<Option<Details>> {
    if !clearance.covers_single_entries() {
        return Ok(None);
    }
    let mut details: Option<Details> = query(
        "SELECT signature, CASE WHEN $4 THEN report ELSE public_report END AS report
         FROM result_details JOIN entries ON id = entry_id
         WHERE entry_id = $3 AND round_id = $1 AND scoring_key = $2",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(entry)
    .bind(clearance.is_official())
    .optional(conn)
    .await?;
    if let Some(Details { report, .. }) = details.as_mut().filter(|_| clearance.pass.conceals()) {
        // Tables and counts add up to scores.
        report.0 = Report { scores: std::mem::take(&mut report.0.scores), ..Report::default() };
        clearance.conceal_scores(&mut report.0.scores);
    }
    Ok(details)
}

/// They cover every unit, so the caller must keep to the part of the gold that the clearance is for, and to
/// a measure that is not hidden.
pub async fn statistics_to_resample(
    conn: &mut Conn,
    clearance: Clearance<'_>,
    entry: EntryId,
) -> Result<Option<Vec<u8>>> {
    if !clearance.covers_single_entries() {
        return Ok(None);
    }
    let select = query(
        "SELECT statistics FROM result_details JOIN entries ON id = entry_id
         WHERE entry_id = $3 AND round_id = $1 AND scoring_key = $2",
    );
    Ok(select.bind(clearance.scoring.round).bind(clearance.scoring.key).bind(entry).column(conn).await?.pop())
}

/// A team's scored entries, newest first.
pub async fn latest_of_team(
    conn: &mut Conn,
    clearance: Clearance<'_>,
    team: TeamId,
    limit: i64,
) -> Result<Vec<(EntryId, JsonText<Scores>)>> {
    if !clearance.covers_single_entries() {
        return Ok(Vec::new());
    }
    query(
        "SELECT id, CASE WHEN $4 THEN scores ELSE public_scores END FROM entries JOIN results ON entry_id = id
         WHERE round_id = $1 AND team_id = $3 AND scoring_key = $2 AND scores IS NOT NULL
         ORDER BY id DESC LIMIT $5",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(team)
    .bind(clearance.is_official())
    .bind(limit)
    .all(conn)
    .await
    .map(|found| clearance.conceal_each(found))
}

/// The candidates of each team from `first` to `last` that has changed since the round's `version`, withdrawn ones too.
///
/// Ranks may depend on hidden columns, so these are still in. The standings [`conceal`](Clearance::conceal)
/// every candidate that they give out.
pub async fn candidates_since(
    conn: &mut Conn,
    clearance: Clearance<'_>,
    track: &str,
    (first, last): (TeamId, TeamId),
    version: i64,
) -> Result<Vec<Candidate>> {
    // If PostgreSQL could see the bounds, it would plan each call anew, which takes six times as long as running it.
    query(
        "SELECT e.id, e.team_id, t.name AS team, t.status = 'baseline' AS is_baseline, e.received_at, chosen_at,
             e.submission_id, withdrawn_at IS NOT NULL AS is_withdrawn, answers,
             CASE WHEN $4 THEN scores ELSE public_scores END AS scores, CASE WHEN $4 THEN public_scores END AS public_scores
         FROM round_changes c CROSS JOIN teams t CROSS JOIN entries e CROSS JOIN results r CROSS JOIN submissions s
         WHERE c.round_id = $1 AND c.team_id BETWEEN (SELECT $6) AND (SELECT $7) AND c.version > (SELECT $3)
             AND t.id = c.team_id AND t.status IN ('active', 'baseline')
             AND e.round_id = $1 AND e.team_id = t.id AND e.track = $5
             AND r.entry_id = e.id AND scoring_key = $2 AND scores IS NOT NULL AND s.id = e.submission_id",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(version)
    .bind(clearance.is_official())
    .bind(track)
    .bind(first)
    .bind(last)
    .all(conn)
    .await
}
