//! Competitions with their phases and tasks, and whether a phase takes a submission.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::{Map, Value, json};
use tallyard_competition::rules::quota::Period;
use tallyard_competition::{Phase, Question};

use super::{Answer, number};
use crate::app::App;
use crate::error::Result;
use crate::http::extract::Caller;
use crate::service::catalog::{self, Stage};
use crate::service::visit::{RoundView, Visit};
use crate::service::{numbering, quota};
use crate::store::teams::TeamStatus;
use crate::store::users::User;

pub async fn list(State(app): State<App>, caller: Result<Caller>) -> Answer {
    let summaries = catalog::list(&app, caller?.0.as_ref()).await?;
    let described = summaries.into_iter().map(|summary| {
        json!({
            "id": summary.id, "slug": summary.slug, "title": summary.title, "description": summary.summary,
            "created_by": "", "participants_count": summary.teams,
        })
    });
    Ok(Json(described.collect()))
}

pub async fn one(State(app): State<App>, caller: Result<Caller>, Path(segment): Path<String>) -> Answer {
    let visit = numbering::competition(&app, caller?.0, number(&segment)?).await?;
    let definition = visit.definition();
    let mut phases = Vec::new();
    for (index, phase) in definition.phases.iter().enumerate() {
        phases.push(describe_phase(&visit, index, phase).await?);
    }
    let status = visit.team.as_ref().map(|team| match team.status {
        TeamStatus::Active => "approved",
        TeamStatus::Pending => "pending",
        _ => "denied",
    });
    let fact_sheet: Map<String, Value> = definition
        .questions
        .iter()
        .map(|question| (question.id.clone(), describe_question(question)))
        .collect();
    Ok(Json(json!({
        "id": visit.competition.id, "slug": definition.slug, "title": definition.title,
        "description": definition.summary, "created_by": "", "participant_status": status,
        "fact_sheet": (!fact_sheet.is_empty()).then_some(fact_sheet), "phases": phases,
    })))
}

/// Quotas are a task's here, and a phase's there, so those of the first task are given.
async fn describe_phase(visit: &Visit, index: usize, phase: &Phase) -> Result<Value> {
    let views = visit.rounds_of(&phase.id)?;
    let windows = || views.iter().map(|view| view.window);
    let status = match Stage::of_all(windows(), visit.now.timestamp()) {
        Stage::Open => "Current",
        Stage::Upcoming => "Next",
        Stage::Closed => "Previous",
    };
    let closes: Option<Vec<_>> = windows().map(|window| window.closes).collect();
    let limits = views.first().map(|view| view.round.quota).unwrap_or_default();
    let standing = match visit.team {
        Some(_) => quota::of_own_team(visit, &phase.id).await?.into_iter().next(),
        None => None,
    };
    let today = standing.iter().flat_map(|it| &it.limits).find(|limit| limit.period == Period::Day);
    Ok(json!({
        "id": numbering::of_phase(visit, &phase.id), "index": index, "name": phase.title, "status": status,
        "start": windows().map(|window| window.opens).min(),
        "end": closes.and_then(|closes| closes.into_iter().max()),
        "max_submissions_per_day": limits.per_day, "max_submissions_per_person": limits.total,
        "used_submissions_per_day": today.map_or(0, |limit| limit.used),
        "used_submissions_per_person": standing.as_ref().map_or(0, |it| it.used),
        "tasks": views.iter().map(describe_task).collect::<Vec<_>>(),
    }))
}

pub fn describe_task(view: &RoundView<'_>) -> Value {
    json!({"id": numbering::of_task(view), "key": view.subtask.id, "name": view.subtask.title})
}

fn describe_question(question: &Question) -> Value {
    let (kind, selection) =
        if question.choices.is_empty() { ("text", json!("")) } else { ("select", json!(question.choices)) };
    json!({
        "key": question.id, "title": question.label, "type": kind, "selection": selection,
        "is_required": question.required.to_string(), "is_on_leaderboard": question.public.to_string(),
    })
}

pub async fn can_submit(State(app): State<App>, user: Result<User>, Path(segment): Path<String>) -> Answer {
    let (visit, phase) = numbering::phase(&app, Some(user?), number(&segment)?).await?;
    let reason = match visit.admitted_team() {
        Ok(_) => obstacle(&visit, &phase).await?.map(str::to_owned),
        Err(refusal) => Some(refusal.to_string()),
    };
    Ok(Json(json!({"can": reason.is_none(), "reason": reason})))
}

/// Why no task of the phase would take a submission now.
async fn obstacle(visit: &Visit, phase: &str) -> Result<Option<&'static str>> {
    let rounds = visit.rounds_of(phase)?.into_iter().zip(quota::of_own_team(visit, phase).await?);
    let open =
        rounds.filter(|(view, _)| view.round.active.is_none() && view.window.contains(visit.now.timestamp()));
    Ok(match open.map(|(_, quota)| quota.left != Some(0)).max() {
        Some(true) => None,
        Some(false) => Some("Your team has no submission left in this phase for now."),
        None => Some("This phase is not open."),
    })
}
