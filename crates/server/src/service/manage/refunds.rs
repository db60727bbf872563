//! Giving a submission back.

use super::required_reason;
use crate::error::{Error, Result};
use crate::service::visit::Organizer;
use crate::store::ids::EntryId;
use crate::store::teams::{self, TeamStatus};
use crate::store::{entries, results};

/// The entry stops counting against any quota. It keeps its score, and its place on the leaderboard.
pub async fn refund(organizer: Organizer<'_>, id: EntryId, reason: &str) -> Result<()> {
    let (visit, reason) = (organizer.visit, required_reason(reason)?);
    let missing = || Error::not_found(format!("entry {id} in this competition"));
    let mut tx = visit.app.db.begin().await?;
    let entry = entries::by_id(&mut tx, id).await?.ok_or_else(missing)?;
    let view = visit.rounds().find(|view| view.record.id == entry.round_id).ok_or_else(missing)?;
    let owner = teams::lock_owner(&mut tx, entry.submission_id).await?;
    let team = teams::by_id(&mut tx, visit.competition.id, owner).await?.ok_or_else(missing)?;
    if team.status == TeamStatus::Baseline
        || results::is_failed(&mut tx, id, view.scoring.key).await?
        || !entries::refund(&mut tx, id, visit.now).await?
    {
        return Err(Error::conflict(
            "not_charged",
            "This entry counts against no quota, so there is nothing to refund.",
        ));
    }
    let action =
        format!("Refunded submission {} of \"{}\" in {}", entry.submission_id, team.name, view.name());
    organizer.record(&mut tx, &action, &reason).await?;
    tx.commit().await
}
