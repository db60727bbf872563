//! Entries, one for each subtask of an upload, and the charges that they make.

use super::db::{Conn, Tx, query};
use super::ids::{EntryId, RoundId, SubmissionId, TeamId};
use crate::clock::Time;
use crate::error::Result;

/// A round under one version of its gold and scorer. An entry is queued, scored or failed under each.
#[derive(Clone, Copy, Debug)]
pub struct Scoring<'a> {
    pub round: RoundId,
    pub key: &'a str,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Entry {
    pub id: EntryId,
    pub submission_id: SubmissionId,
    pub round_id: RoundId,
    pub team_id: TeamId,
    pub track: String,
    pub digest: String,
    pub withdrawn_at: Option<Time>,
}

/// An entry as part of one upload, and how far its scoring is.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Part {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub part_of: SubmissionId,
    pub charged: bool,
    pub is_refunded: bool,
    pub is_chosen: bool,
    pub has_result: bool,
    pub failure: Option<String>,
}

/// A charge that counts against a team's quota.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Charge {
    pub entry: EntryId,
    pub submission_id: SubmissionId,
    pub received_at: Time,
    /// A member brought it from another team.
    pub inherited: bool,
}

/// An entry that could not be scored.
#[derive(Clone, Debug, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Failure {
    pub submission_id: SubmissionId,
    pub team: String,
    pub reason: String,
}

/// Adds an entry, and charges it to the team's present members.
pub async fn insert(
    tx: &mut Tx,
    submission: SubmissionId,
    round: RoundId,
    team: TeamId,
    digest: &str,
) -> Result<EntryId> {
    let entry = query(
        "INSERT INTO entries (submission_id, round_id, team_id, digest, received_at, track)
         SELECT $1, $2, $3, $4, received_at, track FROM submissions WHERE id = $1 RETURNING id",
    )
    .bind(submission)
    .bind(round)
    .bind(team)
    .bind(digest)
    .value(tx)
    .await?;
    query("INSERT INTO charges (user_id, entry_id) SELECT user_id, $1 FROM members WHERE team_id = $2 AND left_at IS NULL")
        .bind(entry)
        .bind(team)
        .run(tx)
        .await?;
    Ok(entry)
}

