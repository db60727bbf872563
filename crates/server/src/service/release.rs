//! Releasing a blind phase's scores.

use jiff::Timestamp;
use tallyard_competition::rules::visibility;

use super::visit::{Organizer, RoundView};
use crate::clock::Time;
use crate::error::Result;
use crate::store::rounds;

/// Releases every round of a phase, or just one subtask's. Releasing again changes nothing.
pub async fn release(organizer: Organizer<'_>, phase: &str, subtask: Option<&str>) -> Result<()> {
    let visit = organizer.visit;
    let mut views = visit.rounds_named(phase, subtask)?;
    views.retain(|view| view.record.released_at.is_none());
    let mut tx = visit.app.db.begin().await?;
    for view in views {
        rounds::mark_released(&mut tx, view.record.id, visit.now).await?;
        organizer.record(&mut tx, &format!("Released the scores of {phase}/{}", view.subtask.id), "").await?;
    }
    tx.commit().await
}

/// The time until which some team may still submit to a round. `None` if it never closes.
pub fn last_deadline(_: Organizer<'_>, view: &RoundView<'_>) -> Option<Timestamp> {
    visibility::extended(view.round.window, view.record.last_extension.map(Time::timestamp)).closes
}
