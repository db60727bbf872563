//! Uploading predictions, and what became of them.

use axum::Json;
use axum::extract::{Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::{Outage, Result};
use crate::http::attachment::{OPAQUE, stored_file};
use crate::http::upload_form::FileForm;
use crate::service::entries;
use crate::service::submissions::{self, EntryReport, Opened, Paging, SubmissionList, SubmissionView};
use crate::service::upload::{self, DryRun};
use crate::service::visit::Visit;
use crate::store::ids::SubmissionId;
use crate::store::users::User;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(submit))
        .routes(routes!(list_own_submissions))
        .routes(routes!(get_submission))
        .routes(routes!(get_reports))
        .routes(routes!(download_submission))
        .routes(routes!(choose_entry))
        .routes(routes!(unchoose_entry))
        .routes(routes!(withdraw_entry))
}

/// Unknown names are refused, since a misspelt `dry_run` would spend a submission.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct SubmitQuery {
    /// Answer once the upload is scored, or after a minute.
    #[serde(default, deserialize_with = "crate::text::flag")]
    wait: bool,
    /// Only validate, and tell what would be charged.
    #[serde(default, deserialize_with = "crate::text::flag")]
    dry_run: bool,
}

#[derive(Deserialize, IntoParams)]
struct WaitQuery {
    /// Answer once the upload is scored, or after a minute.
    #[serde(default, deserialize_with = "crate::text::flag")]
    wait: bool,
}

/// Answers to the competition's questions go in further fields, named `answer.ID`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(super) struct UploadForm {
    /// A zip, or the bare file of a subtask that has only one.
    file: Binary,
    /// Take only this subtask's files.
    subtask: Option<String>,
    /// Needed where the competition has tracks.
    track: Option<String>,
    description: Option<String>,
    /// For organizers: enter the upload as the baseline of this name.
    baseline: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ReportList {
    reports: Vec<EntryReport>,
}

/// Upload predictions for one or more subtasks
#[utoipa::path(post, path = "/competitions/{slug}/phases/{phase}/submissions", tag = "submissions",
    params(SubmitQuery, ("Idempotency-Key" = Option<String>, Header, description = "A retry with the same key and file gets the first answer")),
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses((status = 201, body = SubmissionView, description = "Accepted"), (status = 200, body = DryRun, description = "A valid dry run")))]
async fn submit(
    State(app): State<App>,
    user: User,
    Path((slug, phase)): Path<(String, String)>,
    Query(query): Query<SubmitQuery>,
    request: Request,
) -> Result<Response> {
    let key = request
        .headers()
        .get("idempotency-key")
        .map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
    let upload = FileForm::read(request, app.limits().upload_bytes).await?.into_upload(key)?;
    // Opened only now, so that a slow upload meets the rules as they are when it ends.
    let visit = Visit::open(&app, Some(user.clone()), &slug).await?;
    if query.dry_run {
        return Ok(Json(upload::dry_run(visit, &phase, upload).await?).into_response());
    }
    let id = upload::submit(visit, &phase, upload).await?;
    let location = [(header::LOCATION, format!("/api/v1/submissions/{id}"))];
    let shown = view(&app, user, id, query.wait).await.map_err(|error| error.told_as(Outage::Accepted(id)));
    Ok((location, shown.map(|view| (StatusCode::CREATED, view))).into_response())
}

/// An upload, with the status and scores of its entries
#[utoipa::path(get, path = "/submissions/{submission}", tag = "submissions",
    params(WaitQuery),
    responses((status = 200, body = SubmissionView)))]
async fn get_submission(
    State(app): State<App>,
    user: User,
    Path(submission): Path<SubmissionId>,
    Query(query): Query<WaitQuery>,
) -> Result<Json<SubmissionView>> {
    view(&app, user, submission, query.wait).await
}

async fn view(app: &App, user: User, id: SubmissionId, wait: bool) -> Result<Json<SubmissionView>> {
    let mut opened =
        if wait { Opened::when_scored(app, user, id).await? } else { Opened::new(app, user, id).await? };
    opened.view().await.map(Json)
}

/// Your team's uploads, newest first
#[utoipa::path(get, path = "/competitions/{slug}/team/submissions", tag = "submissions",
    params(Paging), responses((status = 200, body = SubmissionList)))]
async fn list_own_submissions(visit: Visit, Query(paging): Query<Paging>) -> Result<Json<SubmissionList>> {
    submissions::of_own_team(&visit, paging).await.map(Json)
}

/// Results by label, for the entries whose scores you may see
#[utoipa::path(get, path = "/submissions/{submission}/reports", tag = "submissions",
    responses((status = 200, body = ReportList)))]
async fn get_reports(opened: Opened) -> Result<Json<ReportList>> {
    Ok(Json(ReportList { reports: opened.reports().await? }))
}

/// The file as it was sent
#[utoipa::path(get, path = "/submissions/{submission}/file", tag = "submissions",
    responses((status = 200, body = Binary, content_type = "application/octet-stream")))]
async fn download_submission(opened: Opened) -> Result<Response> {
    let (name, content) = opened.file().await?;
    Ok(stored_file(&name, OPAQUE, content))
}

/// Choose the entry that counts for your team or, under `chosen_many`, one more
#[utoipa::path(post, path = "/submissions/{submission}/entries/{subtask}/choose", tag = "submissions",
    responses((status = 204)))]
async fn choose_entry(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<StatusCode> {
    entries::choose(&opened, &subtask).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take the choice of an entry back
#[utoipa::path(post, path = "/submissions/{submission}/entries/{subtask}/unchoose", tag = "submissions",
    responses((status = 204)))]
async fn unchoose_entry(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<StatusCode> {
    entries::unchoose(&opened, &subtask).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Withdraw an entry for good. It stays charged
#[utoipa::path(post, path = "/submissions/{submission}/entries/{subtask}/withdraw", tag = "submissions",
    responses((status = 204)))]
async fn withdraw_entry(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<StatusCode> {
    entries::withdraw(&opened, &subtask).await?;
    Ok(StatusCode::NO_CONTENT)
}
