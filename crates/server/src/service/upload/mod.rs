//! The one door in: from an uploaded file to entries and a job, or to a refusal that costs nothing.

mod admission;
mod answers;
pub(crate) mod inspection;
mod verdict;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tallyard_competition::archive;
use tokio::sync::OwnedSemaphorePermit;
use tracing::Instrument;
use utoipa::ToSchema;

use self::admission::Admission;
use self::inspection::Inspection;
use self::verdict::{Cost, Sender};
use super::intake::Room;
use super::throttle::Throttle;
use super::visit::Visit;
use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Fault, Kind, Outage, Refusal, Result, panicked};
use crate::store::ids::{SubmissionId, TeamId};
use crate::store::refusals;
use crate::store::submissions::{self, Answers};
use crate::store::users::User;
use crate::text::{Name, prose};

#[derive(Clone, Debug)]
pub struct Upload {
    pub file_name: String,
    pub content: Bytes,
    /// Takes only this subtask's files.
    pub subtask: Option<String>,
    /// Unless it is empty, the files of other subtasks make no entries.
    pub among: Vec<String>,
    /// Empty in a competition without tracks.
    pub track: String,
    pub description: String,
    pub answers: Answers,
    /// An organizer's name for a reference system, which this upload is then an entry of.
    pub baseline: Option<String>,
    /// The same key with the same file gives the first answer again.
    pub idempotency_key: Option<String>,
    /// Put together by the referee of active learning, which is the only way into such a round.
    pub is_refereed: bool,
    /// When the last byte arrived. This alone decides whether the upload is on time.
    pub received_at: Time,
    pub room: Room,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DryRun {
    pub entries: Vec<DryRunEntry>,
    /// False if the files are valid but the quota would refuse them.
    pub would_be_accepted: bool,
    pub warnings: Vec<Fault>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DryRunEntry {
    pub subtask: String,
    /// Whether a real upload would use one of the subtask's submissions.
    pub charged: bool,
    pub note: Option<String>,
}

/// Stores the upload and queues its scoring. Once begun, this finishes even if the client goes away.
pub async fn submit(visit: Visit, phase: &str, upload: Upload) -> Result<SubmissionId> {
    let phase = phase.to_owned();
    let work = async move {
        let outcome = admit(visit.clone(), &phase, upload).await;
        visit.app.metrics.note_upload(&outcome);
        if let Err(Error::Refused(refusal)) = &outcome
            && let Err(error) = record(&visit, refusal).await
        {
            tracing::warn!("a refusal was not recorded: {error:#}");
        }
        outcome
    };
    let outcome = tokio::spawn(work.in_current_span()).await.map_err(panicked)?;
    outcome.map_err(|error| match error.outage() {
        None | Some(Outage::Unconfirmed) => error,
        Some(_) => error.told_as(Outage::NotAccepted),
    })
}

async fn record(visit: &Visit, refusal: &Refusal) -> Result<()> {
    let counts = refusal.code != "rate_limited" && refusal.kind != Kind::NotFound;
    let Some(user) = visit.user.as_ref().filter(|_| counts) else { return Ok(()) };
    let mut tx = visit.app.db.begin().await?;
    fruitless_uploads(&visit.app, user).count(&mut tx, visit.now).await?;
    refusals::record(&mut tx, visit.competition.id, user.id, refusal, visit.now).await?;
    tx.commit().await
}

async fn admit(mut visit: Visit, phase: &str, mut upload: Upload) -> Result<SubmissionId> {
    let user = visit.user()?.clone();
    let request_key = upload.idempotency_key.as_ref().map(|key| {
        let request =
            (user.id, visit.competition.id, phase, key, &upload.subtask, &upload.track, &upload.baseline);
        blake3::Hasher::new()
            .update(format!("{request:?}").as_bytes())
            .update(&upload.content)
            .finalize()
            .to_string()
    });
    if let Some(key) = &request_key
        && let Some(earlier) = submissions::with_request_key(&mut visit.app.db.read(), key).await?
    {
        return Ok(earlier);
    }
    fruitless_uploads(&visit.app, &user).check(&visit.app).await?;
    tidy(&mut upload)?;
    loop {
        visit.now = upload.received_at;
        let sender = sender(&visit, &upload)?;
        upload.track = track(&visit, &upload.track)?;
        if let Sender::Team(team) = sender {
            upload.answers = answers::check(&visit.definition().questions, &upload.answers)?;
            scoring_failures(&visit.app, team).check(&visit.app).await?;
        }
        let (inspection, _leave) = inspect(&visit, phase, &upload, &sender).await?;
        verdict::reach(&mut visit.app.db.read(), &visit, phase, &inspection, sender.team(), &upload.track)
            .await?
            .into_costs()?;
        let admission =
            Admission { visit: &visit, phase, upload: &upload, request_key: request_key.as_deref(), sender };
        match admission.run(inspection).await? {
            Some(id) => return Ok(id),
            // The competition or the sender's team changed while the upload was being checked.
            None => visit = visit.again().await?,
        }
    }
}

/// Tells what [`submit`] would do, and stores nothing.
pub async fn dry_run(mut visit: Visit, phase: &str, mut upload: Upload) -> Result<DryRun> {
    visit.now = upload.received_at;
    let sender = sender(&visit, &upload)?;
    count_check(&visit).await?;
    tidy(&mut upload)?;
    upload.track = track(&visit, &upload.track)?;
    let (inspection, _leave) = inspect(&visit, phase, &upload, &sender).await?;
    let mut verdict =
        verdict::reach(&mut visit.app.db.read(), &visit, phase, &inspection, sender.team(), &upload.track)
            .await?;
    let mut warnings = verdict.take_quota_faults();
    let would_be_accepted = warnings.is_empty();
    warnings.extend(inspection.warnings());
    let unread =
        "only file names were checked, since the organizers' program reads the files once you submit them";
    let parts = inspection.parts.iter().filter(|part| visit.is_scored_by_program(&part.subtask));
    warnings.extend(parts.map(|part| Fault::new(Some(&part.subtask), unread)));
    let entries = inspection.parts.iter().zip(verdict.into_costs()?).map(|(part, cost)| DryRunEntry {
        subtask: part.subtask.clone(),
        charged: matches!(cost, Cost::Charged),
        note: match cost {
            Cost::Unchanged(entry) => Some(super::submissions::unchanged_note(entry.submission_id)),
            Cost::Charged | Cost::Free => None,
        },
    });
    Ok(DryRun { entries: entries.collect(), would_be_accepted, warnings })
}

/// Counts a validation that costs no quota.
pub(super) async fn count_check(visit: &Visit) -> Result<()> {
    Throttle::new("dry runs", visit.user()?.id, visit.app.limits().dry_runs).spend_now(&visit.app).await
}

fn sender(visit: &Visit, upload: &Upload) -> Result<Sender> {
    match &upload.baseline {
        Some(name) => {
            visit.organizer().and_then(|_| Name::parse("A baseline's name", name)).map(Sender::Baseline)
        }
        None => visit.admitted_team().map(|team| Sender::Team(team.id)),
    }
}

/// There is no default track: an entry on the wrong leaderboard would claim to follow rules that it does not.
fn track(visit: &Visit, typed: &str) -> Result<String> {
    let ids: Vec<&str> = visit.definition().tracks.iter().map(|track| track.id.as_str()).collect();
    let detail = match ids.iter().find(|id| id.eq_ignore_ascii_case(typed.trim())) {
        Some(id) => return Ok((*id).to_owned()),
        None if ids.is_empty() && typed.is_empty() => return Ok(String::new()),
        None if ids.is_empty() => "This competition has no tracks, so leave `track` out.".to_owned(),
        None => format!("Name the upload's track, one of: {}. Nothing was charged.", ids.join(", ")),
    };
    Err(Error::invalid("unknown_track", detail))
}

fn tidy(upload: &mut Upload) -> Result<()> {
    upload.description = prose("The description", &upload.description, 5000)?;
    let base_name = upload.file_name.rsplit(['/', '\\']).next().unwrap_or_default();
    upload.file_name = prose("The file's name", &base_name.replace(['\n', '\t'], " "), 255)?;
    if upload.file_name.is_empty() {
        upload.file_name = "upload".to_owned();
    }
    Ok(())
}

/// An upload that unpacks to more than is usual comes with the leave to hold it.
async fn inspect(
    visit: &Visit,
    phase: &str,
    upload: &Upload,
    sender: &Sender,
) -> Result<(Inspection, Option<OwnedSemaphorePermit>)> {
    let mut rounds = visit.rounds_of(phase)?;
    if let Some(subtask) = &upload.subtask {
        let unknown = |error: Error| Error::invalid("unknown_subtask", error.to_string());
        rounds = vec![visit.round(phase, subtask).map_err(unknown)?];
    }
    let now = visit.now.timestamp();
    let is_baseline = matches!(sender, Sender::Baseline(_));
    let is_refereed = upload.subtask.is_some() && (upload.is_refereed || is_baseline);
    rounds.retain(|view| view.round.active.is_none() || is_refereed);
    if rounds.is_empty() {
        let detail = "This subtask takes its predictions one training size at a time, on its own page or through its calls.";
        return Err(Error::forbidden("refereed_round", detail));
    }
    let open: Vec<String> = rounds
        .iter()
        .filter(|view| is_baseline || view.window.contains(now))
        .map(|view| view.subtask.id.clone())
        .collect();
    if open.is_empty() {
        return Err(verdict::all_closed(visit, &rounds).into());
    }
    let within = |limits: archive::Limits| {
        let (bundle, phase, upload, open) =
            (visit.bundle.clone(), phase.to_owned(), upload.clone(), open.clone());
        visit.app.compute(move || {
            let files = archive::read_upload(&upload.file_name, upload.content, &limits)?;
            Ok::<_, archive::ArchiveError>(Inspection::of(
                &bundle,
                &phase,
                &files,
                upload.subtask.as_deref(),
                &open,
            ))
        })
    };
    let limits = visit.app.limits().upload_archive;
    let usual = visit.app.limits().intake.usual_unpacked_bytes.min(limits.max_unpacked_bytes);
    // A zip's index tells that it is larger, so the first try then inflates nothing.
    let first_try = {
        let _turn = visit.app.intake.check().await?;
        within(archive::Limits { max_unpacked_bytes: usual, ..limits }).await?
    };
    let (inspection, leave) = match first_try {
        Err(archive::ArchiveError::TooLarge { .. }) => {
            let leave = visit.app.intake.unpack_large().await?;
            (within(limits).await?, Some(leave))
        }
        inspection => (inspection, None),
    };
    let mut inspection = inspection?;
    inspection.parts.retain(|part| upload.among.is_empty() || upload.among.contains(&part.subtask));
    Ok((inspection.ensure_routed()?, leave))
}

fn fruitless_uploads(app: &App, user: &User) -> Throttle {
    Throttle::new("refused or unchanged uploads", user.id, app.limits().fruitless_uploads)
}

pub(crate) fn scoring_failures(app: &App, team: TeamId) -> Throttle {
    Throttle::new("uploads that could not be scored", team, app.limits().scoring_failures)
}
