//! Looking at teams, and deciding about them.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reason;
use crate::app::App;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::service::manage::decisions::{self, Ruled, Ruling};
use crate::service::manage::grants::{self, DeadlineGrant, SlotGrant, SlotRevocation};
use crate::service::manage::merge::{self, Merge};
use crate::service::manage::refunds;
use crate::service::manage::teams::{self, TeamFile, TeamList, TeamQuery};
use crate::service::submissions::{self, Paging, SubmissionList};
use crate::store::ids::{EntryId, TeamId};

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_teams))
        .routes(routes!(get_any_team))
        .routes(routes!(list_team_submissions))
        .routes(routes!(decide_about_teams))
        .routes(routes!(grant_slots))
        .routes(routes!(revoke_slots))
        .routes(routes!(grant_deadline))
        .routes(routes!(merge_team))
        .routes(routes!(refund_entry))
}

/// Teams with their members and mail addresses; with `status=baseline`, the baselines
#[utoipa::path(get, path = "/competitions/{slug}/manage/teams", tag = "manage",
    params(TeamQuery), responses((status = 200, body = TeamList)))]
async fn list_teams(Managing(visit): Managing, Query(query): Query<TeamQuery>) -> Result<Json<TeamList>> {
    teams::list(visit.organizer()?, &query).await.map(Json)
}

/// One team, with its quota, its deadline and what counted in each round
#[utoipa::path(get, path = "/competitions/{slug}/manage/teams/{team}", tag = "manage",
    responses((status = 200, body = TeamFile)))]
async fn get_any_team(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
) -> Result<Json<TeamFile>> {
    teams::one(visit.organizer()?, team).await.map(Json)
}

/// One team's uploads, newest first
#[utoipa::path(get, path = "/competitions/{slug}/manage/teams/{team}/submissions", tag = "manage",
    params(Paging), responses((status = 200, body = SubmissionList)))]
async fn list_team_submissions(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
    Query(paging): Query<Paging>,
) -> Result<Json<SubmissionList>> {
    submissions::of_competition(visit.organizer()?, Some(team), paging).await.map(Json)
}

/// Approve, reject, disqualify or reinstate teams
#[utoipa::path(post, path = "/competitions/{slug}/manage/decisions", tag = "manage",
    responses((status = 200, body = Ruled)))]
async fn decide_about_teams(Managing(visit): Managing, Json(ruling): Json<Ruling>) -> Result<Json<Ruled>> {
    decisions::decide(visit.organizer()?, &ruling).await.map(Json)
}

/// Grant a team extra slots
#[utoipa::path(post, path = "/competitions/{slug}/manage/teams/{team}/slots", tag = "manage",
    responses((status = 204)))]
async fn grant_slots(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
    Json(grant): Json<SlotGrant>,
) -> Result<StatusCode> {
    grants::grant_slots(visit.organizer()?, team, &grant).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take back the extra slots that a team has not used
#[utoipa::path(post, path = "/competitions/{slug}/manage/teams/{team}/slots/revoke", tag = "manage",
    responses((status = 204)))]
async fn revoke_slots(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
    Json(revocation): Json<SlotRevocation>,
) -> Result<StatusCode> {
    grants::revoke_slots(visit.organizer()?, team, &revocation).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Grant a team a later deadline, unless that would leak answers or scores
#[utoipa::path(post, path = "/competitions/{slug}/manage/teams/{team}/deadline", tag = "manage",
    responses((status = 204)))]
async fn grant_deadline(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
    Json(grant): Json<DeadlineGrant>,
) -> Result<StatusCode> {
    grants::grant_deadline(visit.organizer()?, team, &grant).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Merge this team into another, for good
#[utoipa::path(post, path = "/competitions/{slug}/manage/teams/{team}/merge", tag = "manage",
    responses((status = 200, body = TeamFile, description = "The team that remains")))]
async fn merge_team(
    Managing(visit): Managing,
    Path((_slug, team)): Path<(String, TeamId)>,
    Json(form): Json<Merge>,
) -> Result<Json<TeamFile>> {
    let remaining = merge::merge(visit.organizer()?, team, &form).await?;
    teams::one(visit.organizer()?, remaining).await.map(Json)
}

/// Give back the submission that an entry used. The entry itself stays
#[utoipa::path(post, path = "/competitions/{slug}/manage/entries/{entry}/refund", tag = "manage",
    responses((status = 204)))]
async fn refund_entry(
    Managing(visit): Managing,
    Path((_slug, entry)): Path<(String, EntryId)>,
    Json(why): Json<Reason>,
) -> Result<StatusCode> {
    refunds::refund(visit.organizer()?, entry, &why.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
