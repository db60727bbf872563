//! What is known of one leaderboard's intervals and pairs, and the background task that fills in the rest.

use std::sync::Arc;

use anyhow::Context;
use foldhash::{HashMap, HashSet};
use tallyard_scorer::significance::{self, Groups, Interval};
use tokio::sync::watch;

use super::tester::Tester;
use crate::error::Result;
use crate::store::ids::EntryId;

/// Pairs are worked through in bands of this many systems, which stay in memory when a whole board does not.
const BAND: usize = 16;

#[derive(Clone)]
pub(super) struct Ledger(watch::Sender<Facts>);

#[derive(Default)]
pub(super) struct Facts {
    /// The board as it was last seen, best first.
    wanted: Arc<Vec<EntryId>>,
    is_at_work: bool,
    /// `None` for an entry that cannot be tested.
    estimates: HashMap<EntryId, Option<Estimate>>,
    /// By the earlier entry and the later one, so that a change of places changes nothing.
    p_values: HashMap<(EntryId, EntryId), f64>,
    /// The top of the board that `groups` were found for.
    grouped: Vec<EntryId>,
    groups: HashMap<EntryId, Groups>,
}

struct Estimate {
    interval: Interval,
    samples: usize,
    signature: String,
}

impl Facts {
    pub fn is_complete(&self, board: &[EntryId], top: &[EntryId]) -> bool {
        self.grouped == top && board.iter().all(|entry| self.estimates.contains_key(entry))
    }

    pub fn interval(&self, entry: EntryId) -> Option<Interval> {
        self.estimate(entry).map(|estimate| estimate.interval)
    }

    pub fn groups(&self, top: &[EntryId]) -> Option<&HashMap<EntryId, Groups>> {
        (self.grouped == top).then_some(&self.groups)
    }

    /// That of the entry with the fewest resamples.
    pub fn signature(&self, board: &[EntryId]) -> Option<String> {
        let estimates = board.iter().filter_map(|&entry| self.estimate(entry));
        estimates.min_by_key(|estimate| estimate.samples).map(|estimate| estimate.signature.clone())
    }

    fn estimate(&self, entry: EntryId) -> Option<&Estimate> {
        self.estimates.get(&entry)?.as_ref()
    }
}

impl Ledger {
    /// The ledger of a board, at work on whatever it lacks for these entries.
    pub fn open(tester: Tester, track: &str, board: &[EntryId]) -> Self {
        let key = (tester.scope.clone(), track.to_owned());
        let ledger =
            tester.app.resampling.ledgers.get_with(key, || Self(watch::Sender::new(Facts::default())));
        let top = top_of(board, tester.app.limits().grouped_rows);
        let mut starts = false;
        ledger.update(|facts| {
            if *facts.wanted != board {
                facts.wanted = Arc::new(board.to_vec());
            }
            starts = !facts.is_at_work && !facts.is_complete(board, top);
            facts.is_at_work |= starts;
        });
        if starts {
            tokio::spawn(ledger.clone().work(tester));
        }
        ledger
    }

    pub fn read<T>(&self, look: impl FnOnce(&Facts) -> T) -> T {
        look(&self.0.borrow())
    }

    pub async fn at_rest(&self) {
        // It fails only without a sender, and this is one.
        drop(self.0.subscribe().wait_for(|facts| !facts.is_at_work).await);
    }

    /// Wakes nobody: only the end of the work is waited for.
    fn update(&self, change: impl FnOnce(&mut Facts)) {
        self.0.send_if_modified(|facts| {
            change(facts);
            false
        });
    }

    async fn work(self, tester: Tester) {
        let mut goes_on = true;
        while goes_on {
            let _place = tester.app.resampling.boards_at_work.acquire().await;
            let board = self.read(|facts| facts.wanted.clone());
            let outcome = self.fill(&tester, &board).await;
            if let Err(error) = &outcome {
                tracing::error!(
                    ?error,
                    "a leaderboard's intervals failed; its next reader starts them again"
                );
            }
            self.0.send_modify(|facts| {
                goes_on = outcome.is_ok() && !Arc::ptr_eq(&facts.wanted, &board);
                facts.is_at_work = goes_on;
            });
        }
    }

    /// Stops early if the board changes, so that a new row does not wait for pairs that no longer matter.
    async fn fill(&self, tester: &Tester, board: &Arc<Vec<EntryId>>) -> Result<()> {
        let is_outdated = || self.read(|facts| !Arc::ptr_eq(&facts.wanted, board));
        let top = top_of(board, tester.app.limits().grouped_rows);
        self.forget_all_but(board, top);
        for (position, &entry) in board.iter().enumerate() {
            if !self.read(|facts| facts.estimates.contains_key(&entry)) {
                let estimate = estimate(tester, entry, position < top.len()).await?;
                self.update(|facts| drop(facts.estimates.insert(entry, estimate)));
                if is_outdated() {
                    return Ok(());
                }
            }
        }
        let tested: Vec<EntryId> =
            self.read(|facts| top.iter().copied().filter(|&entry| facts.estimate(entry).is_some()).collect());
        for missing in self.read(|facts| missing_pairs(facts, &tested)) {
            let p_value = p_value(tester, missing).await?;
            self.update(|facts| facts.p_values.extend([(missing, p_value)]));
            if is_outdated() {
                return Ok(());
            }
        }
        let groups = self.read(|facts| {
            significance::groups(tested.len(), |better, worse| {
                facts.p_values[&pair(tested[better], tested[worse])]
            })
        });
        self.update(|facts| {
            facts.grouped = top.to_vec();
            facts.groups = tested.into_iter().zip(groups).collect();
        });
        Ok(())
    }

    fn forget_all_but(&self, board: &[EntryId], top: &[EntryId]) {
        let (board, top): (HashSet<_>, HashSet<_>) = (board.iter().collect(), top.iter().collect());
        self.update(|facts| {
            facts.estimates.retain(|entry, _| board.contains(entry));
            facts.p_values.retain(|(one, other), _| top.contains(one) && top.contains(other));
        });
    }
}

pub(super) fn top_of(board: &[EntryId], rows: usize) -> &[EntryId] {
    &board[..board.len().min(rows)]
}

fn pair(one: EntryId, other: EntryId) -> (EntryId, EntryId) {
    (one.min(other), one.max(other))
}

fn missing_pairs(facts: &Facts, tested: &[EntryId]) -> Vec<(EntryId, EntryId)> {
    let mut missing = Vec::new();
    for start in (0..tested.len()).step_by(BAND) {
        for (position, &worse) in tested.iter().enumerate().skip(start) {
            let pairs = tested[start..position].iter().take(BAND).map(|&better| pair(better, worse));
            missing.extend(pairs.filter(|pair| !facts.p_values.contains_key(pair)));
        }
    }
    missing
}

async fn estimate(tester: &Tester, entry: EntryId, enters_pairs: bool) -> Result<Option<Estimate>> {
    let turn = tester.turn().await?;
    let system = if enters_pairs { turn.system(entry).await? } else { turn.prepare(entry).await? };
    Ok(system.ok().map(|system| Estimate {
        interval: system.interval(),
        samples: system.samples(),
        signature: turn.resampler.signature(system.samples()),
    }))
}

async fn p_value(tester: &Tester, (one, other): (EntryId, EntryId)) -> Result<f64> {
    const LOST: &str = "an entry with an interval can no longer be tested";
    let turn = tester.turn().await?;
    let one = turn.system(one).await?.context(LOST)?;
    let other = turn.system(other).await?.context(LOST)?;
    turn.run(move |resampler| resampler.p_value(&one, &other)).await
}
