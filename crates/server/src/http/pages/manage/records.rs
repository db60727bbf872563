//! Pages that only read: all submissions, the audit log, and the exports.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;

use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::frame::Frame;
use crate::http::pages::pager::Pager;
use crate::http::routes::Routes;
use crate::service::manage::audit::{self, LogQuery};
use crate::service::submissions::{self, Paging, SubmissionList};
use crate::service::visit::Visit;
use crate::store::audit::Act;
use crate::store::ids::TeamId;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/submissions", get(show_all_uploads))
        .add("/c/{slug}/manage/teams/{team}/submissions", get(show_team_uploads))
        .add("/c/{slug}/manage/log", get(show_log))
        .add("/c/{slug}/manage/exports", get(show_exports))
}

#[derive(Template)]
#[template(path = "manage/submissions.html")]
struct UploadsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    heading: String,
    uploads: SubmissionList,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manage/log.html")]
struct LogPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    search: &'a str,
    acts: Vec<Act>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manage/exports.html")]
struct ExportsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
}

async fn show_all_uploads(
    frame: Frame,
    Managing(visit): Managing,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    uploads_page(&frame, &visit, None, paging).await
}

async fn show_team_uploads(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, team)): Path<(String, TeamId)>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    uploads_page(&frame, &visit, Some(team), paging).await
}

async fn uploads_page(
    frame: &Frame,
    visit: &Visit,
    team: Option<TeamId>,
    paging: Paging,
) -> Result<Response> {
    let uploads = submissions::of_competition(visit.organizer()?, team, paging).await?;
    let heading = match uploads.submissions.first().filter(|_| team.is_some()) {
        Some(upload) => format!("Submissions of {}", upload.team),
        None => "Submissions".to_owned(),
    };
    let pager = Pager::by_cursor(frame, uploads.next);
    frame.render(UploadsPage { frame, visit, heading, uploads, pager })
}

async fn show_log(
    frame: Frame,
    Managing(visit): Managing,
    Query(query): Query<LogQuery>,
) -> Result<Response> {
    let log = audit::log(visit.organizer()?, &query).await?;
    let pager = Pager::by_cursor(&frame, log.next);
    frame.render(LogPage { frame: &frame, visit: &visit, search: &query.search, acts: log.acts, pager })
}

async fn show_exports(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    frame.render(ExportsPage { frame: &frame, visit: &visit })
}
