//! Uploads as their team, or an organizer, may see them.

use std::collections::HashMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tallyard_scorer::{Report, Scores};
use utoipa::ToSchema;

use super::standings::AllTracks;
use super::visit::{GoldPart, Organizer, RoundView, Visit};
use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Fault, Result};
use crate::store::entries::{self, Part};
use crate::store::events::Event;
use crate::store::ids::{EntryId, SubmissionId, TeamId};
use crate::store::submissions::{self, Answers, Submission};
use crate::store::users::User;
use crate::store::{jobs, results};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Scored,
    Failed,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SubmissionView {
    pub id: SubmissionId,
    pub entries: Vec<EntryView>,
    pub warnings: Vec<Fault>,
    pub competition: String,
    pub phase: String,
    pub track: Option<String>,
    pub team_id: TeamId,
    pub team: String,
    /// An organizer sent it as a reference system, which `team` then names.
    pub baseline: bool,
    pub sender: String,
    pub file_name: String,
    pub size: i64,
    pub description: String,
    #[schema(value_type = HashMap<String, String>)]
    pub answers: Answers,
    pub received_at: Time,
    /// From 1, while the upload waits to be scored.
    pub queue_position: Option<i64>,
    /// Whether a scoring program is at work on it now.
    pub running: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntryView {
    pub id: EntryId,
    pub subtask: String,
    pub status: Status,
    /// Whether this upload used one of the subtask's submissions.
    pub charged: bool,
    /// Null until scored, and while hidden.
    #[schema(value_type = Option<HashMap<String, Option<f64>>>)]
    pub scores: Option<Scores>,
    /// Which part of the gold the scores are on.
    pub part: GoldPart,
    /// Why it failed, was free, or shows no scores under the ladder.
    pub note: Option<String>,
    /// The earlier upload whose entry has these very files.
    pub unchanged_from: Option<SubmissionId>,
    pub withdrawn: bool,
    pub chosen: bool,
    /// Whether it stands for the team on the leaderboard. Null while scores are hidden.
    pub counts: Option<bool>,
}

/// An entry's scores in full.
#[derive(Debug, Serialize, ToSchema)]
pub struct EntryReport {
    pub entry: EntryId,
    pub subtask: String,
    pub signature: String,
    /// `scores`, `counts`, `tables` by label or slot, and `confusion`.
    #[schema(value_type = Object)]
    pub report: Report,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Only uploads older than this one.
    pub before: Option<SubmissionId>,
    /// 50 by default, 200 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SubmissionList {
    /// Newest first.
    pub submissions: Vec<SubmissionView>,
    /// The value of `before` for the next page, if there is one.
    pub next: Option<SubmissionId>,
}

/// An upload that the visitor may see: their own team's or, for an organizer, any.
pub struct Opened {
    pub visit: Visit,
    pub(super) submission: Submission,
}

impl SubmissionView {
    pub fn is_queued(&self) -> bool {
        self.entries.iter().any(|entry| entry.status == Status::Queued)
    }
}

impl Opened {
    pub async fn new(app: &App, user: User, id: SubmissionId) -> Result<Self> {
        // Another team's upload is answered like one that does not exist.
        let missing = || Error::not_found(format!("submission {id} of your team"));
        let submission = submissions::by_id(&mut app.db.read(), id).await?.ok_or_else(missing)?;
        let visit =
            Visit::open(app, Some(user), &submission.competition).await.map_err(|error| match error {
                Error::Refused(_) => missing(),
                internal => internal,
            })?;
        let is_own = visit.team.as_ref().is_some_and(|team| team.id == submission.team_id);
        if is_own || visit.organizer().is_ok() { Ok(Self { visit, submission }) } else { Err(missing()) }
    }

    /// Opens an upload once it has left the queue, or when the longest wait is over or the process is stopping.
    pub async fn when_scored(app: &App, user: User, id: SubmissionId) -> Result<Self> {
        let mut events = app.events.subscribe();
        let opened = Self::new(app, user, id).await?;
        let scored = async {
            while jobs::is_pending(&mut app.db.read(), id, opened.visit.competition.live_revision).await? {
                events.wait(|event| event == Event::Scored(opened.submission.team_id)).await;
            }
            Ok::<(), Error>(())
        };
        let wait = tokio::time::timeout(app.limits().longest_wait, scored);
        app.draining.run_until_cancelled(wait).await.and_then(Result::ok).transpose()?;
        Ok(Self { visit: opened.visit.again().await?, ..opened })
    }

    pub async fn view(&self) -> Result<SubmissionView> {
        let mut views = describe(&self.visit, vec![self.submission.clone()], None).await?;
        Ok(views.remove(0))
    }

    /// The reports that the visitor may see now.
    pub async fn reports(&self) -> Result<Vec<EntryReport>> {
        let conn = &mut self.visit.app.db.read();
        let range = (self.submission.id, self.submission.id);
        let mut reports = Vec::new();
        for view in self.visit.rounds_of(&self.submission.phase)? {
            let Some(clearance) = view.own_scores() else { continue };
            for Part { entry, .. } in entries::parts(conn, view.scoring, range, None).await? {
                reports.extend(results::details(conn, clearance, entry.id).await?.map(|details| {
                    EntryReport {
                        entry: entry.id,
                        subtask: view.subtask.id.clone(),
                        signature: details.signature,
                        report: details.report.0,
                    }
                }));
            }
        }
        Ok(reports)
    }

    /// The file as it was sent, with its name.
    pub async fn file(&self) -> Result<(String, Bytes)> {
        Ok((self.submission.file_name.clone(), self.visit.app.blobs.get(&self.submission.blob).await?))
    }
}

pub async fn of_own_team(visit: &Visit, paging: Paging) -> Result<SubmissionList> {
    list(visit, Some(visit.own_team()?.id), paging).await
}

/// Every team's uploads, or one team's.
pub async fn of_competition(
    organizer: Organizer<'_>,
    team: Option<TeamId>,
    paging: Paging,
) -> Result<SubmissionList> {
    list(organizer.visit, team, paging).await
}

async fn list(visit: &Visit, team: Option<TeamId>, paging: Paging) -> Result<SubmissionList> {
    let limit = paging.limit.unwrap_or(50).clamp(1, 200);
    let before = paging.before.unwrap_or(SubmissionId(i64::MAX));
    let conn = &mut visit.app.db.read();
    let mut found = submissions::list(conn, visit.competition.id, team, before, i64::from(limit) + 1).await?;
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let next = found.last().map(|last| last.id).filter(|_| has_more);
    Ok(SubmissionList { submissions: describe(visit, found, team).await?, next })
}

/// `uploads` are newest first, and all of the visitor's own team unless the visitor is an organizer.
async fn describe(
    visit: &Visit,
    uploads: Vec<Submission>,
    team: Option<TeamId>,
) -> Result<Vec<SubmissionView>> {
    let (Some(newest), Some(oldest)) = (uploads.first(), uploads.last()) else { return Ok(Vec::new()) };
    let range = (oldest.id, newest.id);
    let mut entries: HashMap<SubmissionId, Vec<EntryView>> = HashMap::new();
    for view in visit.rounds().filter(|view| uploads.iter().any(|upload| upload.phase == view.round.phase)) {
        for (submission, entry) in entries_in_round(visit, &view, range, team).await? {
            entries.entry(submission).or_default().push(entry);
        }
    }
    let mut views = Vec::new();
    for upload in uploads {
        let mut view = SubmissionView {
            id: upload.id,
            entries: entries.remove(&upload.id).unwrap_or_default(),
            warnings: upload.warnings.0,
            competition: upload.competition,
            phase: upload.phase,
            track: Some(upload.track).filter(|track| !track.is_empty()),
            team_id: upload.team_id,
            team: upload.team,
            baseline: upload.is_baseline,
            sender: upload.sender,
            file_name: upload.file_name,
            size: upload.size,
            description: upload.description,
            answers: upload.answers.0,
            received_at: upload.received_at,
            queue_position: None,
            running: false,
        };
        if view.is_queued() {
            view.queue_position = jobs::position(&mut visit.app.db.read(), view.id).await?;
            let is_programs = |entry: &EntryView| {
                visit.definition().subtask(&entry.subtask).is_some_and(|subtask| subtask.program.is_some())
            };
            view.running = view.entries.iter().any(is_programs)
                && jobs::is_running(&mut visit.app.db.read(), view.id, visit.now).await?;
        }
        views.push(view);
    }
    Ok(views)
}

pub(super) async fn entries_in_round(
    visit: &Visit,
    view: &RoundView<'_>,
    range: (SubmissionId, SubmissionId),
    team: Option<TeamId>,
) -> Result<Vec<(SubmissionId, EntryView)>> {
    let conn = &mut visit.app.db.read();
    let parts = entries::parts(conn, view.scoring, range, team).await?;
    let mut scores = HashMap::new();
    let mut board = None;
    if let Some(clearance) = view.own_scores().filter(|_| !parts.is_empty()) {
        scores.extend(results::of_submissions(conn, clearance, range, team).await?);
        board = Some(AllTracks::of(visit, view, clearance).await?);
    }
    let is_ladder = view.is_ladder();
    let describe = |part: Part| {
        let status = match (&part.failure, part.has_result) {
            (Some(_), _) => Status::Failed,
            (None, true) => Status::Scored,
            (None, false) => Status::Queued,
        };
        let unchanged_from = Some(part.entry.submission_id).filter(|origin| *origin != part.part_of);
        let refund_note = part.is_refunded.then(|| "An organizer gave this submission back.".to_owned());
        let step = board.as_ref().and_then(|board| board.step(part.entry.team_id, part.entry.id));
        let shown =
            scores.get(&part.entry.id).map(|scores| &scores.0).or(step).filter(|_| status == Status::Scored);
        let ladder_note = (is_ladder && status == Status::Scored && shown.is_none()).then(|| {
            format!(
                "It does not beat your best by {}, so its scores stay hidden until release.",
                view.round.ladder_margin
            )
        });
        let entry = EntryView {
            id: part.entry.id,
            subtask: view.subtask.id.clone(),
            status,
            charged: part.charged && !part.is_refunded && status != Status::Failed,
            scores: shown.cloned(),
            part: view.part(),
            note: part.failure.or(unchanged_from.map(unchanged_note)).or(refund_note).or(ladder_note),
            unchanged_from,
            withdrawn: part.entry.withdrawn_at.is_some(),
            chosen: part.is_chosen,
            counts: board
                .as_ref()
                .filter(|_| !is_ladder)
                .map(|board| board.counts(part.entry.team_id, part.entry.id)),
        };
        (part.part_of, entry)
    };
    Ok(parts.into_iter().map(describe).collect())
}

pub(super) fn unchanged_note(earlier: SubmissionId) -> String {
    format!(
        "These files equal your latest entry (submission {earlier}), so they are free and change nothing."
    )
}
