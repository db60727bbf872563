//! What lies behind a leaderboard's numbers. `docs/analysis.md` says who sees what.

pub mod agreement;
pub mod board;
pub mod distribution;
pub mod entry;
pub mod errors;
pub mod missed;
pub mod progress;
pub mod workshop;

use super::downloads;
use super::visit::{RoundView, Visit};
use crate::error::{Error, Result};
use crate::store::analysis::GoldClearance;
use crate::store::results::Clearance;

/// The one way to all that reveals the gold: it is for those who could download the gold itself.
fn gold_clearance<'a>(
    visit: &Visit,
    view: &RoundView<'_>,
    scores: Option<Clearance<'a>>,
) -> Result<GoldClearance<'a>> {
    let gold = view.disclosure.gold_pass().ok_or_else(|| {
        Error::forbidden("gold_not_published", "This would reveal the gold, which has not been published.")
    })?;
    if view.subtask.program.is_some() {
        return Err(Error::conflict(
            "scored_by_program",
            "A program scores this subtask, so it has no errors by item.",
        ));
    }
    downloads::ensure_may_download(visit)?;
    scores.and_then(|scores| GoldClearance::new(scores, gold)).ok_or_else(|| {
        Error::forbidden("scores_hidden", "This would reveal scores that are hidden from you.")
    })
}
