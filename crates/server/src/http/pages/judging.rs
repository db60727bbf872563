//! The judge's pages: one sentence at a time.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::{get, post};

use super::form::Posted;
use super::frame::{self, Frame};
use crate::error::Result;
use crate::http::extract::Judging;
use crate::http::routes::Routes;
use crate::service::judging::NewJudgement;
use crate::service::judging::desk::{self, Bookmark, Desk};
use crate::service::visit::Visit;
use crate::store::judging::Judgement;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/judging", get(show_rounds))
        .add("/c/{slug}/judging/{phase}/{subtask}", get(show_desk))
        .add("/c/{slug}/judging/{phase}/{subtask}/{candidate}", post(answer))
}

#[derive(Template)]
#[template(path = "judging/rounds.html")]
struct RoundsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    desks: Vec<Desk>,
}

#[derive(Template)]
#[template(path = "judging/desk.html")]
struct DeskPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    desk: Desk,
    here: String,
}

fn desk_path(visit: &Visit, phase: &str, subtask: &str) -> String {
    format!("/c/{}/judging/{phase}/{subtask}", visit.competition.slug)
}

async fn show_rounds(frame: Frame, Judging(visit): Judging) -> Result<Response> {
    let desks = desk::all(visit.judge()?).await?;
    if let [only] = desks.as_slice() {
        return Ok(frame.redirect(&desk_path(&visit, &only.phase, &only.subtask)));
    }
    frame.render(RoundsPage { frame: &frame, visit: &visit, desks })
}

async fn show_desk(
    frame: Frame,
    Judging(visit): Judging,
    Path((_, phase, subtask)): Path<(String, String, String)>,
    Query(bookmark): Query<Bookmark>,
) -> Result<Response> {
    let desk = desk::open(visit.judge()?, &phase, &subtask, &bookmark).await?;
    frame.render(DeskPage { frame: &frame, visit: &visit, desk, here: desk_path(&visit, &phase, &subtask) })
}

async fn answer(
    frame: Frame,
    Judging(visit): Judging,
    Path((_, phase, subtask, code)): Path<(String, String, String, String)>,
    Posted(form, _): Posted<NewJudgement>,
) -> Result<Response> {
    visit.round(&phase, &subtask)?;
    let next = frame::address(&desk_path(&visit, &phase, &subtask), [("after", code.as_str())]);
    match desk::answer(visit.judge()?, &phase, &subtask, &code, &form).await {
        // A notice would move the buttons under the judge's hand.
        Ok(()) => Ok(frame.redirect(&next)),
        refused => frame.after(refused, &next, ""),
    }
}
