//! Finding, saving and releasing competitions.

use axum::Json;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Binary;
use crate::app::App;
use crate::error::Result;
use crate::http::extract::Caller;
use crate::http::upload_form::read_body;
use crate::service::catalog::{self, CompetitionDetails, CompetitionSummary};
use crate::service::publishing::{self, SaveOptions, Saved};
use crate::service::release;
use crate::service::visit::Visit;
use crate::store::users::User;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_competitions))
        .routes(routes!(get_competition, put_competition))
        .routes(routes!(release_phase))
}

#[derive(Serialize, ToSchema)]
struct CompetitionList {
    competitions: Vec<CompetitionSummary>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct ReleaseQuery {
    /// Release only this subtask.
    subtask: Option<String>,
}

/// The competitions that you may find
#[utoipa::path(get, path = "/competitions", tag = "competitions",
    responses((status = 200, body = CompetitionList)))]
async fn list_competitions(State(app): State<App>, Caller(user): Caller) -> Result<Json<CompetitionList>> {
    Ok(Json(CompetitionList { competitions: catalog::list(&app, user.as_ref()).await? }))
}

/// A competition's subtasks, phases and questions
#[utoipa::path(get, path = "/competitions/{slug}", tag = "competitions",
    responses((status = 200, body = CompetitionDetails)))]
async fn get_competition(visit: Visit) -> Result<Json<CompetitionDetails>> {
    catalog::details(&visit).map(Json)
}

/// Create or replace a competition from its zipped folder
#[utoipa::path(put, path = "/competitions/{slug}", tag = "competitions",
    params(SaveOptions),
    request_body(content = Binary, content_type = "application/zip"),
    responses((status = 201, body = Saved, description = "Created"), (status = 200, body = Saved, description = "Replaced")))]
async fn put_competition(
    State(app): State<App>,
    user: User,
    Path(slug): Path<String>,
    Query(options): Query<SaveOptions>,
    request: Request,
) -> Result<(StatusCode, Json<Saved>)> {
    // Asked first, so that only organizers can make the server hold a body this large.
    publishing::ensure_may_save(&app, &user, Some(&slug)).await?;
    let zip = read_body(request, app.limits().competition_bytes).await?;
    let saved = publishing::save_zip(&app, &user, Some(&slug), zip.content, &options).await?;
    Ok((if saved.created { StatusCode::CREATED } else { StatusCode::OK }, Json(saved)))
}

/// Release a phase's hidden scores
#[utoipa::path(post, path = "/competitions/{slug}/phases/{phase}/release", tag = "competitions",
    params(ReleaseQuery), responses((status = 204)))]
async fn release_phase(
    visit: Visit,
    Path((_slug, phase)): Path<(String, String)>,
    Query(query): Query<ReleaseQuery>,
) -> Result<StatusCode> {
    release::release(visit.organizer()?, &phase, query.subtask.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}
