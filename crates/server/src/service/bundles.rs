//! Competition folders with their gold parsed, loaded once for each revision.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use moka::sync::Cache;
use tallyard_competition::{Bundle, archive};
use tokio::sync::OnceCell;

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::competitions;
use crate::store::ids::CompetitionId;

/// A revision never changes, so nothing here can be stale.
pub struct Bundles(Cache<(CompetitionId, i64), Arc<OnceCell<Arc<Bundle>>>>);

impl Default for Bundles {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(Duration::from_hours(1)).build())
    }
}

impl Bundles {
    pub(super) fn remember(&self, competition: CompetitionId, revision: i64, bundle: Arc<Bundle>) {
        self.0.insert((competition, revision), Arc::new(OnceCell::new_with(Some(bundle))));
    }

    pub(super) fn forget(&self, competition: CompetitionId, revision: i64) {
        self.0.invalidate(&(competition, revision));
    }
}

pub async fn load(app: &App, competition: CompetitionId, revision: i64) -> Result<Arc<Bundle>> {
    let slot = app.bundles.0.get_with((competition, revision), Arc::default);
    slot.get_or_try_init(|| read(app, competition, revision)).await.cloned()
}

async fn read(app: &App, competition: CompetitionId, number: i64) -> Result<Arc<Bundle>> {
    let revision = competitions::revision(&mut app.db.read(), competition, number)
        .await?
        .ok_or_else(|| Error::not_found(format!("revision {number}")))?;
    let zip = app.blobs.get(&revision.blob).await?;
    let limits = app.limits().competition_archive;
    let bundle = app.compute(move || anyhow::Ok(Bundle::load(archive::read_zip(zip, &limits)?)?)).await?;
    Ok(Arc::new(
        bundle.with_context(|| format!("revision {number} of competition {competition} does not load"))?,
    ))
}
