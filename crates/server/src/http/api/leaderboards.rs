//! Leaderboards.

use axum::Json;
use axum::extract::{Path, Query};
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::attachment::{CSV, attachment};
use crate::service::leaderboards::{self, BoardQuery, Leaderboard, TrackQuery};
use crate::service::visit::Visit;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_leaderboard)).routes(routes!(get_leaderboard_csv))
}

/// One page of a subtask's leaderboard
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}", tag = "leaderboards",
    params(BoardQuery), responses((status = 200, body = Leaderboard)))]
async fn get_leaderboard(
    visit: Visit,
    Path((_slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<BoardQuery>,
) -> Result<Json<Leaderboard>> {
    leaderboards::page(&visit, &phase, &subtask, &query).await.map(Json)
}

/// The whole leaderboard as CSV
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/leaderboards/{subtask}/csv", tag = "leaderboards",
    params(TrackQuery), responses((status = 200, body = String, content_type = "text/csv")))]
async fn get_leaderboard_csv(
    visit: Visit,
    Path((slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<TrackQuery>,
) -> Result<Response> {
    let view = visit.round(&phase, &subtask)?.in_track(query.track.as_deref())?;
    let csv = leaderboards::whole(&visit, view).await?.to_csv()?;
    Ok(attachment(&format!("{slug}-{phase}-{subtask}.csv"), CSV, csv))
}
