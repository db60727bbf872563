//! Writing announcements.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::{get, post};

use super::at;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::pages::pager::Pager;
use crate::http::routes::Routes;
use crate::service::announcements::{self, Announcement, AnnouncementQuery, AnnouncementText};
use crate::service::visit::Visit;
use crate::store::ids::AnnouncementId;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/announcements", get(show).post(announce))
        .add("/c/{slug}/manage/announcements/{announcement}", get(show_editor).post(edit))
        .add("/c/{slug}/manage/announcements/{announcement}/delete", post(delete))
}

type AnnouncementPath = Path<(String, AnnouncementId)>;

#[derive(Template)]
#[template(path = "manage/announcements.html")]
struct ListPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    announcements: Vec<Announcement>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manage/announcement.html")]
struct EditorPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    announcement: Announcement,
}

async fn show(
    frame: Frame,
    Managing(visit): Managing,
    Query(query): Query<AnnouncementQuery>,
) -> Result<Response> {
    let list = announcements::list(&visit, query).await?;
    let pager = Pager::by_cursor(&frame, list.next);
    frame.render(ListPage { frame: &frame, visit: &visit, announcements: list.announcements, pager })
}

async fn announce(
    frame: Frame,
    Managing(visit): Managing,
    Posted(text, typed): Posted<AnnouncementText>,
) -> Result<Response> {
    match announcements::post(visit.organizer()?, &text).await {
        Ok(_) => Ok(frame.done(&public_page(&visit), "The announcement is posted.")),
        Err(error) => show(frame.refused("text", typed, error)?, Managing(visit), Query::default()).await,
    }
}

async fn show_editor(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, id)): AnnouncementPath,
) -> Result<Response> {
    frame.render(EditorPage {
        frame: &frame,
        visit: &visit,
        announcement: announcements::one(&visit, id).await?,
    })
}

async fn edit(
    frame: Frame,
    Managing(visit): Managing,
    path: AnnouncementPath,
    Posted(text, typed): Posted<AnnouncementText>,
) -> Result<Response> {
    match announcements::edit(visit.organizer()?, path.0.1, &text).await {
        Ok(_) => Ok(frame.done(&public_page(&visit), "The announcement is saved.")),
        Err(error) => show_editor(frame.refused("text", typed, error)?, Managing(visit), path).await,
    }
}

async fn delete(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, id)): AnnouncementPath,
) -> Result<Response> {
    let outcome = announcements::delete(visit.organizer()?, id).await;
    frame.after(outcome, &at(&visit, "announcements"), "The announcement is deleted.")
}

fn public_page(visit: &Visit) -> String {
    format!("/c/{}/announcements", visit.competition.slug)
}
