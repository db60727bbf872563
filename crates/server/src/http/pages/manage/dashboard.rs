//! The dashboard, and the whole list of identical predictions.

use askama::Template;
use axum::extract::Query;
use axum::response::Response;
use axum::routing::get;

use super::chart;
use crate::error::Result;
use crate::http::chart::Figure;
use crate::http::extract::Managing;
use crate::http::pages::format;
use crate::http::pages::frame::Frame;
use crate::http::pages::pager::Pager;
use crate::http::routes::Routes;
use crate::service::manage::dashboard::{self, Dashboard};
use crate::service::manage::identical::{self, IdenticalList, IdenticalQuery};
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage", get(show))
        .add("/c/{slug}/manage/identical", get(show_identical))
}

#[derive(Template)]
#[template(path = "manage/dashboard.html")]
struct DashboardPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    dashboard: &'a Dashboard,
    chart: Figure,
    accepted: i64,
    refused: i64,
    /// How long the oldest job has waited.
    longest_wait: Option<String>,
}

#[derive(Template)]
#[template(path = "manage/identical.html")]
struct IdenticalPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    identical: IdenticalList,
    pager: Pager,
}

async fn show(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    let dashboard = dashboard::dashboard(visit.organizer()?).await?;
    let periods = &dashboard.activity.periods;
    let waited = |oldest| format::duration(format::seconds_between(oldest, visit.now));
    frame.render(DashboardPage {
        frame: &frame,
        visit: &visit,
        dashboard: &dashboard,
        chart: chart::uploads(&dashboard.activity, visit.definition().zone.name()),
        accepted: periods.iter().map(|period| period.accepted).sum(),
        refused: periods.iter().map(|period| period.refused).sum(),
        longest_wait: dashboard.queue.backlog.oldest.map(waited),
    })
}

async fn show_identical(
    frame: Frame,
    Managing(visit): Managing,
    Query(query): Query<IdenticalQuery>,
) -> Result<Response> {
    let identical = identical::list(visit.organizer()?, query).await?;
    let total = usize::try_from(identical.total).unwrap_or(0);
    let pager = Pager::by_offset(&frame, query.offset as usize, identical::PAGE as usize, total);
    frame.render(IdenticalPage { frame: &frame, visit: &visit, identical, pager })
}