/// The entries that an upload made, each with its subtask, in the order of their rounds.
pub async fn of_submission(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<(Entry, String)>> {
    #[derive(sqlx::FromRow)]
    struct Row {
        #[sqlx(flatten)]
        entry: Entry,
        subtask: String,
    }
    let rows: Vec<Row> = query(
        "SELECT entries.*, subtask FROM entries JOIN rounds ON rounds.id = round_id
         WHERE submission_id = $1 ORDER BY round_id",
    )
    .bind(submission)
    .all(conn)
    .await?;
    Ok(rows.into_iter().map(|row| (row.entry, row.subtask)).collect())
}

pub async fn by_id(conn: &mut Conn, id: EntryId) -> Result<Option<Entry>> {
    query("SELECT * FROM entries WHERE id = $1").bind(id).optional(conn).await
}

/// Which of its team's entries in the round this is, from 1.
pub async fn number_in_round(conn: &mut Conn, entry: &Entry) -> Result<i64> {
    query("SELECT count(*) FROM entries WHERE round_id = $1 AND team_id = $2 AND id <= $3")
        .bind(entry.round_id)
        .bind(entry.team_id)
        .bind(entry.id)
        .value(conn)
        .await
}

/// False if the entry has been refunded before.
pub async fn refund(tx: &mut Tx, entry: EntryId, now: Time) -> Result<bool> {
    query("UPDATE entries SET refunded_at = $2 WHERE id = $1 AND refunded_at IS NULL RETURNING id")
        .bind(entry)
        .bind(now)
        .any(tx)
        .await
}

/// The team's latest entry in a track that has neither failed nor been withdrawn.
pub async fn latest(
    conn: &mut Conn,
    scoring: Scoring<'_>,
    team: TeamId,
    track: &str,
) -> Result<Option<Entry>> {
    query(
        "SELECT e.* FROM entries e LEFT JOIN results r ON r.entry_id = e.id AND r.scoring_key = $2
         WHERE round_id = $1 AND team_id = $3 AND track = $4 AND withdrawn_at IS NULL AND failure IS NULL
         ORDER BY received_at DESC, id DESC LIMIT 1",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(team)
    .bind(track)
    .optional(conn)
    .await
}

/// The union of the team's own charges and its members', less those that failed or were refunded.
pub async fn charges(conn: &mut Conn, scoring: Scoring<'_>, team: TeamId) -> Result<Vec<Charge>> {
    query(
        "SELECT e.id AS entry, submission_id, received_at, e.team_id <> $3 AS inherited
         FROM (SELECT id FROM entries WHERE round_id = $1 AND team_id = $3
               UNION
               SELECT entry_id FROM members JOIN charges USING (user_id) WHERE team_id = $3 AND left_at IS NULL
         ) charged
         CROSS JOIN entries e LEFT JOIN results r ON r.entry_id = e.id AND r.scoring_key = $2
         WHERE e.id = charged.id AND round_id = $1 AND refunded_at IS NULL AND failure IS NULL
         ORDER BY received_at, e.id",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(team)
    .all(conn)
    .await
}

/// The round's parts of the uploads from `first` to `last`, of one team or of all.
pub async fn parts(
    conn: &mut Conn,
    scoring: Scoring<'_>,
    (first, last): (SubmissionId, SubmissionId),
    team: Option<TeamId>,
) -> Result<Vec<Part>> {
    macro_rules! select_parts {
        ($uploads:literal) => {
            // CROSS JOIN keeps SQLite from starting with all of the round's entries.
            concat!(
                "SELECT e.*, p.submission_id AS part_of, charged, refunded_at IS NOT NULL AS is_refunded,
                     chosen_at IS NOT NULL AS is_chosen, r.entry_id IS NOT NULL AS has_result, failure
                 FROM submissions s CROSS JOIN parts p CROSS JOIN entries e
                 LEFT JOIN results r ON r.entry_id = e.id AND r.scoring_key = $2
                 WHERE p.submission_id = s.id AND e.id = p.entry_id AND round_id = $1 AND s.id BETWEEN $3 AND $4",
                $uploads
            )
        };
    }
    let start = |sql| query(sql).bind(scoring.round).bind(scoring.key).bind(first).bind(last);
    match team {
        Some(team) => start(select_parts!(" AND s.team_id = $5")).bind(team).all(conn).await,
        None => start(select_parts!("")).all(conn).await,
    }
}

/// The teams that have a scored entry in the round, and have not withdrawn it.
pub async fn teams_entered(conn: &mut Conn, scoring: Scoring<'_>) -> Result<Vec<TeamId>> {
    query(
        "SELECT team_id FROM round_changes c WHERE round_id = $1 AND EXISTS (
             SELECT 1 FROM entries e CROSS JOIN results r
             WHERE e.round_id = $1 AND e.team_id = c.team_id AND withdrawn_at IS NULL
                 AND r.entry_id = e.id AND scoring_key = $2 AND failure IS NULL)",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .column(conn)
    .await
}

/// For each team from `first` to `last` that has changed since the round's `version`, its first entry that has no result yet.
pub async fn first_unscored_since(
    conn: &mut Conn,
    scoring: Scoring<'_>,
    (first, last): (TeamId, TeamId),
    version: i64,
) -> Result<Vec<(TeamId, EntryId)>> {
    query(
        "SELECT e.team_id, min(e.id) FROM round_changes c CROSS JOIN entries e
         WHERE c.round_id = $1 AND c.team_id BETWEEN $4 AND $5 AND c.version > $3
             AND e.round_id = $1 AND e.team_id = c.team_id
             AND NOT EXISTS (SELECT 1 FROM results WHERE entry_id = e.id AND scoring_key = $2)
         GROUP BY e.team_id",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(version)
    .bind(first)
    .bind(last)
    .all(conn)
    .await
}

pub async fn count_unscored_and_failed(conn: &mut Conn, scoring: Scoring<'_>) -> Result<(i64, i64)> {
    query(
        "SELECT count(*) - count(entry_id),
             (SELECT count(*) FROM results f CROSS JOIN entries e
              WHERE f.scoring_key = $2 AND f.failure IS NOT NULL AND e.id = f.entry_id AND e.round_id = $1)
         FROM entries LEFT JOIN results ON entry_id = id AND scoring_key = $2 WHERE round_id = $1",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .one(conn)
    .await
}

pub async fn failures(conn: &mut Conn, scoring: Scoring<'_>, limit: i64) -> Result<Vec<Failure>> {
    query(
        "SELECT submission_id, name AS team, failure || coalesce((SELECT ' Cause: ' || cause FROM program_runs run
             WHERE run.entry_id = e.id AND run.scoring_key = $2), '') AS reason
         FROM results CROSS JOIN entries e CROSS JOIN teams
         WHERE scoring_key = $2 AND failure IS NOT NULL AND e.id = entry_id AND round_id = $1 AND teams.id = team_id
         ORDER BY entry_id LIMIT $3",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(limit)
    .all(conn)
    .await
}

/// Makes this the team's one chosen entry in its round and track.
pub async fn choose(tx: &mut Tx, entry: &Entry, now: Time) -> Result<()> {
    query(
        "UPDATE entries SET chosen_at = CASE WHEN id = $3 THEN $4 END
         WHERE round_id = $1 AND team_id = $2 AND track = $5",
    )
    .bind(entry.round_id)
    .bind(entry.team_id)
    .bind(entry.id)
    .bind(now)
    .bind(&entry.track)
    .run(tx)
    .await
}

/// Marks or unmarks one entry, and leaves the team's other choices.
pub async fn set_chosen(tx: &mut Tx, entry: EntryId, at: Option<Time>) -> Result<()> {
    query("UPDATE entries SET chosen_at = $2 WHERE id = $1").bind(entry).bind(at).run(tx).await
}

pub async fn withdraw(tx: &mut Tx, entry: EntryId, now: Time) -> Result<()> {
    query("UPDATE entries SET withdrawn_at = coalesce(withdrawn_at, $2), chosen_at = NULL WHERE id = $1")
        .bind(entry)
        .bind(now)
        .run(tx)
        .await
}
