//! One team's page, and what an organizer can do for or against that team.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use serde::Deserialize;
use tallyard_competition::{Quota, Round};

use super::at;
use super::teams::{Choice, choices, summary};
use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::{Posted, Typed};
use crate::http::pages::frame::{Frame, address};
use crate::http::routes::Routes;
use crate::service::manage::decisions::{self, Decision, Ruling};
use crate::service::manage::grants::{self, DeadlineGrant, SlotGrant, SlotRevocation};
use crate::service::manage::merge::{self, Merge};
use crate::service::manage::refunds;
use crate::service::manage::teams::{self, TeamFile};
use crate::service::submissions::{self, Paging, SubmissionList};
use crate::service::visit::Visit;
use crate::store::ids::{EntryId, TeamId};
use crate::store::teams::TeamStatus;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/teams/{team}", get(show))
        .add("/c/{slug}/manage/teams/{team}/decision", post(decide))
        .add("/c/{slug}/manage/teams/{team}/slots", post(grant_slots))
        .add("/c/{slug}/manage/teams/{team}/slots/revoke", post(revoke_slots))
        .add("/c/{slug}/manage/teams/{team}/deadline", post(grant_deadline))
        .add("/c/{slug}/manage/teams/{team}/refund", post(refund))
        .add("/c/{slug}/manage/teams/{team}/merge", post(merge))
}

type TeamPath = Path<(String, TeamId)>;

#[derive(Template)]
#[template(path = "manage/team.html")]
struct TeamPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    file: &'a TeamFile,
    here: String,
    history: String,
    uploads: SubmissionList,
    choices: Vec<Choice>,
    rounds_with_quota: Vec<(String, String)>,
    rounds_with_extras: Vec<(String, String)>,
    rounds_that_close: Vec<(String, String)>,
    refundable: Vec<(EntryId, String)>,
    may_merge: bool,
}

async fn show(frame: Frame, Managing(visit): Managing, Path((_, team)): TeamPath) -> Result<Response> {
    page(&frame, &visit, team).await
}

async fn page(frame: &Frame, visit: &Visit, team: TeamId) -> Result<Response> {
    let file = teams::one(visit.organizer()?, team).await?;
    let latest = Paging { before: None, limit: Some(10) };
    let mut refundable = Vec::new();
    for round in file.rounds.iter().filter(|round| round.quota.left.is_some()) {
        refundable.extend(round.quota.charges.iter().map(|charge| {
            (
                charge.entry,
                format!("Submission {}: {}/{}", charge.submission_id, round.phase, round.quota.subtask),
            )
        }));
    }
    refundable.sort_by_key(|(entry, _)| std::cmp::Reverse(*entry));
    frame.render(TeamPage {
        frame,
        visit,
        file: &file,
        here: address_of(visit, team),
        history: address(&at(visit, "log"), [("search", format!("\"{}\"", file.team.name).as_str())]),
        uploads: submissions::of_competition(visit.organizer()?, Some(team), latest).await?,
        choices: choices(&[file.team.status]),
        rounds_with_quota: round_options(visit, |round| round.quota != Quota::default()),
        rounds_with_extras: round_options(visit, |round| {
            let mut with_extras = file.rounds.iter().filter(|it| it.quota.extra_left > 0);
            with_extras.any(|it| it.phase == round.phase && it.quota.subtask == round.subtask)
        }),
        rounds_that_close: round_options(visit, |round| round.window.closes.is_some()),
        refundable,
        may_merge: matches!(file.team.status, TeamStatus::Active | TeamStatus::Pending),
    })
}

fn address_of(visit: &Visit, team: TeamId) -> String {
    at(visit, format!("teams/{team}"))
}

/// Each fitting round as `phase/subtask`, after its whole `phase` where that has several.
fn round_options(visit: &Visit, fits: impl Fn(&Round) -> bool) -> Vec<(String, String)> {
    let mut options = Vec::new();
    for phase in &visit.definition().phases {
        let views: Vec<_> =
            visit.rounds().filter(|view| view.round.phase == phase.id && fits(view.round)).collect();
        if views.len() > 1 {
            options.push((phase.id.clone(), format!("{}: every subtask", phase.title)));
        }
        options.extend(views.iter().map(|view| {
            (format!("{}/{}", phase.id, view.subtask.id), format!("{}: {}", phase.title, view.subtask.title))
        }));
    }
    options
}

