//! Releasing a blind phase's scores.

use super::visit::Organizer;
use crate::error::Result;
use crate::store::rounds;

/// Releases every round of a phase, or just one subtask's. Releasing again changes nothing.
pub async fn release(organizer: Organizer<'_>, phase: &str, subtask: Option<&str>) -> Result<()> {
    let visit = organizer.visit;
    let mut views = match subtask {
        Some(subtask) => vec![visit.round(phase, subtask)?],
        None => visit.rounds_of(phase)?,
    };
    views.retain(|view| view.record.released_at.is_none());
    views.sort_by_key(|view| view.record.id);
    let mut tx = visit.app.db.begin().await?;
    for view in views {
        rounds::mark_released(&mut tx, view.record.id, visit.now).await?;
        organizer.record(&mut tx, &format!("Released the scores of {phase}/{}", view.subtask.id), "").await?;
    }
    tx.commit().await
}
