//! Where uploads are read again to be analysed: one at a time, and apart from the cores that scoring waits for.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tallyard_competition::archive;
use tallyard_competition::rules::visibility::Sight;
use tallyard_scorer::{Outcome, Prediction, Statistics};
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};

use super::errors::Examined;
use super::missed::MissedUnit;
use crate::background;
use crate::error::{Error, Result, panicked};
use crate::service::upload::inspection::Inspection;
use crate::service::visit::{RoundView, Visit};
use crate::store::analysis::{self, GoldClearance};
use crate::store::ids::EntryId;

pub struct Workshop {
    turns: Arc<Semaphore>,
    pub(super) examined: Shelf<Examined>,
    pub(super) missed: Shelf<Vec<MissedUnit>>,
}

/// The entries that a result was made of, the version of their gold and scorer, and the sight.
type Key = (Vec<EntryId>, String, Sight);

/// The latest few results. Nothing in a key can change, so none is ever stale.
pub(super) struct Shelf<T>(Cache<Key, Arc<OnceCell<Arc<T>>>>);

/// The right to do heavy work.
pub(super) struct Turn(OwnedSemaphorePermit);

/// An entry's prediction, scored again.
pub(super) struct Reread {
    pub prediction: Prediction,
    pub statistics: Statistics,
    /// The units that the clearance covers, by their places in the gold.
    pub outcomes: Vec<(usize, Outcome)>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self { turns: Arc::new(Semaphore::new(1)), examined: Shelf::new(), missed: Shelf::new() }
    }
}

impl<T: Send + Sync + 'static> Shelf<T> {
    fn new() -> Self {
        let cache = Cache::builder().max_capacity(16).eviction_policy(EvictionPolicy::lru());
        Self(cache.time_to_idle(Duration::from_mins(15)).build())
    }

    /// Requests that arrive together wait for the same work.
    pub fn slot(&self, clearance: GoldClearance<'_>, entries: Vec<EntryId>) -> Arc<OnceCell<Arc<T>>> {
        let scores = clearance.scores();
        self.0.get_with((entries, scores.scoring.key.to_owned(), scores.pass.sight()), Arc::default)
    }
}

impl Workshop {
    pub(super) async fn turn(&self) -> Result<Turn> {
        Ok(Turn(self.turns.clone().acquire_owned().await.context("the server is stopping")?))
    }
}

impl Turn {
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let Self(permit) = self;
        let task = background::spawn(move || {
            let _permit = permit;
            work()
        });
        task.await.map_err(panicked)
    }
}

/// Reads an entry's upload again, and hands it to `work`.
pub(super) async fn reread<T: Send + 'static>(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: GoldClearance<'_>,
    entry: EntryId,
    work: impl FnOnce(Reread) -> T + Send + 'static,
) -> Result<T> {
    let app = &visit.app;
    let stored = analysis::prediction(&mut app.db.read(), clearance, entry).await?;
    let stored = stored.ok_or_else(|| Error::not_found(format!("scored entry {entry}")))?;
    // Taken first, so that those who wait hold no file in memory.
    let turn = app.workshop.turn().await?;
    let content = app.blobs.get(&stored.blob).await?;
    let (bundle, round, limits) = (visit.bundle.clone(), view.round.clone(), app.limits().upload_archive);
    let sees_all = clearance.scores().pass.sight() == Sight::Official;
    let read = move || -> Result<T> {
        let files = archive::read_upload(&stored.file_name, content, &limits)?;
        let wanted = std::slice::from_ref(&round.subtask);
        let inspection =
            Inspection::of(&bundle, &round.phase, &files, stored.only_subtask.as_deref(), wanted);
        let prediction =
            inspection.parts.into_iter().find_map(|part| part.prediction?.ok()).ok_or_else(|| {
                Error::conflict(
                    "entry_outdated",
                    format!("The files of entry {entry} no longer fit this round."),
                )
            })?;
        let statistics = prediction.score();
        let is_covered =
            |unit: usize| sees_all || bundle.split(&round).is_some_and(|split| split.public[unit] > 0.0);
        let outcomes = bundle.subtask(&round).scorer.outcomes(&statistics).into_iter().enumerate();
        let outcomes = outcomes.filter(|&(unit, _)| is_covered(unit)).collect();
        Ok(work(Reread { prediction, statistics, outcomes }))
    };
    turn.run(read).await?
}
