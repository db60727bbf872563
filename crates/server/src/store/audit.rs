//! The record of what organizers did, and why.

use super::db::{Tx, query};
use super::ids::{CompetitionId, UserId};
use crate::clock::Time;
use crate::error::Result;

/// `action` is a sentence without its subject: "Released the scores of Evaluation".
pub async fn record(
    tx: &mut Tx,
    competition: CompetitionId,
    actor: UserId,
    action: &str,
    reason: &str,
    now: Time,
) -> Result<()> {
    query("INSERT INTO audit_log (competition_id, actor_id, action, reason, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(competition)
        .bind(actor)
        .bind(action)
        .bind(reason)
        .bind(now)
        .run(tx)
        .await
}
