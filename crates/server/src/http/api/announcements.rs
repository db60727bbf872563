//! Announcements.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::service::announcements::{
    self, Announcement, AnnouncementList, AnnouncementQuery, AnnouncementText,
};
use crate::service::visit::Visit;
use crate::store::ids::AnnouncementId;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_announcements))
        .routes(routes!(post_announcement))
        .routes(routes!(edit_announcement, delete_announcement))
}

/// A competition's announcements, newest first
#[utoipa::path(get, path = "/competitions/{slug}/announcements", tag = "competitions",
    params(AnnouncementQuery), responses((status = 200, body = AnnouncementList)))]
async fn list_announcements(
    visit: Visit,
    Query(query): Query<AnnouncementQuery>,
) -> Result<Json<AnnouncementList>> {
    announcements::list(&visit, query).await.map(Json)
}

/// Post an announcement
#[utoipa::path(post, path = "/competitions/{slug}/manage/announcements", tag = "manage",
    responses((status = 201, body = Announcement)))]
async fn post_announcement(
    Managing(visit): Managing,
    Json(text): Json<AnnouncementText>,
) -> Result<(StatusCode, Json<Announcement>)> {
    Ok((StatusCode::CREATED, Json(announcements::post(visit.organizer()?, &text).await?)))
}

/// Replace an announcement's title and text
#[utoipa::path(put, path = "/competitions/{slug}/manage/announcements/{announcement}", tag = "manage",
    responses((status = 200, body = Announcement)))]
async fn edit_announcement(
    Managing(visit): Managing,
    Path((_slug, announcement)): Path<(String, AnnouncementId)>,
    Json(text): Json<AnnouncementText>,
) -> Result<Json<Announcement>> {
    announcements::edit(visit.organizer()?, announcement, &text).await.map(Json)
}

/// Delete an announcement
#[utoipa::path(delete, path = "/competitions/{slug}/manage/announcements/{announcement}", tag = "manage",
    responses((status = 204)))]
async fn delete_announcement(
    Managing(visit): Managing,
    Path((_slug, announcement)): Path<(String, AnnouncementId)>,
) -> Result<StatusCode> {
    announcements::delete(visit.organizer()?, announcement).await?;
    Ok(StatusCode::NO_CONTENT)
}
