//! What a scoring program printed and wrote for an entry.

use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{ZIP, stored_file};
use crate::service::runs::{self, RunView};
use crate::service::submissions::Opened;
use crate::store::ids::SubmissionId;

/// The page gets an origin of its own, and can load and send nothing. It gets no scripts either: one that a
/// participant had planted could carry the page's gold away by navigating.
const DETAILS_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
     font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_run))
        .routes(routes!(get_run_details))
        .routes(routes!(download_run_output))
}

/// The logs of an entry's scoring program, as far as you may see them
#[utoipa::path(get, path = "/submissions/{submission}/entries/{subtask}/run", tag = "submissions",
    responses((status = 200, body = RunView)))]
async fn get_run(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<Json<RunView>> {
    runs::of(&opened, &subtask).await.map(Json)
}

/// The page of detailed results that the program wrote
#[utoipa::path(get, path = "/submissions/{submission}/entries/{subtask}/run/details", tag = "submissions",
    responses((status = 200, body = String, content_type = "text/html")))]
async fn get_run_details(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<Response> {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, DETAILS_POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
    ];
    Ok((headers, runs::details(&opened, &subtask).await?).into_response())
}

/// The files that the program wrote
#[utoipa::path(get, path = "/submissions/{submission}/entries/{subtask}/run/output", tag = "submissions",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_run_output(
    opened: Opened,
    Path((_submission, subtask)): Path<(SubmissionId, String)>,
) -> Result<Response> {
    let (name, zip) = runs::output(&opened, &subtask).await?;
    Ok(stored_file(&name, ZIP, zip))
}
