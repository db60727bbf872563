//! Predictions, read to be set beside the gold. That takes a [`GoldClearance`].

use tallyard_competition::rules::visibility::{GoldPass, Sight};

use super::blobs::BlobKey;
use super::db::{Conn, query};
use super::ids::EntryId;
use super::results::Clearance;
use crate::error::Result;

/// Leave to see where the entries of one round differ from its gold.
#[derive(Clone, Copy, Debug)]
pub struct GoldClearance<'a>(Clearance<'a>);

impl<'a> GoldClearance<'a> {
    /// Errors add up to scores, so they need leave for those too, hidden columns included. The ladder gives
    /// none for single entries.
    pub fn new(scores: Clearance<'a>, _gold: GoldPass) -> Option<Self> {
        (scores.pass.sight() != Sight::Ladder && !scores.pass.conceals()).then_some(Self(scores))
    }

    pub fn scores(self) -> Clearance<'a> {
        self.0
    }
}

#[derive(sqlx::FromRow)]
pub struct StoredPrediction {
    pub blob: BlobKey,
    pub file_name: String,
    pub only_subtask: Option<String>,
}

/// `None` unless the entry is of the clearance's round, and has been scored.
pub async fn prediction(
    conn: &mut Conn,
    GoldClearance(clearance): GoldClearance<'_>,
    entry: EntryId,
) -> Result<Option<StoredPrediction>> {
    query(
        "SELECT s.blob, s.file_name, s.only_subtask
         FROM entries e JOIN submissions s ON s.id = e.submission_id JOIN results r ON r.entry_id = e.id
         WHERE e.id = $3 AND e.round_id = $1 AND r.scoring_key = $2 AND r.scores IS NOT NULL",
    )
    .bind(clearance.scoring.round)
    .bind(clearance.scoring.key)
    .bind(entry)
    .optional(conn)
    .await
}
