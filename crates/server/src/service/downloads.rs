//! The data that a competition offers, and who may have it when.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tallyard_competition::rules::visibility::Viewer;
use tallyard_competition::{Registration, archive};
use tallyard_scorer::Files;
use utoipa::ToSchema;

use super::visit::{RoundView, Visit};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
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
    let files = visit.bundle.public_files();
    Ok((format!("{}-data.zip", visit.competition.slug), zip(visit, move || files).await?))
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
    let content = match data {
        RoundData::Inputs => {
            let files = visit.bundle.inputs(view.round);
            zip(visit, move || files).await?
        }
        RoundData::Gold => {
            let files = visit.bundle.gold_files(view.round);
            zip(visit, move || files).await?
        }
        RoundData::Sample => {
            let gold = visit.bundle.gold(view.round).clone();
            zip(visit, move || gold.sample_prediction()).await?
        }
    };
    Ok((format!("{}-{phase}-{subtask}-{}.zip", visit.competition.slug, data.name()), content))
}

async fn zip(visit: &Visit, files: impl FnOnce() -> Files + Send + 'static) -> Result<Bytes> {
    visit.app.compute(move || archive::write_zip(&files()).into()).await
}
