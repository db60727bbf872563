//! Resampling, one step at a time on one core, apart from the cores that check and score uploads.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use moka::policy::EvictionPolicy;
use moka::sync::{Cache, CacheBuilder};
use tallyard_competition::rules::visibility::{Pass, Sight};
use tallyard_competition::{Bundle, Round};
use tallyard_scorer::Statistics;
use tallyard_scorer::significance::{Resampler, System, Untestable};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::ledger::Ledger;
use crate::app::App;
use crate::background;
use crate::error::{Result, panicked};
use crate::limits::Limits;
use crate::service::visit::{RoundView, Visit};
use crate::store::entries::Scoring;
use crate::store::ids::{EntryId, RoundId};
use crate::store::results::{self, Clearance};

/// More would push each other's draws and systems out of memory. With two, a slow board holds up no other.
const BOARDS_AT_ONCE: usize = 2;
/// Each takes up to 10 MB.
const KEPT_RESAMPLERS: u64 = 4;
const KEPT_LEDGERS: u64 = 500;

/// The units that are resampled: a round, its scoring key, and the sight that picks a part of its gold.
pub(super) type Scope = (RoundId, Arc<str>, Sight);

/// What a process keeps for its tests of significance. All of it can be made again.
pub struct Resampling {
    core: Arc<Semaphore>,
    pub(super) boards_at_work: Semaphore,
    resamplers: Cache<Scope, Arc<Resampler>>,
    systems: Cache<(Scope, EntryId), Arc<System>>,
    /// By track too.
    pub(super) ledgers: Cache<(Scope, String), Ledger>,
}

impl Resampling {
    pub fn new(limits: &Limits) -> Self {
        let weigh =
            |_: &(Scope, EntryId), system: &Arc<System>| system.bytes().try_into().unwrap_or(u32::MAX);
        Self {
            core: Arc::new(Semaphore::new(1)),
            boards_at_work: Semaphore::new(BOARDS_AT_ONCE),
            resamplers: most_recent(KEPT_RESAMPLERS).build(),
            systems: most_recent(limits.resampled_bytes as u64).weigher(weigh).build(),
            ledgers: most_recent(KEPT_LEDGERS).build(),
        }
    }
}

fn most_recent<Key, Value>(capacity: u64) -> CacheBuilder<Key, Value, Cache<Key, Value>>
where
    Key: Eq + Hash + Send + Sync + 'static,
    Value: Clone + Send + Sync + 'static,
{
    let builder = Cache::builder().max_capacity(capacity).eviction_policy(EvictionPolicy::lru());
    builder.time_to_idle(Duration::from_hours(24))
}

/// Leave to resample one round's entries, which can outlive the visit that got it.
pub(super) struct Tester {
    pub app: App,
    pub scope: Scope,
    bundle: Arc<Bundle>,
    round: Round,
    pass: Pass,
}

/// One hold on the core. Those who wait for it are served in order.
pub(super) struct Turn<'a> {
    tester: &'a Tester,
    core: Arc<OwnedSemaphorePermit>,
    pub resampler: Arc<Resampler>,
}

impl Tester {
    /// `None` under the ladder, where an interval would be more feedback than the ladder allows, and where
    /// what ranks the board cannot be tested.
    pub fn new(
        visit: &Visit,
        view: &RoundView<'_>,
        Clearance { scoring, pass, .. }: Clearance<'_>,
    ) -> Option<Self> {
        (pass.sight() != Sight::Ladder && view.is_testable()).then(|| Self {
            app: visit.app.clone(),
            scope: (scoring.round, scoring.key.into(), pass.sight()),
            bundle: visit.bundle.clone(),
            round: view.round.clone(),
            pass,
        })
    }

    pub async fn turn(&self) -> Result<Turn<'_>> {
        let Resampling { core, resamplers, .. } = &self.app.resampling;
        let core = Arc::new(core.clone().acquire_owned().await.context("the server is stopping")?);
        if let Some(resampler) = resamplers.get(&self.scope) {
            return Ok(Turn { tester: self, core, resampler });
        }
        let (bundle, round, sight) = (self.bundle.clone(), self.round.clone(), self.pass.sight());
        let draw = move || {
            let split = bundle.split(&round);
            let part =
                split.map(|split| if sight == Sight::Official { &*split.private } else { &*split.public });
            Arc::new(Resampler::new(&bundle.subtask(&round).scorer, bundle.gold(&round).units().len(), part))
        };
        let resampler = on(&core, draw).await?;
        resamplers.insert(self.scope.clone(), resampler.clone());
        resamplers.run_pending_tasks();
        Ok(Turn { tester: self, core, resampler })
    }
}

impl Turn<'_> {
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Resampler) -> T + Send + 'static,
    ) -> Result<T> {
        let resampler = self.resampler.clone();
        on(&self.core, move || work(&resampler)).await
    }

    /// An entry's resamples, kept for its next pair as long as there is room.
    pub async fn system(&self, entry: EntryId) -> Result<Result<Arc<System>, Untestable>> {
        let (systems, key) = (&self.tester.app.resampling.systems, (self.tester.scope.clone(), entry));
        if let Some(system) = systems.get(&key) {
            return Ok(Ok(system));
        }
        Ok(self.prepare(entry).await?.inspect(|system| {
            systems.insert(key, system.clone());
            systems.run_pending_tasks();
        }))
    }

    pub async fn prepare(&self, entry: EntryId) -> Result<Result<Arc<System>, Untestable>> {
        let Tester { app, scope: (round, key, _), pass, .. } = self.tester;
        let subtask = self.tester.bundle.subtask(&self.tester.round);
        let clearance = Clearance { scoring: Scoring { round: *round, key }, pass: *pass, subtask };
        let bytes = results::statistics_to_resample(&mut app.db.read(), clearance, entry).await?;
        let bytes = bytes.with_context(|| format!("entry {entry} has no statistics"))?;
        let prepared = self.run(move |resampler| {
            Statistics::from_bytes(&bytes).map(|statistics| resampler.prepare(&statistics).map(Arc::new))
        });
        Ok(prepared.await?.with_context(|| format!("the statistics of entry {entry} cannot be read"))?)
    }
}

/// The work holds the core, so that a request that is given up cannot free it early.
async fn on<T: Send + 'static>(
    core: &Arc<OwnedSemaphorePermit>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let core = core.clone();
    let task = background::spawn(move || {
        let _core = core;
        work()
    });
    task.await.map_err(panicked)
}
