//! Which differences on a leaderboard are real. Reading a board starts the work that it lacks, and shows what
//! is there already. Results depend only on the entries, so each process can keep its own in memory.

pub mod comparison;
mod ledger;
mod tester;

use serde::{Deserialize, Serialize};
use tallyard_scorer::significance::GROUPS_EXPLAINED;
use utoipa::ToSchema;

use self::ledger::{Ledger, top_of};
pub use self::tester::Resampling;
use self::tester::Tester;
use super::leaderboards::BoardRow;
use super::standings::{self, Standings};
use super::visit::{RoundView, Visit};
use crate::error::Result;
use crate::store::ids::EntryId;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Significance {
    /// Some intervals or groups are still being computed, and are null meanwhile.
    pub pending: bool,
    /// What the intervals and groups are of: the primary measure, unless that cannot be resampled.
    pub measure: String,
    /// Groups are found among this many rows from the top.
    pub grouped: usize,
    /// What groups mean, in plain words.
    pub explanation: String,
    /// The seed, the number of resamples and the scorer's signature.
    pub signature: Option<String>,
}

/// Gives the rows their intervals and groups, as far as those are known. `None` where none are made.
pub(super) fn annotate(
    visit: &Visit,
    view: &RoundView<'_>,
    standings: &Standings,
    rows: &mut [BoardRow],
) -> Option<Significance> {
    let board = entries_of(standings);
    let top = top_of(&board, visit.app.limits().grouped_rows);
    let mut explanation = GROUPS_EXPLAINED.to_owned();
    if top.len() < board.len() {
        explanation += &format!(" Only the first {} rows are grouped.", top.len());
    }
    Some(open(visit, view, &board)?.read(|facts| {
        let groups = facts.groups(top);
        for row in rows {
            row.interval = facts.interval(row.entry);
            row.groups = groups.and_then(|groups| groups.get(&row.entry).copied());
        }
        Significance {
            pending: !facts.is_complete(&board, top),
            measure: view.subtask.scorer.splittable_measure().name.clone(),
            grouped: top.len(),
            explanation,
            signature: facts.signature(&board),
        }
    }))
}

/// Waits for the intervals and groups of a board that the visitor may see, for a limited time.
pub(super) async fn wait(visit: &Visit, view: &RoundView<'_>) -> Result<()> {
    let Some(clearance) = view.board() else { return Ok(()) };
    let standings = standings::of(visit, view, clearance).await?;
    if let Some(ledger) = open(visit, view, &entries_of(&standings)) {
        // Past the limit, the answer says that the work is pending.
        tokio::time::timeout(visit.app.limits().longest_wait, ledger.at_rest()).await.ok();
    }
    Ok(())
}

fn open(visit: &Visit, view: &RoundView<'_>, board: &[EntryId]) -> Option<Ledger> {
    Some(Ledger::open(Tester::new(visit, view, view.board()?)?, view.track_id(), board))
}

fn entries_of(standings: &Standings) -> Vec<EntryId> {
    standings.ranked.iter().map(|(_, standing)| standing.entry.id).collect()
}