fn phase_and_subtask(option: &str) -> (String, Option<String>) {
    match option.split_once('/') {
        Some((phase, subtask)) => (phase.to_owned(), Some(subtask.to_owned())),
        None => (option.to_owned(), None),
    }
}

/// Goes back to the team's page with the outcome's notice, or shows the form again with its refusal.
async fn finish(
    frame: Frame,
    visit: &Visit,
    team: TeamId,
    (form, typed): (&'static str, Typed),
    outcome: Result<&str>,
) -> Result<Response> {
    match outcome {
        Ok(notice) => Ok(frame.done(&address_of(visit, team), notice)),
        Err(error) => page(&frame.refused(form, typed, error)?, visit, team).await,
    }
}

#[derive(Deserialize)]
struct DecisionForm {
    decision: Decision,
    reason: String,
}

async fn decide(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<DecisionForm>,
) -> Result<Response> {
    let ruling = Ruling { decision: form.decision, teams: [team].into(), reason: form.reason };
    match decisions::decide(visit.organizer()?, &ruling).await {
        Ok(ruled) => Ok(frame.done(&address_of(&visit, team), &summary(ruling.decision, &ruled))),
        Err(error) => page(&frame.refused("decide", typed, error)?, &visit, team).await,
    }
}

#[derive(Deserialize)]
struct SlotsForm {
    round: String,
    slots: String,
    reason: String,
}

async fn grant_slots(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<SlotsForm>,
) -> Result<Response> {
    let (phase, subtask) = phase_and_subtask(&form.round);
    // What is no number is refused like zero, with the range that is allowed.
    let grant =
        SlotGrant { phase, subtask, slots: form.slots.trim().parse().unwrap_or(0), reason: form.reason };
    let outcome = grants::grant_slots(visit.organizer()?, team, &grant).await;
    finish(frame, &visit, team, ("slots", typed), outcome.map(|()| "The extra slots are granted.")).await
}

#[derive(Deserialize)]
struct RevocationForm {
    round: String,
    reason: String,
}

async fn revoke_slots(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<RevocationForm>,
) -> Result<Response> {
    let (phase, subtask) = phase_and_subtask(&form.round);
    let revocation = SlotRevocation { phase, subtask, reason: form.reason };
    let outcome = grants::revoke_slots(visit.organizer()?, team, &revocation).await;
    finish(frame, &visit, team, ("revoke", typed), outcome.map(|()| "The extra slots are taken back.")).await
}

#[derive(Deserialize)]
struct DeadlineForm {
    round: String,
    closes: String,
    reason: String,
}

async fn grant_deadline(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<DeadlineForm>,
) -> Result<Response> {
    let (phase, subtask) = phase_and_subtask(&form.round);
    let grant = DeadlineGrant { phase, subtask, closes: form.closes, reason: form.reason };
    let outcome = grants::grant_deadline(visit.organizer()?, team, &grant).await;
    finish(frame, &visit, team, ("deadline", typed), outcome.map(|()| "The later deadline is granted.")).await
}

#[derive(Deserialize)]
struct RefundForm {
    entry: EntryId,
    reason: String,
}

async fn refund(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<RefundForm>,
) -> Result<Response> {
    let outcome = refunds::refund(visit.organizer()?, form.entry, &form.reason).await;
    finish(frame, &visit, team, ("refund", typed), outcome.map(|()| "The submission is given back.")).await
}

async fn merge(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): TeamPath,
    Posted(form, typed): Posted<Merge>,
) -> Result<Response> {
    let outcome = merge::merge(visit.organizer()?, team, &form).await;
    let shown = outcome.as_ref().map_or(team, |remaining| *remaining);
    finish(frame, &visit, shown, ("merge", typed), outcome.map(|_| "The teams are merged.")).await
}
