//! Importing bundles.

use axum::Json;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::Result;
use crate::http::upload_form::read_body;
use crate::service::importing::{self, ImportOptions, ImportedDraft};
use crate::service::publishing;
use crate::store::users::User;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(import_bundle))
}

/// Create a draft from a zipped CodaLab or Codabench bundle
#[utoipa::path(post, path = "/imports", tag = "competitions",
    params(ImportOptions),
    request_body(content = Binary, content_type = "application/zip"),
    responses((status = 201, body = ImportedDraft)))]
async fn import_bundle(
    State(app): State<App>,
    user: User,
    Query(options): Query<ImportOptions>,
    request: Request,
) -> Result<(StatusCode, Json<ImportedDraft>)> {
    // Asked first, so that only organizers can make the server hold a body this large.
    publishing::ensure_may_save(&app, &user, None).await?;
    let zip = read_body(request, app.limits().competition_bytes).await?;
    Ok((StatusCode::CREATED, Json(importing::import(&app, &user, zip.content, options).await?)))
}
