//! What has become of uploads: each entry's status, and its scores as far as the visitor may see them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tallyard_scorer::Scores;
use utoipa::ToSchema;

use crate::clock::Time;
use crate::error::{Fault, Result};
use crate::service::standings::AllTracks;
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::store::entries::{self, Part};
use crate::store::ids::{EntryId, SubmissionId, TeamId};
use crate::store::submissions::{Answers, Submission};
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

impl SubmissionView {
    pub fn is_queued(&self) -> bool {
        self.entries.iter().any(|entry| entry.status == Status::Queued)
    }
}

/// `uploads` are newest first, and all of the visitor's own team unless the visitor is an organizer. Like
/// [`entries_of`], this brings the visit up to date.
pub(super) async fn describe(
    visit: &mut Visit,
    uploads: Vec<Submission>,
    team: Option<TeamId>,
) -> Result<Vec<SubmissionView>> {
    let mut entries: HashMap<SubmissionId, Vec<EntryView>> = HashMap::new();
    for (submission, entry) in entries_of(visit, &uploads, team).await? {
        entries.entry(submission).or_default().push(entry);
    }
    let mut views = Vec::new();
    for upload in uploads {
        views.push(SubmissionView {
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
        });
    }
    add_places(visit, &mut views, team).await?;
    Ok(views)
}

async fn add_places(visit: &Visit, views: &mut [SubmissionView], team: Option<TeamId>) -> Result<()> {
    let mut queued: Vec<_> = views.iter_mut().filter(|view| view.is_queued()).collect();
    let (Some(newest), Some(oldest)) = (queued.first(), queued.last()) else { return Ok(()) };
    let range = (oldest.id, newest.id);
    for place in jobs::places(&mut visit.app.db.read(), visit.competition.id, range, team, visit.now).await? {
        if let Some(view) = queued.iter_mut().find(|view| view.id == place.submission_id) {
            (view.queue_position, view.running) = (Some(place.position), place.is_running);
        }
    }
    Ok(())
}

/// The entries of `uploads`, which are newest first, each with its upload.
///
/// Standings are only as fresh as the visit that asks for them. So its rounds are read again after the entries,
/// or one that was scored meanwhile would be told as scored, but as not counting and without its rank.
pub(in crate::service) async fn entries_of(
    visit: &mut Visit,
    uploads: &[Submission],
    team: Option<TeamId>,
) -> Result<Vec<(SubmissionId, EntryView)>> {
    let (Some(newest), Some(oldest)) = (uploads.first(), uploads.last()) else { return Ok(Vec::new()) };
    let range = (oldest.id, newest.id);
    let mut by_round = HashMap::new();
    for view in visit.rounds().filter(|view| uploads.iter().any(|upload| upload.phase == view.round.phase)) {
        by_round.insert(
            view.record.id,
            entries::parts(&mut visit.app.db.read(), view.scoring, range, team).await?,
        );
    }
    *visit = visit.with_fresh_records().await?;
    let mut described = Vec::new();
    for view in visit.rounds() {
        if let Some(parts) = by_round.remove(&view.record.id).filter(|parts| !parts.is_empty()) {
            described.extend(entries_in_round(visit, &view, parts, range, team).await?);
        }
    }
    Ok(described)
}

async fn entries_in_round(
    visit: &Visit,
    view: &RoundView<'_>,
    parts: Vec<Part>,
    range: (SubmissionId, SubmissionId),
    team: Option<TeamId>,
) -> Result<Vec<(SubmissionId, EntryView)>> {
    let mut scores = HashMap::new();
    let mut board = None;
    if let Some(clearance) = view.own_scores() {
        scores.extend(results::of_submissions(&mut visit.app.db.read(), clearance, range, team).await?);
        let only = parts.first().map(|part| part.entry.team_id);
        let only = only.filter(|team| parts.iter().all(|part| part.entry.team_id == *team));
        board = Some(AllTracks::of(visit, view, clearance, only).await?);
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
                "Its score is undefined or does not beat your best by {}, so it stays hidden until release.",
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

pub(in crate::service) fn unchanged_note(earlier: SubmissionId) -> String {
    format!(
        "These files equal your latest entry (submission {earlier}), so they are free and change nothing."
    )
}
