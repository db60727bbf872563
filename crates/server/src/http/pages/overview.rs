//! A competition's front page, its Markdown pages and its terms.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::get;
use jiff::Timestamp;
use tallyard_competition::Page;

use super::format::grouped;
use super::frame::Frame;
use super::link::Link;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::http::routes::Routes;
use crate::service::announcements::{self, Announcement};
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}", get(show_overview))
        .add("/c/{slug}/pages/{page}", get(show_page))
        .add("/c/{slug}/terms", get(show_terms))
}

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    timeline: Timeline,
    next: Option<Milestone>,
    latest: Option<Announcement>,
    contents: Vec<Link>,
}

#[derive(Template)]
#[template(path = "markdown.html")]
struct MarkdownPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    page: &'a Page,
    contents: Vec<Link>,
}

/// The next time at which rounds close or open.
struct Milestone {
    at: Timestamp,
    /// As in "Evaluation closes".
    what: String,
    /// Empty where it concerns the whole phase.
    subtasks: Vec<String>,
}

async fn show_overview(frame: Frame, visit: Visit) -> Result<Response> {
    frame.render(OverviewPage {
        frame: &frame,
        visit: &visit,
        timeline: Timeline::of(visit.definition(), visit.now.timestamp()),
        next: next_milestone(&visit),
        latest: announcements::latest(&visit).await?,
        contents: contents(&visit, visit.pages().first()),
    })
}

async fn show_page(frame: Frame, visit: Visit, Path((_, id)): Path<(String, String)>) -> Result<Response> {
    let page = visit.pages().iter().find(|page| page.id == id);
    markdown_page(frame, &visit, page.ok_or_else(|| Error::not_found(format!("page \"{id}\" here")))?)
}

async fn show_terms(frame: Frame, visit: Visit) -> Result<Response> {
    markdown_page(frame, &visit, visit.terms().ok_or_else(|| Error::not_found("page of terms here"))?)
}

fn markdown_page(frame: Frame, visit: &Visit, page: &Page) -> Result<Response> {
    let frame = frame.under(format!("/c/{}", visit.competition.slug));
    frame.render(MarkdownPage { frame: &frame, visit, page, contents: contents(visit, Some(page)) })
}

fn contents(visit: &Visit, current: Option<&Page>) -> Vec<Link> {
    let link = |page: &Page, path: String| {
        Link::new(format!("/c/{}/{path}", visit.competition.slug), &page.title, current == Some(page))
    };
    let pages = visit.pages().iter().map(|page| link(page, format!("pages/{}", page.id)));
    pages.chain(visit.terms().map(|terms| link(terms, "terms".to_owned()))).collect()
}

/// A deadline comes before an opening at the same instant.
fn next_milestone(visit: &Visit) -> Option<Milestone> {
    let edges = visit.rounds().flat_map(|view| {
        let edges = [(view.window.closes, "closes"), (Some(view.window.opens), "opens")];
        edges.map(|(at, verb)| Some(((at?, verb, view.round.phase.as_str()), view.subtask.title.clone())))
    });
    let coming = edges.flatten().filter(|((at, ..), _)| *at > visit.now.timestamp());
    let ((at, verb, phase), subtasks) = grouped(coming).into_iter().min_by_key(|(edge, _)| *edge)?;
    let phase = visit.definition().phase(phase)?;
    Some(Milestone {
        at,
        what: format!("{} {verb}", phase.title),
        subtasks: if subtasks.len() == phase.rounds.len() { Vec::new() } else { subtasks },
    })
}
