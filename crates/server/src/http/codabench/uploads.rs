//! From a dataset to a submission.

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use serde_json::{Map, Value, json};
use tallyard_competition::Question;

use super::fields::{Fields, text_of};
use super::{Answer, Failure, submissions};
use crate::app::App;
use crate::error::{Outage, Result};
use crate::http::extract::Caller;
use crate::http::upload_form::read_body;
use crate::service::numbering;
use crate::service::staged_uploads::{self, Slot};
use crate::service::upload::{self, Upload};
use crate::store::submissions::Answers;
use crate::store::users::User;

type Created = (StatusCode, Json<Value>);

pub async fn reserve(State(app): State<App>, user: Result<User>, request: Request) -> Answer<Created> {
    let (user, fields) = (user?, Fields::of_body(request).await?);
    if fields.required("type")? != "submission" {
        return Err(Failure::Field("type", "Only the type \"submission\" can be uploaded here.".to_owned()));
    }
    let limit = app.limits().upload_bytes;
    if fields
        .text("file_size")
        .and_then(|size| size.parse::<f64>().ok())
        .is_some_and(|size| size > limit as f64)
    {
        let message = format!("A file may have at most {}.", indicatif::HumanBytes(limit as u64));
        return Err(Failure::Field("file_size", message));
    }
    let reserved = staged_uploads::reserve(&app, &user, &fields.required("request_sassy_file_name")?).await?;
    let address = format!("{}/api/storage/{}", app.settings.public_url, reserved.secret.expose());
    Ok((StatusCode::CREATED, Json(json!({"key": reserved.key, "sassy_url": address}))))
}

pub async fn store(
    State(app): State<App>,
    Path(secret): Path<String>,
    mut request: Request,
) -> Answer<StatusCode> {
    let slot = Slot::open(&app, &secret.as_str().into()).await?;
    // The file counts against its owner's share of what is being received.
    request.extensions_mut().insert(Caller(Some(slot.owner.clone())));
    let file = read_body(request, app.limits().upload_bytes).await?;
    slot.fill(&app, file).await?;
    Ok(StatusCode::OK)
}

pub async fn complete(State(app): State<App>, user: Result<User>, Path(key): Path<String>) -> Answer {
    staged_uploads::ensure_filled(&app, &user?, &key).await?;
    Ok(Json(json!({"key": key})))
}

pub async fn submit(State(app): State<App>, user: Result<User>, request: Request) -> Answer<Created> {
    let (user, fields) = (user?, Fields::of_body(request).await?);
    let phase = fields.number("phase")?.ok_or_else(|| Failure::missing("phase"))?;
    let (key, tasks) = (fields.required("data")?, fields.numbers("tasks")?);
    let (visit, phase) =
        numbering::phase(&app, Some(user.clone()), phase).await.map_err(Failure::of_field("phase"))?;
    visit.admitted_team()?;

    let mut rounds = visit.rounds_of(&phase)?;
    if let Some(stray) =
        tasks.iter().find(|&&task| rounds.iter().all(|view| numbering::of_task(view) != task))
    {
        return Err(Failure::Field("tasks", format!("Task {stray} is not one of this phase.")));
    }
    rounds.retain(|view| tasks.is_empty() || tasks.contains(&numbering::of_task(view)));
    let named: Vec<String> =
        rounds.iter().filter(|_| !tasks.is_empty()).map(|view| view.subtask.id.clone()).collect();
    let answers = answers(&visit.definition().questions, &fields.object("fact_sheet_answers")?);
    let file = staged_uploads::fetch(&visit, &key, &rounds).await.map_err(Failure::of_field("data"))?;
    let upload = Upload {
        file_name: file.file_name,
        content: file.content,
        received_at: file.received_at,
        room: file.room,
        subtask: named.first().filter(|_| named.len() == 1).cloned(),
        among: named,
        track: fields.text("track").unwrap_or_default(),
        description: fields.text("description").unwrap_or_default(),
        answers,
        baseline: None,
        idempotency_key: None,
        is_refereed: false,
    };
    let id = upload::submit(visit, &phase, upload).await?;
    let shown = submissions::open_family(&app, user, id).await;
    let mut created = shown.map_err(|error| error.told_as(Outage::Accepted(id)))?.remove(0);
    created["data"] = key.into();
    Ok((StatusCode::CREATED, Json(created)))
}

/// A fact sheet's keys may be any text, of which a question's id keeps the letters and digits. A checkbox has
/// become two choices.
fn answers(questions: &[Question], sheet: &Map<String, Value>) -> Answers {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let answer = |(key, value): (&String, &Value)| {
        let question = questions.iter().find(|question| question.id == *key);
        let question =
            question.or_else(|| questions.iter().find(|question| letters(&question.id) == letters(key)));
        let as_word = value.as_bool().map(|is_checked| if is_checked { "yes" } else { "no" });
        let mut choices = question.into_iter().flat_map(|question| &question.choices);
        let choice = choices.find(|choice| as_word.is_some_and(|word| choice.eq_ignore_ascii_case(word)));
        (
            question.map_or(key, |question| &question.id).clone(),
            choice.cloned().unwrap_or_else(|| text_of(value)),
        )
    };
    sheet.iter().map(answer).collect()
}
