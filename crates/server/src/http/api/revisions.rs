//! A competition's saved revisions: download, preview, confirm and roll back.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{ZIP, stored_file};
use crate::service::publishing::{self, SaveOptions, Saved};
use crate::service::revisions::{self, Preview};
use crate::service::visit::Visit;
use crate::store::competitions::RevisionSummary;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_revisions))
        .routes(routes!(download_revision))
        .routes(routes!(get_preview, complete_preview))
        .routes(routes!(activate_revision))
}

#[derive(Serialize, ToSchema)]
struct RevisionList {
    live: i64,
    /// Newest first.
    revisions: Vec<RevisionSummary>,
}

/// Every saved revision
#[utoipa::path(get, path = "/competitions/{slug}/revisions", tag = "revisions",
    responses((status = 200, body = RevisionList)))]
async fn list_revisions(visit: Visit) -> Result<Json<RevisionList>> {
    let revisions = revisions::list(visit.organizer()?).await?;
    Ok(Json(RevisionList { live: visit.competition.live_revision, revisions }))
}

/// A revision's folder, gold included
#[utoipa::path(get, path = "/competitions/{slug}/revisions/{revision}/folder", tag = "revisions",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_revision(visit: Visit, Path((_slug, revision)): Path<(String, i64)>) -> Result<Response> {
    let (name, zip) = revisions::folder(visit.organizer()?, revision).await?;
    Ok(stored_file(&name, ZIP, zip))
}

/// The scores and ranks that a revision would change
#[utoipa::path(get, path = "/competitions/{slug}/revisions/{revision}/preview", tag = "revisions",
    responses((status = 200, body = Preview)))]
async fn get_preview(visit: Visit, Path((_slug, revision)): Path<(String, i64)>) -> Result<Json<Preview>> {
    revisions::preview(visit.organizer()?, revision).await.map(Json)
}

/// Score the entries that a revision's preview still lacks
#[utoipa::path(post, path = "/competitions/{slug}/revisions/{revision}/preview", tag = "revisions",
    responses((status = 202)))]
async fn complete_preview(visit: Visit, Path((_slug, revision)): Path<(String, i64)>) -> Result<StatusCode> {
    revisions::complete_preview(visit.organizer()?, revision).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Make a saved revision live: confirm a re-score, or roll back
#[utoipa::path(post, path = "/competitions/{slug}/revisions/{revision}/activate", tag = "revisions",
    params(SaveOptions), responses((status = 200, body = Saved)))]
async fn activate_revision(
    visit: Visit,
    Path((_slug, revision)): Path<(String, i64)>,
    Query(options): Query<SaveOptions>,
) -> Result<Json<Saved>> {
    publishing::activate(visit.organizer()?, revision, &options).await.map(Json)
}
