//! An upload as one submission or, where it has several entries, as a parent with a child for each.

use axum::Json;
use axum::extract::{Path, RawQuery, State};
use serde_json::{Value, json};
use tallyard_scorer::Scores;

use super::competitions::describe_task;
use super::fields::Fields;
use super::{Answer, number};
use crate::app::App;
use crate::error::{Error, Result};
use crate::service::columns::{self, BoardColumn};
use crate::service::submissions::{self, EntryView, Opened, Paging, Status, SubmissionView};
use crate::service::visit::{RoundView, Visit};
use crate::service::{catalog, numbering};
use crate::store::ids::{EntryId, SubmissionId};
use crate::store::users::User;

/// A child's id is its parent's plus this many times its task's.
const CHILD_STEP: i64 = 1_000_000_000;
/// A list ends with the page of uploads that reaches this length.
const LONGEST_LIST: usize = 1000;

pub async fn one(State(app): State<App>, user: Result<User>, Path(segment): Path<String>) -> Answer {
    let (user, id) = (user?, number(&segment)?);
    let found = open_family(&app, user, SubmissionId(id % CHILD_STEP))
        .await?
        .into_iter()
        .find(|member| member["id"] == id);
    Ok(Json(found.ok_or_else(|| Error::not_found(format!("submission {id} of your team")))?))
}

/// Those of the caller's teams, newest first in each competition.
pub async fn list(State(app): State<App>, user: Result<User>, RawQuery(query): RawQuery) -> Answer {
    let (user, query) = (user?, Fields::of_form(query.unwrap_or_default().as_bytes())?);
    let (phase, competition) = (query.number("phase")?, query.number("phase__competition")?);
    let (status, search) = (query.text("status"), query.text("search").unwrap_or_default().to_lowercase());
    let is_wanted = |member: &Value| {
        let holds_search =
            |field: &str| member[field].as_str().is_some_and(|text| text.to_lowercase().contains(&search));
        phase.is_none_or(|phase| member["phase"] == phase)
            && status.as_ref().is_none_or(|status| member["status"] == *status)
            && ["filename", "description", "owner"].into_iter().any(holds_search)
    };
    let mut listed = Vec::new();
    for summary in catalog::list(&app, Some(&user)).await? {
        if !summary.you_take_part || competition.is_some_and(|wanted| summary.id.0 != wanted) {
            continue;
        }
        let visit = Visit::open(&app, Some(user.clone()), &summary.slug).await?;
        let phases = &visit.definition().phases;
        let may_match =
            phase.is_none_or(|wanted| phases.iter().any(|it| numbering::of_phase(&visit, &it.id) == wanted));
        let mut next = may_match.then_some(Paging { before: None, limit: Some(u32::MAX) });
        while let Some(paging) = next.filter(|_| listed.len() < LONGEST_LIST) {
            let page = submissions::of_own_team(&visit, paging).await?;
            for upload in &page.submissions {
                listed.extend(family(&visit, upload)?.into_iter().filter(is_wanted));
            }
            next = page.next.map(|before| Paging { before: Some(before), ..paging });
        }
    }
    Ok(Json(listed.into()))
}

pub async fn open_family(app: &App, user: User, id: SubmissionId) -> Result<Vec<Value>> {
    let mut opened = Opened::new(app, user, id).await?;
    let upload = opened.view().await?;
    family(&opened.visit, &upload)
}

/// The submission, followed by its children.
fn family(visit: &Visit, upload: &SubmissionView) -> Result<Vec<Value>> {
    let mut parent = json!({
        "id": upload.id, "pk": upload.id, "phase": numbering::of_phase(visit, &upload.phase),
        "phase_name": visit.phase(&upload.phase)?.title, "owner": upload.sender, "organization": null,
        "filename": upload.file_name, "description": upload.description, "created_when": upload.received_at,
        "fact_sheet_answers": upload.answers, "is_public": false, "status": status_name(upload.is_queued(), false),
        "status_details": null, "task": null, "scores": [], "on_leaderboard": false,
        "has_children": false, "children": [], "parent": null,
    });
    let mut children = Vec::new();
    for entry in &upload.entries {
        let view = visit.round(&upload.phase, &entry.subtask)?;
        let mut child = parent.clone();
        add_result(&mut child, &view, entry);
        if upload.entries.len() == 1 {
            return Ok(vec![child]);
        }
        let id = upload.id.0 + CHILD_STEP * numbering::of_task(&view);
        (child["id"], child["pk"], child["parent"]) = (id.into(), id.into(), upload.id.0.into());
        children.push(child);
    }
    parent["has_children"] = true.into();
    parent["children"] = children.iter().map(|child| child["id"].clone()).collect();
    parent["on_leaderboard"] = children.iter().any(|child| child["on_leaderboard"] == true).into();
    Ok(std::iter::once(parent).chain(children).collect())
}

fn add_result(submission: &mut Value, view: &RoundView<'_>, entry: &EntryView) {
    let is_withheld = entry.status == Status::Scored && entry.scores.is_none();
    let withheld = is_withheld.then_some("The scores are hidden until they are released.");
    let mut shown = Vec::<BoardColumn>::new();
    for column in view.on_each_board().flat_map(|view| columns::shown(&view)) {
        if shown.iter().all(|earlier| earlier.measure != column.measure) {
            shown.push(column);
        }
    }
    let scores =
        entry.scores.iter().flat_map(|scores| describe_scores(view, &shown, entry.id, scores, |_| 10));
    submission["scores"] = scores.collect();
    submission["status"] = status_name(entry.status == Status::Queued, entry.status == Status::Failed).into();
    submission["status_details"] = json!(entry.note.as_deref().or(withheld));
    submission["task"] = describe_task(view);
    submission["on_leaderboard"] = (entry.counts == Some(true)).into();
}

/// Scripts stop polling at a status that they do not know, and they all know `Running`.
fn status_name(is_queued: bool, has_failed: bool) -> &'static str {
    match (is_queued, has_failed) {
        (true, _) => "Running",
        (false, true) => "Failed",
        (false, false) => "Finished",
    }
}

/// One for each column that has a value.
pub fn describe_scores(
    view: &RoundView<'_>,
    columns: &[BoardColumn],
    entry: EntryId,
    scores: &Scores,
    decimals: fn(&BoardColumn) -> usize,
) -> Vec<Value> {
    let describe = |(index, column): (i64, &BoardColumn)| {
        Some(json!({
            "id": entry.0 * 10_000 + index, "index": index, "column_key": column.measure,
            "score": format!("{:.*}", decimals(column), scores.get(&column.measure)?),
            "precision": column.decimals, "is_primary": column.measure == view.ranked_by().name,
            "task_id": numbering::of_task(view),
        }))
    };
    (0..).zip(columns).filter_map(describe).collect()
}
