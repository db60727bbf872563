//! A team's uploads, one upload's results, and choosing or withdrawing an entry.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::{get, post};
use tallyard_competition::Counts;

use super::analysis::Summary;
use super::format::MAIN_MEASURES;
use super::frame::{self, Frame};
use super::pager::Pager;
use super::report::ReportTables;
use super::{format, rules};
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::runs::{self, RunView};
use crate::service::submissions::{self, EntryView, Opened, Paging, Status, SubmissionView};
use crate::service::visit::{RoundView, Visit};
use crate::service::{entries, leaderboards};
use crate::store::ids::SubmissionId;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/submissions", get(show_list))
        .add("/submissions/{submission}", get(show_one))
        .add("/submissions/{submission}/entries/{subtask}/choose", post(choose))
        .add("/submissions/{submission}/entries/{subtask}/unchoose", post(unchoose))
        .add("/submissions/{submission}/entries/{subtask}/withdraw", post(withdraw))
}

#[derive(Template)]
#[template(path = "submissions.html")]
struct ListPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    /// Each upload that has entries which did not fail, with those.
    uploads: Vec<(&'a SubmissionView, Vec<Entry<'a>>)>,
    failed: Vec<Entry<'a>>,
    is_live: bool,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    upload: &'a SubmissionView,
    size: String,
    /// Each question's label, with its answer.
    answers: Vec<(&'a str, &'a str)>,
    results: Vec<EntryResult<'a>>,
}

struct Entry<'a> {
    visit: &'a Visit,
    upload: &'a SubmissionView,
    entry: &'a EntryView,
    round: RoundView<'a>,
}

struct EntryResult<'a> {
    shown: Entry<'a>,
    /// Where this entry stands for its team on a leaderboard that the visitor may see.
    rank: Option<u32>,
    tables: Option<ReportTables<'a>>,
    charts: Option<Summary>,
    run: Option<RunView>,
}

async fn show_list(frame: Frame, visit: Visit, Query(paging): Query<Paging>) -> Result<Response> {
    let list = submissions::of_own_team(&visit, paging).await?;
    let (mut uploads, mut failed) = (Vec::new(), Vec::new());
    for upload in &list.submissions {
        let (failures, others): (Vec<_>, Vec<_>) = Entry::all_of(&visit, upload)?
            .into_iter()
            .partition(|shown| shown.entry.status == Status::Failed);
        failed.extend(failures);
        uploads.extend((!others.is_empty()).then_some((upload, others)));
    }
    let is_live = list.submissions.iter().any(SubmissionView::is_queued);
    let pager = Pager::by_cursor(&frame, list.next);
    frame.render(ListPage { frame: &frame, visit: &visit, uploads, failed, is_live, pager })
}

async fn show_one(frame: Frame, mut opened: Opened) -> Result<Response> {
    let (upload, reports) = (&opened.view().await?, opened.reports().await?);
    let visit = &opened.visit;
    let mut results = Vec::new();
    for shown in Entry::all_of(visit, upload)? {
        let board = shown.round.in_track(upload.track.as_deref())?;
        let place = leaderboards::place_of(visit, &board, upload.team_id, Some(shown.entry.id)).await?;
        let report = reports.iter().find(|report| report.entry == shown.entry.id);
        let charts = match shown.entry.scores {
            Some(_) if shown.round.subtask.program.is_none() => {
                Some(Summary::of(visit, board, shown.entry.id).await?)
            }
            _ => None,
        };
        results.push(EntryResult {
            run: runs::if_shown(&opened, &shown.round).await?,
            charts,
            rank: place.and_then(|place| place.rank),
            tables: report.map(ReportTables::of),
            shown,
        });
    }
    let questions = visit.definition().questions.iter();
    let answers = questions
        .filter_map(|question| Some((question.label.as_str(), upload.answers.get(&question.id)?.as_str())));
    let is_own = visit.is_member_of(upload.team_id);
    let frame =
        frame.under(format!("/c/{}/{}", upload.competition, if is_own { "submissions" } else { "manage" }));
    let size = format::size(upload.size);
    frame.render(SubmissionPage { frame: &frame, visit, upload, size, answers: answers.collect(), results })
}

