//! Announcements as everyone reads them: a page, and an Atom feed.

use askama::Template;
use axum::extract::Query;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::frame::Frame;
use super::pager::Pager;
use crate::clock::Time;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::announcements::{self, Announcement, AnnouncementQuery};
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/announcements", get(show)).add("/c/{slug}/announcements.atom", get(feed))
}

#[derive(Template)]
#[template(path = "announcements.html")]
struct AnnouncementsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    announcements: Vec<Announcement>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "announcements.xml")]
struct Feed<'a> {
    title: &'a str,
    /// The whole address of the page of announcements.
    page: String,
    updated: Time,
    announcements: Vec<Announcement>,
}

async fn show(frame: Frame, visit: Visit, Query(query): Query<AnnouncementQuery>) -> Result<Response> {
    let list = announcements::list(&visit, query).await?;
    let pager = Pager::by_cursor(&frame, list.next);
    frame.render(AnnouncementsPage { frame: &frame, visit: &visit, announcements: list.announcements, pager })
}

async fn feed(visit: Visit) -> Result<Response> {
    let feed = Feed {
        title: &visit.definition().title,
        page: format!("{}/c/{}/announcements", visit.app.settings.public_url, visit.competition.slug),
        updated: announcements::last_change(&visit).await?,
        announcements: announcements::list(&visit, AnnouncementQuery::default()).await?.announcements,
    };
    let mut xml = feed.render().map_err(|error| anyhow::anyhow!("cannot render a feed: {error}"))?;
    // XML cannot hold these even escaped, and one of them makes a reader refuse the whole feed.
    xml.retain(
        |c| !matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'),
    );
    Ok(([(header::CONTENT_TYPE, "application/atom+xml; charset=utf-8")], xml).into_response())
}
