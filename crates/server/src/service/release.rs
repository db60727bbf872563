//! Releasing a blind phase's scores.
//!
//! Scores on a gold would guide those who can still submit to another blind round on that gold. A release, a
//! later deadline and a save could each bring that about, so each asks [`exposure`] first.

use std::sync::Arc;

use jiff::Timestamp;
use tallyard_competition::rules::visibility::{self, Viewer};
use tallyard_competition::{Bundle, Feedback, Round, exposed_by_release};

use super::publishing::extensions;
use super::visit::{Organizer, RoundView, Visit};
use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::store::competitions;
use crate::store::ids::RoundId;
use crate::store::rounds::{self, RoundRecord};

/// Releases every round of a phase, or just one subtask's. Releasing again changes nothing.
pub async fn release(organizer: Organizer<'_>, phase: &str, subtask: Option<&str>) -> Result<()> {
    let visit = organizer.visit;
    let mut views = visit.rounds_named(phase, subtask)?;
    views.retain(|view| view.record.released_at.is_none());
    ensure_nothing_exposed(organizer, &views).await?;
    let mut tx = visit.app.db.begin().await?;
    if competitions::lock(&mut tx, visit.competition.id).await? != visit.competition.live_revision
        || extensions(&rounds::of_competition(&mut tx, visit.competition.id, None).await?)
            != extensions(&visit.records)
    {
        return Err(overtaken());
    }
    for view in views {
        rounds::mark_released(&mut tx, view.record.id, visit.now).await?;
        organizer.record(&mut tx, &format!("Released the scores of {}", view.name()), "").await?;
    }
    tx.commit().await
}

/// The time until which some team may still submit to a round. `None` if it never closes.
pub fn last_deadline(_: Organizer<'_>, view: &RoundView<'_>) -> Option<Timestamp> {
    visibility::extended(view.round.window, view.record.last_extension.map(Time::timestamp)).closes
}

async fn ensure_nothing_exposed(organizer: Organizer<'_>, released: &[RoundView<'_>]) -> Result<()> {
    let visit = organizer.visit;
    let is_blind =
        |view: &&RoundView<'_>| view.round.feedback != Feedback::Full && !view.disclosure.is_released;
    let shown: Vec<Round> = released.iter().filter(is_blind).map(|view| view.round.clone()).collect();
    let mut hidden = still_blind(&visit.bundle, &visit.records, visit.now);
    hidden.retain(|round| !shown.contains(round));
    let Some([shown, blind]) = exposure(&visit.app, &visit.bundle, shown, hidden).await? else {
        return Ok(());
    };
    let detail = format!(
        "Nothing was released: {shown} has the same gold as the blind round {blind}, whose last deadline has not \
         passed. Release it after that."
    );
    Err(Error::conflict("would_leak", detail))
}

/// For a folder about to be saved. `check` knows only the releases that the definition times.
pub(super) async fn ensure_past_releases_fit(
    app: &App,
    bundle: &Arc<Bundle>,
    records: &[RoundRecord],
) -> Result<()> {
    let (shown, hidden) = (released_by_hand(bundle, records), still_blind(bundle, records, app.now()));
    let Some([shown, blind]) = exposure(app, bundle, shown, hidden).await? else { return Ok(()) };
    let detail = format!(
        "Nothing was saved: the scores of {shown} have been released, and the blind round {blind} would take \
         entries on the same gold. Give it other gold, or full feedback."
    );
    Err(Error::conflict("would_leak", detail))
}

/// The names of a `shown` round and a `hidden` one on the same gold, wherever its files lie.
pub(super) async fn exposure(
    app: &App,
    bundle: &Arc<Bundle>,
    shown: Vec<Round>,
    hidden: Vec<Round>,
) -> Result<Option<[String; 2]>> {
    let bundle = bundle.clone();
    let name = |round: &Round| format!("{}/{}", round.phase, round.subtask);
    app.compute(move || {
        exposed_by_release(&bundle, &shown, &hidden).map(|(shown, blind)| [name(shown), name(blind)])
    })
    .await
}

pub(super) fn released_by_hand(bundle: &Bundle, records: &[RoundRecord]) -> Vec<Round> {
    let released = records.iter().filter(|record| record.released_at.is_some());
    released.filter_map(|record| bundle.definition.round(&record.phase, &record.subtask)).cloned().collect()
}

/// The unreleased blind rounds to which some team can submit, now or later.
fn still_blind(bundle: &Bundle, records: &[RoundRecord], now: Time) -> Vec<Round> {
    let now = now.timestamp();
    let is_still_blind = |round: &&Round| {
        let facts =
            records.iter().find(|record| record.is_of(round)).map(RoundRecord::facts).unwrap_or_default();
        round.feedback != Feedback::Full
            && !visibility::disclose(round, facts, Viewer::Participant, now).is_released
            && visibility::extended(round.window, facts.last_extension)
                .closes
                .is_none_or(|closes| now < closes)
    };
    bundle.definition.rounds().filter(is_still_blind).cloned().collect()
}

/// To tell, under the competition's lock, whether a release has come since the checks.
pub(super) fn releases(records: &[RoundRecord]) -> Vec<RoundId> {
    records.iter().filter(|record| record.released_at.is_some()).map(|record| record.id).collect()
}

pub(super) fn overtaken() -> Error {
    Error::conflict("stale_revision", "The competition has just been changed. Please try again.")
}

/// A timed release waits for the close, so a later close would hide scores again that are out. Only a change of
/// `release` itself may do that.
pub(super) fn ensure_not_undone_by(visit: &Visit, next: &Bundle) -> Result<()> {
    let is_undone = |view: &RoundView<'_>| {
        let matters = view.record.has_entries && view.round.feedback != Feedback::Full;
        next.definition.round(&view.round.phase, &view.round.subtask).is_some_and(|round| {
            let then =
                visibility::disclose(round, view.record.facts(), Viewer::Visitor, visit.now.timestamp());
            matters && view.disclosure.is_released && !then.is_released && round.release == view.round.release
        })
    };
    let Some(view) = visit.rounds().find(is_undone) else { return Ok(()) };
    let detail = format!(
        "The scores of {} have been released, and a later close would hide them again. If you mean that, \
         also move or remove its `release`.",
        view.name()
    );
    Err(Error::conflict("already_released", detail))
}
