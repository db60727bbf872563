//! Refereed active learning.

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use super::submissions::UploadForm;
use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{ZIP, attachment};
use crate::http::extract::{Managing, Member};
use crate::http::upload_form::FileForm;
use crate::service::active::{self, LabelRequest, Run, StepTaken};
use crate::store::ids::TeamId;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_own_run))
        .routes(routes!(download_pool))
        .routes(routes!(download_labels, ask_for_labels))
        .routes(routes!(send_step))
        .routes(routes!(get_run_of_team))
}

/// Whose turn it is, and which documents your team has
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/active/{subtask}", tag = "active learning",
    responses((status = 200, body = Run)))]
async fn get_own_run(
    Member(visit): Member,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
) -> Result<Json<Run>> {
    active::own_run(&visit, &visit.round(&phase, &subtask)?).await.map(Json)
}

/// The pool's documents without labels
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/active/{subtask}/pool", tag = "active learning",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_pool(
    Member(visit): Member,
    Path((slug, phase, subtask)): Path<(String, String, String)>,
) -> Result<Response> {
    let zip = active::texts(&visit, &visit.round(&phase, &subtask)?).await?;
    Ok(attachment(&format!("{slug}-pool.zip"), ZIP, zip))
}

/// The labelled documents that your team has so far
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/active/{subtask}/labels", tag = "active learning",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_labels(
    Member(visit): Member,
    Path((slug, phase, subtask)): Path<(String, String, String)>,
) -> Result<Response> {
    let zip = active::labels(&visit, &visit.round(&phase, &subtask)?).await?;
    Ok(attachment(&format!("{slug}-labelled.zip"), ZIP, zip))
}

/// Spend budget on the labels of more documents
#[utoipa::path(post, path = "/competitions/{slug}/phases/{phase}/active/{subtask}/labels", tag = "active learning",
    responses((status = 200, body = Run)))]
async fn ask_for_labels(
    Member(visit): Member,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Json(request): Json<LabelRequest>,
) -> Result<Json<Run>> {
    active::ask(&visit, &visit.round(&phase, &subtask)?, &request).await.map(Json)
}

/// Send the predictions for one training size. The last size makes the submission, with its track and answers
#[utoipa::path(post, path = "/competitions/{slug}/phases/{phase}/active/{subtask}/predictions/{size}", tag = "active learning",
    request_body(content = UploadForm, content_type = "multipart/form-data"), responses((status = 200, body = StepTaken)))]
async fn send_step(
    State(app): State<App>,
    Member(visit): Member,
    Path((_slug, phase, subtask, size)): Path<(String, String, String, usize)>,
    request: Request,
) -> Result<Json<StepTaken>> {
    let upload = FileForm::read(request, app.limits().upload_bytes).await?.into_upload(None)?;
    active::predict(&visit, &visit.round(&phase, &subtask)?, size, upload).await.map(Json)
}

/// The documents that a team chose, and when
#[utoipa::path(get, path = "/competitions/{slug}/manage/teams/{team}/active/{phase}/{subtask}", tag = "active learning",
    responses((status = 200, body = Run)))]
async fn get_run_of_team(
    Managing(visit): Managing,
    Path((_slug, team, phase, subtask)): Path<(String, TeamId, String, String)>,
) -> Result<Json<Run>> {
    active::run_of(visit.organizer()?, &visit.round(&phase, &subtask)?, team).await.map(Json)
}