async fn choose(
    frame: Frame,
    opened: Opened,
    Path((id, subtask)): Path<(SubmissionId, String)>,
) -> Result<Response> {
    let notice = format!("Submission {id} is now your team’s choice for this subtask.");
    frame.after(entries::choose(&opened, &subtask).await, frame.next(), &notice)
}

async fn unchoose(
    frame: Frame,
    opened: Opened,
    Path((id, subtask)): Path<(SubmissionId, String)>,
) -> Result<Response> {
    let notice = format!("Submission {id} is no longer chosen for this subtask.");
    frame.after(entries::unchoose(&opened, &subtask).await, frame.next(), &notice)
}

async fn withdraw(
    frame: Frame,
    opened: Opened,
    Path((_, subtask)): Path<(SubmissionId, String)>,
) -> Result<Response> {
    frame.after(entries::withdraw(&opened, &subtask).await, frame.next(), "The entry is withdrawn.")
}

impl<'a> Entry<'a> {
    fn all_of(visit: &'a Visit, upload: &'a SubmissionView) -> Result<Vec<Self>> {
        let shown = |entry: &'a EntryView| {
            Ok(Self { visit, upload, entry, round: visit.round(&upload.phase, &entry.subtask)? })
        };
        upload.entries.iter().map(shown).collect()
    }

    fn primary_score(&self) -> Option<f64> {
        self.entry.scores.as_ref()?.get(&self.round.primary().name)
    }

    fn release(&self) -> String {
        rules::release(self.visit, &self.round)
    }

    /// Tells an organizer what the scorer's `show` comes to.
    fn what_teams_see(&self) -> String {
        let shown = self.round.subtask.scorer.program().map(|program| program.shown).unwrap_or_default();
        let parts = [(shown.details, "detailed results"), (shown.logs, "log"), (shown.output, "output")];
        let names: Vec<&str> =
            parts.iter().filter(|(is_shown, _)| *is_shown).map(|(_, name)| *name).collect();
        match names.is_empty() {
            true => "The team sees none of this.".to_owned(),
            false => format!("Once the team sees its full scores, it also sees: {}.", names.join(", ")),
        }
    }

    /// Whether to offer the button. The use case decides.
    fn may_withdraw(&self) -> bool {
        let is_own = self.visit.admitted_team().is_ok_and(|team| team.id == self.upload.team_id);
        let is_open = self.round.window.contains(self.visit.now.timestamp());
        (self.upload.baseline || (is_own && is_open))
            && !self.entry.withdrawn
            && self.entry.status != Status::Failed
            && self.entry.unchanged_from.is_none()
    }

    fn may_choose(&self) -> bool {
        self.may_withdraw() && self.round.round.counts.is_by_choice() && !self.entry.chosen
    }

    fn may_unchoose(&self) -> bool {
        self.may_withdraw() && self.round.round.counts == Counts::ChosenMany && self.entry.chosen
    }

    /// The address of an act that then leads back to the page being shown.
    fn act(&self, frame: &Frame, verb: &str) -> String {
        let path = format!("/submissions/{}/entries/{}/{verb}", self.upload.id, self.entry.subtask);
        frame::address(&path, [("next", frame.with_query(&[]).as_str())])
    }
}

fn phase_title<'a>(visit: &'a Visit, upload: &'a SubmissionView) -> &'a str {
    visit.definition().phase(&upload.phase).map_or(&upload.phase, |phase| &phase.title)
}

/// The logs that have any text, with their titles.
fn logs(run: &RunView) -> Vec<(&'static str, &str)> {
    let logs = [("Standard output", &run.stdout), ("Standard error", &run.stderr)].into_iter();
    logs.filter_map(|(title, text)| Some((title, text.as_deref().filter(|text| !text.trim().is_empty())?)))
        .collect()
}
