//! Uploading predictions, or only checking them.

use askama::Template;
use axum::extract::{Path, Query, Request};
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use tallyard_competition::rules::quota::Period;
use tallyard_competition::{Phase, Question};

use super::commands::Commands;
use super::form::read_with_file;
use super::frame::Frame;
use super::link::Link;
use super::{format, rules};
use crate::error::{Error, Result};
use crate::http::routes::Routes;
use crate::secret::random_code;
use crate::service::catalog::Stage;
use crate::service::quota::{self, SubtaskQuota};
use crate::service::upload::{self, DryRun};
use crate::service::visit::{RoundView, Visit};
use crate::store::users::User;

/// More slots than this are only counted, not drawn.
const MOST_DRAWN_SLOTS: u32 = 20;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/submit", get(show_current))
        .add("/c/{slug}/submit/{phase}", get(show_phase).post(submit))
}

#[derive(Template)]
#[template(path = "upload.html")]
struct UploadPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    phase: &'a Phase,
    phases: Vec<Link>,
    rounds: Vec<RoundStanding<'a>>,
    is_open: bool,
    is_admitted: bool,
    is_organizer: bool,
    feedback: Vec<String>,
    file_hint: String,
    /// Makes a double click, or a retry after a lost answer, one submission.
    key: String,
    checked: Option<DryRun>,
    commands: Commands,
}

struct RoundStanding<'a> {
    view: RoundView<'a>,
    stage: Stage,
    quota: Option<SubtaskQuota>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SubmitQuery {
    key: Option<String>,
    #[serde(default, deserialize_with = "crate::text::flag")]
    dry_run: bool,
}

async fn show_current(frame: Frame, visit: Visit) -> Result<Response> {
    let now = visit.now.timestamp();
    // The round that opened last among the open ones; or else the next to open, or the last to have opened.
    let current = visit
        .rounds()
        .min_by_key(|view| (Stage::of(view.window, now), view.window.opens.duration_since(now).abs()));
    let phase = &current.ok_or_else(|| Error::not_found("phase here"))?.round.phase;
    show(&frame, &visit, phase, None).await
}

async fn show_phase(
    frame: Frame,
    visit: Visit,
    Path((_, phase)): Path<(String, String)>,
) -> Result<Response> {
    show(&frame, &visit, &phase, None).await
}

async fn submit(
    frame: Frame,
    user: User,
    // Refuses an organizer who is only previewing.
    _: Visit,
    Path((slug, phase)): Path<(String, String)>,
    Query(query): Query<SubmitQuery>,
    request: Request,
) -> Result<Response> {
    let (form, typed) = read_with_file(request, frame.app.limits().upload_bytes).await;
    let upload = form.and_then(|form| form.into_upload(query.key));
    // Opened only now, so that a slow upload meets the rules as they are when it ends.
    let visit = Visit::open(&frame.app, Some(user), &slug).await?;
    let checked = match upload {
        Ok(upload) if query.dry_run => upload::dry_run(visit.clone(), &phase, upload).await,
        Ok(upload) => match upload::submit(visit.clone(), &phase, upload).await {
            Ok(id) => return Ok(frame.redirect(&format!("/submissions/{id}"))),
            Err(error) => Err(error),
        },
        Err(error) => Err(error),
    };
    match checked {
        Ok(checked) => show(&frame.keeping("upload", typed), &visit, &phase, Some(checked)).await,
        Err(error) => show(&frame.refused("upload", typed, error)?, &visit, &phase, None).await,
    }
}

async fn show(frame: &Frame, visit: &Visit, phase: &str, checked: Option<DryRun>) -> Result<Response> {
    let phase = visit.phase(phase)?;
    let views = visit.rounds_of(&phase.id)?;
    let quotas = if visit.team.is_some() { quota::of_own_team(visit, &phase.id).await? } else { Vec::new() };
    let mut quotas = quotas.into_iter();
    let rounds: Vec<_> = views
        .iter()
        .map(|&view| RoundStanding {
            view,
            stage: Stage::of(view.window, visit.now.timestamp()),
            // A team has one run of active learning, whatever the quota.
            quota: quotas.next().filter(|_| view.round.active.is_none()),
        })
        .collect();
    let link = |other: &Phase| {
        Link::new(
            format!("/c/{}/submit/{}", visit.competition.slug, other.id),
            &other.title,
            other.id == phase.id,
        )
    };
    let feedback =
        format::grouped(views.iter().map(|view| (rules::feedback(visit, view), view.subtask.title.as_str())));
    let feedback = feedback.into_iter().map(|(words, subtasks)| match subtasks.len() == views.len() {
        true => words,
        false => format!("{}: {words}", subtasks.join(", ")),
    });
    frame.render(UploadPage {
        frame,
        visit,
        phase,
        phases: visit.definition().phases.iter().map(link).collect(),
        is_open: rounds.iter().any(|round| round.stage == Stage::Open),
        rounds,
        is_admitted: visit.admitted_team().is_ok(),
        is_organizer: visit.organizer().is_ok(),
        feedback: feedback.collect(),
        file_hint: format!(
            "A zip, or the bare file of a subtask that has only one. Up to {}.",
            format::size(frame.app.limits().upload_bytes)
        ),
        key: random_code(),
        checked,
        commands: Commands::for_upload(visit, &phase.id),
    })
}

pub(super) fn track_options(visit: &Visit) -> Vec<(&str, &str)> {
    visit.definition().tracks.iter().map(|track| (track.id.as_str(), track.title.as_str())).collect()
}

pub(super) fn choices(question: &Question) -> Vec<(&String, &String)> {
    question.choices.iter().zip(&question.choices).collect()
}

pub(super) fn hint(question: &Question) -> &'static str {
    if question.public { "Shown on the leaderboard." } else { "" }
}

impl UploadPage<'_> {
    fn subtask_options(&self) -> Vec<(&str, &str)> {
        self.rounds
            .iter()
            .filter(|round| round.view.round.active.is_none() || self.is_organizer)
            .map(|round| (round.view.subtask.id.as_str(), round.view.subtask.title.as_str()))
            .collect()
    }

    fn title_of<'t>(&'t self, subtask: &'t str) -> &'t str {
        self.visit.definition().subtask(subtask).map_or(subtask, |subtask| &subtask.title)
    }

    fn period(&self, period: &Period) -> &'static str {
        match period {
            Period::Total => "in all",
            Period::Day => "today",
            Period::Week => "this week",
        }
    }
}

impl RoundStanding<'_> {
    /// Whether each slot of the tightest limit is still free.
    fn slots(&self) -> Vec<bool> {
        let Some(quota) = &self.quota else { return Vec::new() };
        let tightest = quota.limits.iter().min_by_key(|limit| limit.limit.saturating_sub(limit.used));
        let used = tightest.map_or(0, |limit| limit.used);
        let all = used.saturating_add(quota.left.unwrap_or(0));
        if all > MOST_DRAWN_SLOTS { Vec::new() } else { (0..all).map(|slot| slot >= used).collect() }
    }
}
