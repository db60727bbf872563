//! What every request and worker shares.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::background;
use crate::clock::{Clock, Time};
use crate::error::{Result, panicked};
use crate::limits::Limits;
use crate::mail::Mailer;
use crate::metrics::Metrics;
use crate::oidc::Provider;
use crate::service::analysis::workshop::Workshop;
use crate::service::bundles::Bundles;
use crate::service::downloads::Zips;
use crate::service::health::LastCheck;
use crate::service::intake::Intake;
use crate::service::programs::{Probe, ProgramSettings};
use crate::service::significance::Resampling;
use crate::service::standings::Boards;
use crate::store::blobs::Blobs;
use crate::store::db::{self, Db};
use crate::store::events::Events;
use crate::store::references::{self, Identity};
use crate::worker::Handoff;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Holds the SQLite database and the files, unless the two addresses below say otherwise.
    pub data: PathBuf,
    pub database_url: Option<String>,
    pub storage_url: Option<String>,
    /// The address that users type, without a final slash.
    pub public_url: String,
    pub limits: Limits,
    pub clock: Clock,
    pub connections: Connections,
    pub programs: ProgramSettings,
}

impl Settings {
    /// Fails for a SQLite file that does not exist yet.
    pub fn database_location(&self) -> anyhow::Result<String> {
        db::location(&self.data, self.database_url.as_deref())
    }
}

/// The services around a server. It works without any.
#[derive(Clone, Debug, Default)]
pub struct Connections {
    pub mailer: Option<Mailer>,
    pub provider: Option<Provider>,
    /// The peers whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<ipnet::IpNet>,
}

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub settings: Settings,
    pub db: Db,
    pub(crate) identity: Identity,
    pub blobs: Blobs,
    pub events: Events,
    /// Cancelled once the process has been told to stop.
    pub draining: CancellationToken,
    pub intake: Intake,
    pub(crate) metrics: Metrics,
    pub(crate) last_check: LastCheck,
    pub(crate) bundles: Bundles,
    pub(crate) zips: Zips,
    pub(crate) boards: Boards,
    pub(crate) resampling: Resampling,
    pub(crate) handoff: Handoff,
    pub(crate) workshop: Workshop,
    pub(crate) probe: Probe,
    cores: Arc<Semaphore>,
}

impl App {
    /// Connects to the database and file store, creating and migrating them as needed.
    pub async fn open(settings: Settings) -> anyhow::Result<Self> {
        let blobs = Blobs::open(&settings.data, settings.storage_url.as_deref())?;
        let db = Db::open(&settings.data, settings.database_url.as_deref()).await?;
        references::ensure_held_by(&blobs, &db).await?;
        let identity = references::identity(&db, settings.database_location()?).await?;
        blobs.register(&identity).await?;
        Ok(Self(Arc::new(Shared {
            resampling: Resampling::new(&settings.limits),
            intake: Intake::new(&settings.limits.intake),
            settings,
            db,
            identity,
            blobs,
            events: Events::default(),
            draining: CancellationToken::new(),
            metrics: Metrics::default(),
            last_check: LastCheck::default(),
            bundles: Bundles::default(),
            zips: Zips::default(),
            boards: Boards::default(),
            handoff: Handoff::default(),
            workshop: Workshop::default(),
            probe: Probe::default(),
            cores: Arc::new(Semaphore::new(cores())),
        })))
    }

    pub fn now(&self) -> Time {
        self.settings.clock.now()
    }

    pub fn limits(&self) -> &Limits {
        &self.settings.limits
    }

    /// Runs heavy work off the async runtime, one piece for each core, which also bounds its memory.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let core = self.cores.clone().acquire_owned().await.context("the server is stopping")?;
        let task = background::spawn(move || {
            let _core = core;
            work()
        });
        task.await.map_err(panicked)
    }
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
