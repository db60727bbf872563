//! The list of competitions.

use askama::Template;
use axum::response::Response;
use axum::routing::get;

use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::catalog::{self, CompetitionSummary, Stage};

pub fn routes() -> Routes {
    Routes::default().add("/", get(show))
}

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    frame: &'a Frame,
    competitions: Vec<CompetitionSummary>,
}

async fn show(frame: Frame) -> Result<Response> {
    let competitions = catalog::list(&frame.app, frame.user.as_ref()).await?;
    frame.render(HomePage { frame: &frame, competitions })
}
