//! A competition's data.

use axum::extract::Path;
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{ZIP, attachment};
use crate::service::downloads::{self, RoundData};
use crate::service::visit::Visit;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(download_public_data)).routes(routes!(download_round_data))
}

/// The competition's public files, such as training data
#[utoipa::path(get, path = "/competitions/{slug}/data", tag = "data",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_public_data(visit: Visit) -> Result<Response> {
    let (name, zip) = downloads::public(&visit).await?;
    Ok(attachment(&name, ZIP, zip))
}

/// A round's data: `inputs`, a `sample` submission, or the `gold` once that is published
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/data/{subtask}/{data}", tag = "data",
    responses((status = 200, body = Binary, content_type = "application/zip")))]
async fn download_round_data(
    visit: Visit,
    Path((_slug, phase, subtask, data)): Path<(String, String, String, RoundData)>,
) -> Result<Response> {
    let (name, zip) = downloads::of_round(&visit, &phase, &subtask, data).await?;
    Ok(attachment(&name, ZIP, zip))
}
