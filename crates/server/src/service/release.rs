//! Releasing a blind phase's scores.

use jiff::Timestamp;
use tallyard_competition::rules::visibility;
use tallyard_competition::{Feedback, Round, exposed_by_release};

use super::visit::{Organizer, RoundView};
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::store::rounds;

/// Releases every round of a phase, or just one subtask's. Releasing again changes nothing.
pub async fn release(organizer: Organizer<'_>, phase: &str, subtask: Option<&str>) -> Result<()> {
    let visit = organizer.visit;
    let mut views = visit.rounds_named(phase, subtask)?;
    views.retain(|view| view.record.released_at.is_none());
    ensure_nothing_exposed(organizer, &views).await?;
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

/// Scores on a gold would guide those who can still submit to another blind round on that gold.
async fn ensure_nothing_exposed(organizer: Organizer<'_>, released: &[RoundView<'_>]) -> Result<()> {
    let visit = organizer.visit;
    let is_blind =
        |view: &RoundView<'_>| view.round.feedback != Feedback::Full && !view.disclosure.is_released;
    let is_open_to_anyone = |view: &RoundView<'_>| {
        last_deadline(organizer, view).is_none_or(|closes| visit.now.timestamp() < closes)
    };
    let shown: Vec<Round> =
        released.iter().copied().filter(is_blind).map(|view| view.round.clone()).collect();
    let others = visit.rounds().filter(|view| !shown.contains(view.round));
    let hidden: Vec<Round> =
        others.filter(is_blind).filter(is_open_to_anyone).map(|view| view.round.clone()).collect();
    let bundle = visit.bundle.clone();
    let search = move || match exposed_by_release(&bundle, &shown, &hidden) {
        None => Ok(()),
        Some((shown, blind)) => Err(Error::conflict(
            "would_leak",
            format!(
                "Nothing was released: {}/{} has the same gold as the blind round {}/{}, whose last deadline has \
                 not passed. Release it after that.",
                shown.phase, shown.subtask, blind.phase, blind.subtask
            ),
        )),
    };
    visit.app.compute(search).await?
}
