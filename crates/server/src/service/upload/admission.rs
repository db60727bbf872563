//! The transaction that accepts an upload: membership, quota, entries, charges and the job.

use std::collections::BTreeSet;

use super::inspection::Inspection;
use super::verdict::{self, Cost, Sender};
use super::{Upload, fruitless_uploads};
use crate::error::{Error, Kind, Refusal, Result};
use crate::service::visit::{Visit, ensure_admitted};
use crate::store::blobs::BlobKey;
use crate::store::db::Tx;
use crate::store::events::Event;
use crate::store::ids::{SubmissionId, TeamId};
use crate::store::jobs::Lane;
use crate::store::submissions::{self, NewSubmission};
use crate::store::teams::{self, TeamStatus};
use crate::store::{competitions, entries, jobs};
use crate::text::Name;

pub struct Admission<'a> {
    pub visit: &'a Visit,
    pub phase: &'a str,
    pub upload: &'a Upload,
    pub request_key: Option<&'a str>,
    pub sender: Sender,
}

enum Decision {
    Accepted(SubmissionId),
    /// A retry overtook its original.
    AlreadyAccepted(SubmissionId),
    Outdated,
}

impl Admission<'_> {
    /// `None` if the visit's facts are out of date, and the upload must be looked at again.
    pub async fn run(self, inspection: Inspection) -> Result<Option<SubmissionId>> {
        let app = &self.visit.app;
        // The file is stored first, so that no committed upload is ever without it.
        let blob = BlobKey::for_upload();
        app.blobs.put(&blob, self.upload.content.clone()).await?;

        let decided = async {
            let mut tx = app.db.begin().await?;
            Ok::<_, Error>((self.decide(&mut tx, &blob, &inspection).await?, tx))
        };
        let unused = match decided.await {
            Ok((Decision::Accepted(id), tx)) => {
                app.handoff.leave(blob, self.visit.competition.live_revision, inspection);
                app.events.commit_with(tx, Event::JobQueued).await?;
                return Ok(Some(id));
            }
            Ok((Decision::AlreadyAccepted(id), _)) => Ok(Some(id)),
            Ok((Decision::Outdated, _)) => Ok(None),
            Err(error) => Err(error),
        };
        app.blobs.discard(&blob).await;
        unused
    }

    async fn decide(&self, tx: &mut Tx, blob: &BlobKey, inspection: &Inspection) -> Result<Decision> {
        let Self { visit, upload, phase, .. } = *self;
        let (competition, user) = (&visit.competition, visit.user()?);
        if competitions::hold(tx, competition.id).await? != competition.live_revision {
            return Ok(Decision::Outdated);
        }
        let team = match &self.sender {
            Sender::Team(team) => {
                let locked = teams::lock(tx, *team).await?;
                if teams::of_user(tx, competition.id, user.id).await?.is_none_or(|own| own.id != *team) {
                    return Ok(Decision::Outdated);
                }
                ensure_admitted(&locked)?;
                *team
            }
            Sender::Baseline(name) => self.baseline(tx, name).await?,
        };
        if let Some(key) = self.request_key
            && let Some(earlier) = submissions::with_request_key(tx, key).await?
        {
            return Ok(Decision::AlreadyAccepted(earlier));
        }
        let costs = verdict::reach(tx, visit, phase, inspection, self.sender.team(), &upload.track)
            .await?
            .into_costs()?;

        let submission = NewSubmission {
            competition: competition.id,
            phase,
            team,
            user: user.id,
            blob,
            file_name: &upload.file_name,
            size: upload.content.len(),
            only_subtask: upload.subtask.as_deref(),
            track: &upload.track,
            description: &upload.description,
            answers: &upload.answers,
            warnings: &inspection.warnings(),
            request_key: self.request_key,
            received_at: upload.received_at,
        };
        let id = submissions::insert(tx, submission).await?;
        let mut lanes = BTreeSet::new();
        for (part, cost) in inspection.parts.iter().zip(&costs) {
            let entry = match cost {
                Cost::Unchanged(entry) => entry.id,
                Cost::Charged | Cost::Free => {
                    let view = visit.round(phase, &part.subtask)?;
                    lanes.insert(Lane::of(view.subtask));
                    entries::insert(tx, id, view.record.id, team, &part.digest).await?
                }
            };
            submissions::add_part(tx, id, entry, matches!(cost, Cost::Charged)).await?;
        }
        // Failures are counted only once a program has run, so a burst would get past their cap.
        let most_waiting = visit.app.limits().scoring_failures.hits;
        if lanes.iter().any(|lane| *lane != Lane::default())
            && jobs::programs_waiting(tx, team).await? >= most_waiting
        {
            let detail = format!(
                "Your team has {most_waiting} uploads waiting for the scoring program. Send this one when some are scored."
            );
            return Err(Refusal::new(Kind::TooMany, "rate_limited", detail).into());
        }
        if lanes.is_empty() {
            fruitless_uploads(&visit.app, user).count(tx, visit.now).await?;
        }
        for lane in lanes {
            jobs::enqueue(tx, competition.id, id, competition.live_revision, lane, visit.now).await?;
        }
        Ok(Decision::Accepted(id))
    }

    async fn baseline(&self, tx: &mut Tx, name: &Name) -> Result<TeamId> {
        let visit = self.visit;
        teams::insert(tx, visit.competition.id, name, TeamStatus::Baseline, visit.now).await?;
        let team = teams::named(tx, visit.competition.id, name)
            .await?
            .filter(|team| team.status == TeamStatus::Baseline)
            .ok_or_else(|| {
                Error::conflict("name_taken", format!("\"{}\" is the name of a team.", name.as_str()))
            })?;
        teams::lock(tx, team.id).await?;
        let action = format!("Submitted the baseline \"{}\" to {}", team.name, self.phase);
        visit.organizer()?.record(tx, &action, &self.upload.description).await?;
        Ok(team.id)
    }
}
