//! Competition folders with their gold parsed, loaded once for each revision.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use moka::sync::Cache;
use tallyard_competition::{Bundle, Definition, archive};
use tokio::sync::OnceCell;

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::competitions::{self, Revision};
use crate::store::ids::CompetitionId;

/// A revision never changes, so nothing here can be stale.
pub struct Bundles {
    loaded: Cache<(CompetitionId, i64), Arc<OnceCell<Arc<Bundle>>>>,
    /// Without their gold, for lists of all competitions.
    definitions: Cache<(CompetitionId, i64), Arc<Definition>>,
}

impl Default for Bundles {
    fn default() -> Self {
        const KEPT: Duration = Duration::from_hours(1);
        Self {
            loaded: Cache::builder().time_to_idle(KEPT).build(),
            definitions: Cache::builder().time_to_idle(KEPT).build(),
        }
    }
}

impl Bundles {
    pub(super) fn remember(&self, competition: CompetitionId, revision: i64, bundle: Arc<Bundle>) {
        self.loaded.insert((competition, revision), Arc::new(OnceCell::new_with(Some(bundle))));
    }

    pub(super) fn forget(&self, competition: CompetitionId, revision: i64) {
        self.loaded.invalidate(&(competition, revision));
    }
}

pub async fn load(app: &App, competition: CompetitionId, revision: i64) -> Result<Arc<Bundle>> {
    let slot = app.bundles.loaded.get_with((competition, revision), Arc::default);
    slot.get_or_try_init(|| read(app, competition, revision)).await.cloned()
}

pub(super) async fn definition(
    app: &App,
    competition: CompetitionId,
    number: i64,
) -> Result<Arc<Definition>> {
    if let Some(known) = app.bundles.definitions.get(&(competition, number)) {
        return Ok(known);
    }
    let source = revision(app, competition, number).await?.source;
    let definition = Arc::new(Definition::parse(&source).context("a stored competition does not parse")?);
    app.bundles.definitions.insert((competition, number), definition.clone());
    Ok(definition)
}

pub(super) async fn revision(app: &App, competition: CompetitionId, number: i64) -> Result<Revision> {
    let revision = competitions::revision(&mut app.db.read(), competition, number).await?;
    revision.ok_or_else(|| Error::not_found(format!("revision {number}")))
}

async fn read(app: &App, competition: CompetitionId, number: i64) -> Result<Arc<Bundle>> {
    let zip = app.blobs.get(&revision(app, competition, number).await?.blob).await?;
    let limits = app.limits().competition_archive;
    // The problems are left out, since they can quote gold and would go to the log.
    let bundle = app.compute(move || Bundle::load(archive::read_zip(zip, &limits).ok()?).ok()).await?;
    let failed = || {
        format!("revision {number} of competition {competition} does not load; run `tallyard check` on it")
    };
    Ok(Arc::new(bundle.with_context(failed)?))
}
