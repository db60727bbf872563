//! The data that a competition offers, and who may have it when.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use moka::Entry;
use moka::sync::Cache;
use serde::{Deserialize, Serialize};
use tallyard_competition::rules::visibility::Viewer;
use tallyard_competition::{Bundle, Registration, archive};
use tallyard_scorer::Files;
use tokio::sync::OnceCell;
use utoipa::ToSchema;

use super::visit::{RoundView, Visit};
use crate::error::{Error, Result};
use crate::store::ids::{CompetitionId, RoundId};

/// Everyone wants the same data when a round opens, so they share one zip: that of the revision last asked for.
/// Access is checked before this is asked.
pub struct Zips(Cache<(CompetitionId, Content), (i64, Zip)>);

type Zip = Arc<OnceCell<Bytes>>;

impl Default for Zips {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(Duration::from_hours(1)).build())
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Content {
    Public,
    OfRound(RoundId, RoundData),
    Pool(RoundId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RoundData {
    /// What systems are run on.
    Inputs,
    /// A valid submission that knows nothing.
    Sample,
    Gold,
}

impl RoundData {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inputs => "inputs",
            Self::Sample => "sample",
            Self::Gold => "gold",
        }
    }

    /// What a round offers this visitor now, once [`ensure_may_download`] is met.
    pub fn offered(view: &RoundView<'_>) -> Vec<Self> {
        let offers = [
            (Self::Inputs, view.disclosure.inputs && view.round.inputs.is_some()),
            (Self::Sample, view.disclosure.inputs && view.subtask.program.is_none()),
            (Self::Gold, view.disclosure.gold && view.round.has_gold()),
        ];
        offers.into_iter().filter_map(|(data, is_offered)| is_offered.then_some(data)).collect()
    }
}

/// Where taking part has conditions, the data is only for those who have met them.
pub fn ensure_may_download(visit: &Visit) -> Result<()> {
    let definition = visit.definition();
    let is_unconditional = visit.terms().is_none()
        && definition.registration == Registration::Open
        && definition.allowed_domains.is_empty();
    if is_unconditional || visit.viewer() == Viewer::Organizer {
        Ok(())
    } else {
        visit.admitted_team().map(drop)
    }
}

/// The folder that `public` names, as a file name and a zip.
pub async fn public(visit: &Visit) -> Result<(String, Bytes)> {
    if visit.definition().public.is_none() {
        return Err(Error::not_found("public data in this competition"));
    }
    ensure_may_download(visit)?;
    let zip = shared_zip(visit, Content::Public, Bundle::public_files).await?;
    Ok((format!("{}-data.zip", visit.competition.slug), zip))
}

pub async fn of_round(visit: &Visit, phase: &str, subtask: &str, data: RoundData) -> Result<(String, Bytes)> {
    let view = visit.round(phase, subtask)?;
    ensure_may_download(visit)?;
    if !RoundData::offered(&view).contains(&data) {
        return Err(match data {
            RoundData::Gold if !view.round.has_gold() => Error::not_found("gold in this round"),
            RoundData::Sample if view.subtask.program.is_some() => Error::not_found("sample in this round"),
            RoundData::Gold => {
                Error::forbidden("gold_not_published", "This round's gold has not been published.")
            }
            _ if view.disclosure.inputs => Error::not_found("input data in this round"),
            _ => visit.not_open_yet(&view),
        });
    }
    let round = view.round.clone();
    let files = move |bundle: &Bundle| match data {
        RoundData::Inputs => bundle.inputs(&round),
        RoundData::Gold => bundle.gold_files(&round),
        RoundData::Sample => bundle.gold(&round).sample_prediction(),
    };
    let zip = shared_zip(visit, Content::OfRound(view.record.id, data), files).await?;
    Ok((format!("{}-{phase}-{subtask}-{}.zip", visit.competition.slug, data.name()), zip))
}

pub(super) async fn shared_zip(
    visit: &Visit,
    content: Content,
    files: impl FnOnce(&Bundle) -> Files + Send + 'static,
) -> Result<Bytes> {
    let (revision, bundle) = (visit.competition.live_revision, visit.bundle.clone());
    // Unlike `or_insert_with_if`, this never returns what a request for another revision is inserting.
    let kept = visit.app.zips.0.entry((visit.competition.id, content)).and_upsert_with(|kept| {
        kept.map(Entry::into_value).filter(|(of, _)| *of == revision).unwrap_or((revision, Zip::default()))
    });
    let (_, slot) = kept.into_value();
    let write = || visit.app.compute(move || archive::write_zip(&files(&bundle)).into());
    slot.get_or_try_init(write).await.cloned()
}
