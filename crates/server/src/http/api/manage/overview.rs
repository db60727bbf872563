//! The dashboard, and lists over the whole competition.

use axum::Json;
use axum::extract::Query;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::service::manage::audit::{self, Log, LogQuery};
use crate::service::manage::dashboard::{self, Dashboard};
use crate::service::manage::identical::{self, IdenticalList, IdenticalQuery};
use crate::service::submissions::{self, Paging, SubmissionList};

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_dashboard))
        .routes(routes!(list_identical_predictions))
        .routes(routes!(list_all_submissions))
        .routes(routes!(get_audit_log))
}

/// Uploads over time, the commonest validation errors, the queue and identical predictions
#[utoipa::path(get, path = "/competitions/{slug}/manage/dashboard", tag = "manage",
    responses((status = 200, body = Dashboard)))]
async fn get_dashboard(Managing(visit): Managing) -> Result<Json<Dashboard>> {
    dashboard::dashboard(visit.organizer()?).await.map(Json)
}

/// Predictions that more than one team has sent
#[utoipa::path(get, path = "/competitions/{slug}/manage/identical", tag = "manage",
    params(IdenticalQuery), responses((status = 200, body = IdenticalList)))]
async fn list_identical_predictions(
    Managing(visit): Managing,
    Query(query): Query<IdenticalQuery>,
) -> Result<Json<IdenticalList>> {
    identical::list(visit.organizer()?, query).await.map(Json)
}

/// Every team's uploads, newest first
#[utoipa::path(get, path = "/competitions/{slug}/manage/submissions", tag = "manage",
    params(Paging), responses((status = 200, body = SubmissionList)))]
async fn list_all_submissions(
    Managing(visit): Managing,
    Query(paging): Query<Paging>,
) -> Result<Json<SubmissionList>> {
    submissions::of_competition(visit.organizer()?, None, paging).await.map(Json)
}

/// What organizers did, and why
#[utoipa::path(get, path = "/competitions/{slug}/manage/log", tag = "manage",
    params(LogQuery), responses((status = 200, body = Log)))]
async fn get_audit_log(Managing(visit): Managing, Query(query): Query<LogQuery>) -> Result<Json<Log>> {
    audit::log(visit.organizer()?, &query).await.map(Json)
}
