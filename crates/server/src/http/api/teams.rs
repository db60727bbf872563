//! Your team in a competition, and its quota.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::service::quota::{self, SubtaskQuota};
use crate::service::teams::{self, Joining, NewTeam, TeamDetails};
use crate::service::visit::Visit;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(found_team))
        .routes(routes!(get_team, join_team, leave_team))
        .routes(routes!(renew_invitation))
        .routes(routes!(get_quota))
}

#[derive(Serialize, ToSchema)]
struct PhaseQuota {
    subtasks: Vec<SubtaskQuota>,
}

/// Found a team, with you as its first member
#[utoipa::path(post, path = "/competitions/{slug}/teams", tag = "teams",
    responses((status = 201, body = TeamDetails)))]
async fn found_team(visit: Visit, Json(form): Json<NewTeam>) -> Result<(StatusCode, Json<TeamDetails>)> {
    Ok((StatusCode::CREATED, Json(teams::found(&visit, &form).await?)))
}

/// Your team
#[utoipa::path(get, path = "/competitions/{slug}/team", tag = "teams",
    responses((status = 200, body = TeamDetails)))]
async fn get_team(visit: Visit) -> Result<Json<TeamDetails>> {
    teams::own(&visit).await.map(Json)
}

/// Join a team by its invitation code
#[utoipa::path(put, path = "/competitions/{slug}/team", tag = "teams",
    responses((status = 200, body = TeamDetails)))]
async fn join_team(visit: Visit, Json(form): Json<Joining>) -> Result<Json<TeamDetails>> {
    teams::join(&visit, &form).await.map(Json)
}

/// Leave your team. The submissions that it used stay charged to you
#[utoipa::path(delete, path = "/competitions/{slug}/team", tag = "teams",
    responses((status = 204)))]
async fn leave_team(visit: Visit) -> Result<StatusCode> {
    teams::leave(&visit).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace your team's invitation code
#[utoipa::path(post, path = "/competitions/{slug}/team/invitation", tag = "teams",
    responses((status = 200, body = TeamDetails)))]
async fn renew_invitation(visit: Visit) -> Result<Json<TeamDetails>> {
    teams::renew_invitation(&visit).await.map(Json)
}

/// What your team has used and has left in each subtask
#[utoipa::path(get, path = "/competitions/{slug}/phases/{phase}/quota", tag = "teams",
    responses((status = 200, body = PhaseQuota)))]
async fn get_quota(visit: Visit, Path((_slug, phase)): Path<(String, String)>) -> Result<Json<PhaseQuota>> {
    Ok(Json(PhaseQuota { subtasks: quota::of_own_team(&visit, &phase).await? }))
}
