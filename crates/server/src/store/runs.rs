//! What scoring programs printed and wrote. It can hold gold, so it is read only with a [`RunPass`].

use tallyard_competition::rules::visibility::RunPass;

use super::blobs::BlobKey;
use super::db::{Conn, Tx, query};
use super::entries::Scoring;
use super::ids::EntryId;
use crate::error::Result;

pub struct NewRun {
    pub cause: Option<String>,
    pub milliseconds: i64,
    pub stdout: String,
    pub stderr: String,
    pub details_blob: Option<BlobKey>,
    pub output_blob: Option<BlobKey>,
    /// Whether any of the output is of the kind that a team may be given.
    pub has_team_output: bool,
}

/// The parts of a run that a pass covers.
#[derive(sqlx::FromRow)]
pub struct Visible {
    pub cause: Option<String>,
    pub milliseconds: Option<i64>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    pub details_blob: Option<BlobKey>,
    pub output_blob: Option<BlobKey>,
}

/// Stores a run, unless the entry already has one under this key.
pub async fn insert(tx: &mut Tx, entry: EntryId, key: &str, run: &NewRun) -> Result<()> {
    query(
        "INSERT INTO program_runs
             (entry_id, scoring_key, cause, milliseconds, stdout, stderr, details_blob, output_blob, has_team_output)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING",
    )
    .bind(entry)
    .bind(key)
    .bind(run.cause.as_ref().map(|cause| cause.replace('\0', "")))
    .bind(run.milliseconds)
    .bind(run.stdout.replace('\0', ""))
    .bind(run.stderr.replace('\0', ""))
    .bind(&run.details_blob)
    .bind(&run.output_blob)
    .bind(run.has_team_output)
    .run(tx)
    .await
}

pub async fn visible(
    conn: &mut Conn,
    scoring: Scoring<'_>,
    pass: RunPass,
    entry: EntryId,
) -> Result<Option<Visible>> {
    query(
        "SELECT CASE WHEN $4 THEN cause END AS cause, CASE WHEN $5 THEN milliseconds END AS milliseconds,
             CASE WHEN $5 THEN stdout END AS stdout, CASE WHEN $5 THEN stderr END AS stderr,
             CASE WHEN $6 THEN details_blob END AS details_blob,
             CASE WHEN $4 OR ($7 AND has_team_output) THEN output_blob END AS output_blob
         FROM program_runs JOIN entries ON id = entry_id
         WHERE entry_id = $3 AND round_id = $1 AND scoring_key = $2",
    )
    .bind(scoring.round)
    .bind(scoring.key)
    .bind(entry)
    .bind(pass.is_whole())
    .bind(pass.shown().logs)
    .bind(pass.shown().details)
    .bind(pass.shown().output)
    .optional(conn)
    .await
}
