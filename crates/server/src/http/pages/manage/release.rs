//! Releasing hidden scores, after a page that says what will become known.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;
use jiff::Timestamp;
use serde::Deserialize;
use tallyard_competition::{Audience, Feedback, Phase};

use super::at;
use crate::error::{Error, Result};
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::release;
use crate::service::visit::{RoundView, Visit};

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/release", get(show))
        .add("/c/{slug}/manage/release/{phase}", get(ask).post(confirm))
}

#[derive(Template)]
#[template(path = "manage/release.html")]
struct ReleasePage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    phases: Vec<Rounds<'a>>,
}

#[derive(Template)]
#[template(path = "manage/confirm_release.html")]
struct ConfirmationPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    chosen: Rounds<'a>,
}

/// Some or all of a phase's rounds.
struct Rounds<'a> {
    phase: &'a Phase,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    view: RoundView<'a>,
    last_deadline: Option<Timestamp>,
    /// Whether any team can still submit, now or later.
    is_unfinished: bool,
    is_hidden: bool,
    audience: &'static str,
}

impl<'a> Rounds<'a> {
    fn of(visit: &'a Visit, phase: &str, subtask: Option<&str>) -> Result<Self> {
        let organizer = visit.organizer()?;
        let row = |view: RoundView<'a>| {
            let last_deadline = release::last_deadline(organizer, &view);
            Row {
                view,
                last_deadline,
                is_unfinished: last_deadline.is_none_or(|deadline| visit.now.timestamp() < deadline),
                is_hidden: view.round.feedback != Feedback::Full && !view.disclosure.is_released,
                audience: match view.round.leaderboard {
                    Audience::Public => "Everyone",
                    Audience::Participants => "Participants",
                    Audience::Organizers => "Organizers only",
                },
            }
        };
        Ok(Self {
            phase: visit.phase(phase)?,
            rows: visit.rounds_named(phase, subtask)?.into_iter().map(row).collect(),
        })
    }

    fn hidden(&self) -> usize {
        self.rows.iter().filter(|row| row.is_hidden).count()
    }

    fn is_early(&self) -> bool {
        self.rows.iter().any(|row| row.is_hidden && row.is_unfinished)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scope {
    subtask: Option<String>,
}

#[derive(Deserialize)]
struct Confirmation {
    #[serde(default, deserialize_with = "crate::text::flag")]
    understood: bool,
}

async fn show(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    let phases = visit.definition().phases.iter().map(|phase| Rounds::of(&visit, &phase.id, None));
    frame.render(ReleasePage { frame: &frame, visit: &visit, phases: phases.collect::<Result<_>>()? })
}

async fn ask(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, phase)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Result<Response> {
    let chosen = Rounds::of(&visit, &phase, scope.subtask.as_deref())?;
    frame.render(ConfirmationPage { frame: &frame, visit: &visit, chosen })
}

async fn confirm(
    frame: Frame,
    Managing(visit): Managing,
    Path((slug, phase)): Path<(String, String)>,
    Query(scope): Query<Scope>,
    Posted(form, typed): Posted<Confirmation>,
) -> Result<Response> {
    if !form.understood {
        let error = Error::invalid("not_confirmed", "Nothing was released. Tick the box to confirm.");
        let frame = frame.refused("release", typed, error)?;
        return ask(frame, Managing(visit), Path((slug, phase)), Query(scope)).await;
    }
    release::release(visit.organizer()?, &phase, scope.subtask.as_deref()).await?;
    Ok(frame.done(&at(&visit, "release"), "The scores are released."))
}
