//! The answers that nearly all of the best systems get wrong, which are often errors of the gold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;
use tallyard_scorer::{Answer, Explanation, Mark, MarkedItem, Unit};
use utoipa::ToSchema;

use super::errors::{MarkedUnit, UNITS_PER_PAGE};
use super::gold_clearance;
use super::workshop::{self, Reread};
use crate::error::Result;
use crate::service::visit::{RoundView, Visit};
use crate::service::{leaderboards, standings};
use crate::store::ids::EntryId;

const MOST_SYSTEMS: usize = 20;
/// What fewer systems agree on says little of the gold.
pub const FEWEST_SYSTEMS: usize = 3;
const MOST_UNITS: usize = 1000;

#[derive(Debug, Serialize, ToSchema)]
pub struct MissedItems {
    /// How many counting entries were compared: the best twenty, without baselines.
    pub systems: usize,
    /// How many of them must miss an item: nine in ten.
    pub needed: usize,
    /// How many units there are on all pages, at most 1,000. None with fewer than three systems.
    pub total: usize,
    /// Twenty of them, the most missed first.
    pub units: Vec<MissedUnit>,
}

/// A unit with only its missed items, each with the answer that was given most.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MissedUnit {
    #[serde(flatten)]
    pub unit: MarkedUnit,
    /// For each item, how many systems miss it.
    pub missed_by: Vec<usize>,
}

/// The errors of the systems read so far, by unit.
#[derive(Default)]
struct Tally(BTreeMap<usize, UnitTally>);

#[derive(Default)]
struct UnitTally {
    text: Option<String>,
    /// By the gold's answer or, where it has none, by the spurious one.
    items: HashMap<(bool, Answer), Votes>,
}

struct Votes {
    /// The system that first missed the item, and its place among that system's answers.
    order: (usize, usize),
    /// Each system that missed it, with what it said.
    systems: Vec<(usize, MarkedItem)>,
}

pub async fn of(visit: &Visit, view: &RoundView<'_>, offset: usize) -> Result<MissedItems> {
    leaderboards::ensure_audience(view)?;
    let clearance = gold_clearance(visit, view, view.board())?;
    let standings = standings::of(visit, view, clearance.scores()).await?;
    let entries: Vec<EntryId> = standings
        .of_teams()
        .filter(|(_, standing)| !standing.entry.is_baseline)
        .take(MOST_SYSTEMS)
        .map(|(_, standing)| standing.entry.id)
        .collect();
    let systems = entries.len();
    let needed = (9 * systems).div_ceil(10);
    if systems < FEWEST_SYSTEMS {
        return Ok(MissedItems { systems, needed, total: 0, units: Vec::new() });
    }
    let slot = visit.app.workshop.missed.slot(clearance, entries.clone());
    let compare = || async move {
        let mut tally = Tally::default();
        for (system, entry) in entries.into_iter().enumerate() {
            let add = move |reread: Reread| tally.with(system, &reread, systems - needed);
            tally = workshop::reread(visit, view, clearance, entry, add).await?;
        }
        Result::<_>::Ok(Arc::new(tally.finish(visit.bundle.gold(view.round).units())))
    };
    let all = slot.get_or_try_init(compare).await?;
    let units = all.iter().skip(offset).take(UNITS_PER_PAGE).cloned().collect();
    Ok(MissedItems { systems, needed, total: all.len(), units })
}

impl Tally {
    /// Adds a system, and forgets the items that more than `spared` systems have got right.
    fn with(mut self, system: usize, reread: &Reread, spared: usize) -> Self {
        for &(unit, outcome) in &reread.outcomes {
            if !outcome.has_errors() || (system > spared && !self.0.contains_key(&unit)) {
                continue;
            }
            let Explanation { text, items } = reread.prediction.explain(unit);
            let tally = self.0.entry(unit).or_insert_with(|| UnitTally { text, ..UnitTally::default() });
            for (place, item) in items.into_iter().enumerate() {
                let answer = item.gold.as_ref().or(item.predicted.as_ref());
                let Some(answer) = answer.filter(|_| item.mark > Mark::Partial) else { continue };
                let votes = tally.items.entry((item.gold.is_some(), answer.clone()));
                let votes = votes.or_insert(Votes { order: (system, place), systems: Vec::new() });
                if votes.systems.last().is_none_or(|(last, _)| *last != system) {
                    votes.systems.push((system, item));
                }
            }
        }
        self.0.retain(|_, tally| {
            tally.items.retain(|_, votes| votes.systems.len() + spared > system);
            !tally.items.is_empty()
        });
        self
    }

    fn finish(self, units: &[Unit]) -> Vec<MissedUnit> {
        let mut tallies: Vec<(usize, UnitTally)> = self.0.into_iter().collect();
        tallies.sort_by_cached_key(|(_, tally)| {
            Reverse(tally.items.values().map(|votes| votes.systems.len()).max())
        });
        let describe = |(unit, UnitTally { text, items }): (usize, UnitTally)| {
            let mut items: Vec<Votes> = items.into_values().collect();
            items.sort_unstable_by_key(|votes| votes.order);
            let (missed_by, items) = items
                .iter()
                .filter_map(|votes| Some((votes.systems.len(), votes.commonest()?.clone())))
                .unzip();
            MissedUnit { unit: MarkedUnit::new(&units[unit], Explanation { text, items }), missed_by }
        };
        tallies.into_iter().take(MOST_UNITS).map(describe).collect()
    }
}

impl Votes {
    /// Among equally common answers, the best system's.
    fn commonest(&self) -> Option<&MarkedItem> {
        let said = || self.systems.iter().map(|(_, item)| item);
        said().min_by_key(|item| Reverse(said().filter(|other| other == item).count()))
    }
}
