//! Official results, which stay as they are once they are released and a later phase follows them.

use tallyard_competition::rules::overall::Overall;
use tallyard_competition::{Bundle, Definition, Feedback, Round};

use super::visit::{RoundView, Visit};
use crate::error::{Error, Result};
use crate::store::ids::RoundId;

fn frozen(visit: &Visit) -> impl Iterator<Item = RoundView<'_>> {
    visit.rounds().filter(|view| {
        let is_final = view.disclosure.is_released || view.round.feedback == Feedback::Full;
        is_final
            && visit
                .definition()
                .follower(view.round)
                .is_some_and(|later| later.window.opens <= visit.now.timestamp())
    })
}

fn refuse(changed: Option<RoundView<'_>>) -> Result<()> {
    let Some(view) = changed else { return Ok(()) };
    let detail = format!(
        "This would change the official results of {}, which are frozen. To change them, first remove `follows` \
         from the later phase.",
        view.name()
    );
    Err(Error::conflict("results_frozen", detail))
}

/// For an act that changes the leaderboards of these rounds.
pub(super) fn ensure_none_among(visit: &Visit, rounds: &[RoundId]) -> Result<()> {
    refuse(frozen(visit).find(|view| rounds.contains(&view.record.id)))
}

/// For a revision that is about to go live.
pub(super) fn ensure_kept_by(visit: &Visit, next: &Bundle) -> Result<()> {
    refuse(frozen(visit).find(|view| {
        next.definition.round(&view.round.phase, &view.round.subtask).is_some_and(|round| {
            next.scoring_key(round) != view.scoring.key
                || round.counts != view.round.counts
                || next.measures(round)[0].name != view.measures()[0].name
                || !next.subtask(round).ranks_like(view.subtask)
                || ranking_terms(&next.definition, round) != ranking_terms(visit.definition(), view.round)
        })
    }))
}

/// What ranks depend on outside the round itself: the mandatory rounds, and the rule of the overall board.
fn ranking_terms<'a>(definition: &'a Definition, round: &Round) -> (Vec<[&'a str; 2]>, Option<&'a Overall>) {
    let mandatory = definition.prerequisites(round).into_iter().flatten();
    let mandatory = mandatory.map(|round| [round.phase.as_str(), round.subtask.as_str()]).collect();
    (mandatory, definition.phase(&round.phase).and_then(|phase| phase.overall.as_ref()))
}
