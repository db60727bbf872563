//! Invitation links and co-organizers.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Reason;
use crate::app::App;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::service::manage::invitations::{self, InvitationLink, NewInvitation};
use crate::service::manage::organizers::{self, NewOrganizer};
use crate::store::ids::UserId;
use crate::store::roster::Person;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_invitations, create_invitation))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(list_organizers, add_organizer))
        .routes(routes!(remove_organizer))
}

#[derive(Serialize, ToSchema)]
struct InvitationList {
    invitations: Vec<InvitationLink>,
}

#[derive(Serialize, ToSchema)]
struct OrganizerList {
    organizers: Vec<Person>,
}

/// The links that admit new teams
#[utoipa::path(get, path = "/competitions/{slug}/manage/invitations", tag = "manage",
    responses((status = 200, body = InvitationList)))]
async fn list_invitations(Managing(visit): Managing) -> Result<Json<InvitationList>> {
    Ok(Json(InvitationList { invitations: invitations::list(visit.organizer()?).await? }))
}

/// Create a link that admits new teams
#[utoipa::path(post, path = "/competitions/{slug}/manage/invitations", tag = "manage",
    responses((status = 201, body = InvitationLink)))]
async fn create_invitation(
    Managing(visit): Managing,
    Json(form): Json<NewInvitation>,
) -> Result<(StatusCode, Json<InvitationLink>)> {
    Ok((StatusCode::CREATED, Json(invitations::create(visit.organizer()?, &form).await?)))
}

/// Withdraw a link by its code. The teams that it admitted stay
#[utoipa::path(delete, path = "/competitions/{slug}/manage/invitations/{invitation}", tag = "manage",
    params(Reason), responses((status = 204)))]
async fn withdraw_invitation(
    Managing(visit): Managing,
    Path((_slug, invitation)): Path<(String, String)>,
    Query(why): Query<Reason>,
) -> Result<StatusCode> {
    invitations::withdraw(visit.organizer()?, &invitation, &why.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The competition's organizers
#[utoipa::path(get, path = "/competitions/{slug}/manage/organizers", tag = "manage",
    responses((status = 200, body = OrganizerList)))]
async fn list_organizers(Managing(visit): Managing) -> Result<Json<OrganizerList>> {
    Ok(Json(OrganizerList { organizers: organizers::list(visit.organizer()?).await? }))
}

/// Add a co-organizer, who can then do all that you can
#[utoipa::path(post, path = "/competitions/{slug}/manage/organizers", tag = "manage",
    responses((status = 201, body = Person)))]
async fn add_organizer(
    Managing(visit): Managing,
    Json(form): Json<NewOrganizer>,
) -> Result<(StatusCode, Json<Person>)> {
    Ok((StatusCode::CREATED, Json(organizers::add(visit.organizer()?, &form).await?)))
}

/// Remove an organizer other than the last
#[utoipa::path(delete, path = "/competitions/{slug}/manage/organizers/{organizer}", tag = "manage",
    params(Reason), responses((status = 204)))]
async fn remove_organizer(
    Managing(visit): Managing,
    Path((_slug, organizer)): Path<(String, UserId)>,
    Query(why): Query<Reason>,
) -> Result<StatusCode> {
    organizers::remove(visit.organizer()?, organizer, &why.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
