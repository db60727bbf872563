//! Competitions, phases and tasks by number, as Codabench's scripts name them.
//!
//! A task is a round, and a phase has the number of the first round that it ever had. Rounds outlive revisions, so
//! the numbers stay as long as the ids in `competition.toml` do.

use tallyard_competition::Listing;
use tallyard_competition::rules::visibility::Viewer;

use super::visit::{RoundView, Visit};
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::competitions;
use crate::store::ids::{CompetitionId, RoundId};
use crate::store::users::User;

pub fn of_task(view: &RoundView<'_>) -> i64 {
    view.record.id.0
}

/// 0 for a phase that the competition never had.
pub fn of_phase(visit: &Visit, phase: &str) -> i64 {
    let rounds = visit.records.iter().filter(|record| record.phase == phase);
    rounds.map(|record| record.id.0).min().unwrap_or(0)
}

pub async fn competition(app: &App, user: Option<User>, number: i64) -> Result<Visit> {
    let slug = competitions::slug_of(&mut app.db.read(), CompetitionId(number)).await?;
    open(app, user, slug).await?.ok_or_else(|| Error::not_found(format!("competition {number}")))
}

/// The visit to the phase's competition, and the phase's id.
pub async fn phase(app: &App, user: Option<User>, number: i64) -> Result<(Visit, String)> {
    let missing = || Error::not_found(format!("phase {number}"));
    let slug = competitions::slug_of_round(&mut app.db.read(), RoundId(number)).await?;
    let visit = open(app, user, slug).await?.ok_or_else(missing)?;
    let phase = visit.definition().phases.iter().find(|phase| of_phase(&visit, &phase.id) == number);
    let id = phase.ok_or_else(missing)?.id.clone();
    Ok((visit, id))
}

/// Anyone can count upwards, so an unlisted competition has a number only for those who are in it.
async fn open(app: &App, user: Option<User>, slug: Option<String>) -> Result<Option<Visit>> {
    let Some(slug) = slug else { return Ok(None) };
    let is_findable = |visit: &Visit| {
        visit.definition().listing == Listing::Public
            || visit.team.is_some()
            || visit.viewer() == Viewer::Organizer
    };
    match Visit::open(app, user, &slug).await {
        Ok(visit) => Ok(Some(visit).filter(is_findable)),
        Err(Error::Refused(_)) => Ok(None),
        Err(internal) => Err(internal),
    }
}
