//! The list of revisions, and what making one live would change.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};

use super::differences::{self, Difference};
use super::{FORM, revisions_address};
use crate::error::{Error, Fault, Result};
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::pages::link::Link;
use crate::http::pages::pager::Pager;
use crate::http::routes::Routes;
use crate::service::editing::Snapshot;
use crate::service::publishing::{self, SaveOptions};
use crate::service::revisions::{self, Place, RoundPreview, TeamChange};
use crate::service::visit::Visit;
use crate::store::competitions::RevisionSummary;
use crate::text::counted;

const ROWS: usize = 50;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/revisions", get(list))
        .add("/c/{slug}/manage/revisions/{revision}", get(preview).post(confirm))
        .add("/c/{slug}/manage/revisions/{revision}/score", post(score))
}

#[derive(Template)]
#[template(path = "editor/revisions.html")]
struct ListPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    live: i64,
    rows: &'a [RevisionSummary],
    pager: Pager,
}

#[derive(Template)]
#[template(path = "editor/preview.html")]
struct PreviewPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    live: i64,
    revision: RevisionSummary,
    /// From the live revision or, for that one, from the revision before it.
    differences: Vec<Difference>,
    warnings: Vec<Fault>,
    uploads_left: i64,
    rounds: Vec<Link>,
    round: Option<&'a RoundPreview>,
    changes: &'a [TeamChange],
    pager: Pager,
}

#[derive(serde::Deserialize)]
struct Confirmation {
    based_on: i64,
    reason: String,
}

fn number_in(frame: &Frame, parameter: &str) -> usize {
    frame.parameter(parameter).and_then(|number| number.parse().ok()).unwrap_or(0)
}

fn page_of<'a, T>(frame: &Frame, all: &'a [T]) -> (&'a [T], Pager) {
    let offset = number_in(frame, "offset").min(all.len());
    (&all[offset..all.len().min(offset + ROWS)], Pager::by_offset(frame, offset, ROWS, all.len()))
}

async fn list(frame: Frame, visit: Visit) -> Result<Response> {
    let all = revisions::list(visit.organizer()?).await?;
    let (rows, pager) = page_of(&frame, &all);
    frame.render(ListPage {
        frame: &frame,
        visit: &visit,
        live: visit.competition.live_revision,
        rows,
        pager,
    })
}

async fn preview(frame: Frame, visit: Visit, Path((_, number)): Path<(String, i64)>) -> Result<Response> {
    let (organizer, live) = (visit.organizer()?, visit.competition.live_revision);
    let revision = revisions::list(organizer).await?.into_iter().find(|revision| revision.number == number);
    let revision = revision.ok_or_else(|| Error::not_found(format!("revision {number}")))?;
    let compared = if number == live { revision.based_on.unwrap_or(live) } else { live };
    let (old, new) = (Snapshot::of(organizer, compared).await?, Snapshot::of(organizer, number).await?);

    let glance = revisions::glance(organizer, number, number_in(&frame, "board")).await?;
    let round = glance.round.as_ref();
    let link = |(position, name): (usize, &String)| {
        let address = frame.with_query(&[("board", &position.to_string()), ("offset", "")]);
        Link::new(address, name, position == glance.position)
    };
    let warnings = revisions::warnings(organizer, number).await?;
    let (changes, pager) = page_of(&frame, round.map_or(&[][..], |round| &round.changes));
    frame.render(PreviewPage {
        frame: &frame,
        visit: &visit,
        live,
        revision,
        differences: differences::between(&old, &new)?,
        warnings,
        uploads_left: glance.uploads_left,
        rounds: glance.boards.iter().enumerate().map(link).collect(),
        round,
        changes,
        pager,
    })
}

/// Scores the entries that the preview lacks, and shows it.
async fn score(frame: Frame, visit: Visit, Path((_, number)): Path<(String, i64)>) -> Result<Response> {
    revisions::complete_preview(visit.organizer()?, number).await?;
    Ok(frame.redirect(&format!("{}/{number}", revisions_address(&visit))))
}

async fn confirm(
    frame: Frame,
    Managing(visit): Managing,
    Path((slug, number)): Path<(String, i64)>,
    Posted(Confirmation { based_on, reason }, typed): Posted<Confirmation>,
) -> Result<Response> {
    let organizer = visit.organizer()?;
    let outcome = if reason.trim().is_empty() {
        Err(Error::invalid("reason_needed", "Give a reason, for the audit log."))
    } else {
        let options = SaveOptions { rescore: true, based_on: Some(based_on), reason };
        publishing::activate(organizer, number, &options).await
    };
    match outcome {
        Ok(_) => Ok(frame.done(&revisions_address(&visit), &format!("Revision {number} is live."))),
        Err(error) => preview(frame.refused(FORM, typed, error)?, visit, Path((slug, number))).await,
    }
}

impl PreviewPage<'_> {
    fn is_superseded(&self) -> bool {
        self.revision.activated_at.is_none() && !self.revision.is_waiting(self.live)
    }

    fn entries(&self, count: &i64) -> String {
        counted(*count, "entry", "entries")
    }

    fn uploads(&self) -> String {
        counted(self.uploads_left, "upload", "uploads")
    }

    fn rank(&self, place: &Option<Place>) -> String {
        place.and_then(|place| place.rank).map_or("–".to_owned(), |rank| rank.to_string())
    }

    fn score(&self, place: &Option<Place>) -> Option<f64> {
        place.and_then(|place| place.score)
    }

    /// A tone and its words, for a team that changes places.
    fn movement(&self, change: &TeamChange) -> Option<(&'static str, String)> {
        let (Some(before), Some(after)) = (change.before, change.after) else {
            return Some(if change.after.is_some() {
                ("good", "Enters".into())
            } else {
                ("bad", "Leaves".into())
            });
        };
        let (before, after) = before.rank.zip(after.rank).filter(|(before, after)| before != after)?;
        let (tone, direction) = if after < before { ("good", "Up") } else { ("bad", "Down") };
        Some((tone, format!("{direction} {}", before.abs_diff(after))))
    }
}
