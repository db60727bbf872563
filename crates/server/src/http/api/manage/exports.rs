//! Streamed exports.

use axum::body::Body;
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::api::Binary;
use crate::http::attachment::{CSV, JSON_LINES, ZIP, attachment};
use crate::http::extract::Managing;
use crate::http::pages;
use crate::service::manage::export::{self, ExportedEntry, Site};

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(export_entries_as_csv))
        .routes(routes!(export_entries_as_json_lines))
        .routes(routes!(export_uploads))
        .routes(routes!(export_site))
}

/// Every entry with its team, members, answers and scores, as CSV
#[utoipa::path(get, path = "/competitions/{slug}/manage/exports/entries.csv", tag = "manage",
    responses((status = 200, body = String, content_type = "text/csv")))]
async fn export_entries_as_csv(Managing(visit): Managing) -> Result<Response> {
    let body = Body::from_stream(export::entries_as_csv(visit.organizer()?).await?);
    Ok(attachment(&format!("{}-entries.csv", visit.competition.slug), CSV, body))
}

/// Every entry with its team, members, answers and scores, one JSON object on each line
#[utoipa::path(get, path = "/competitions/{slug}/manage/exports/entries.jsonl", tag = "manage",
    responses((status = 200, body = ExportedEntry, content_type = "application/jsonl")))]
async fn export_entries_as_json_lines(Managing(visit): Managing) -> Result<Response> {
    let body = Body::from_stream(export::entries_as_json_lines(visit.organizer()?).await?);
    Ok(attachment(&format!("{}-entries.jsonl", visit.competition.slug), JSON_LINES, body))
}

/// Every uploaded file as it was sent, in one zip
#[utoipa::path(get, path = "/competitions/{slug}/manage/exports/uploads.zip", tag = "manage",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn export_uploads(Managing(visit): Managing) -> Result<Response> {
    let body = Body::from_stream(export::uploads_as_zip(visit.organizer()?));
    Ok(attachment(&format!("{}-uploads.zip", visit.competition.slug), ZIP, body))
}

/// A finished competition as a static site, with its folder and the predictions that count
#[utoipa::path(get, path = "/competitions/{slug}/manage/exports/site.zip", tag = "manage",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn export_site(Managing(visit): Managing) -> Result<Response> {
    let site = Site::open(visit.organizer()?).await?;
    let pages = pages::site::files(&site)?;
    Ok(attachment(
        &format!("{}-site.zip", visit.competition.slug),
        ZIP,
        Body::from_stream(site.into_zip(pages)?),
    ))
}
