//! Two entries of a round, side by side.

use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tallyard_competition::rules::visibility::Viewer;
use tallyard_scorer::Scores;
use tallyard_scorer::significance::{Interval, System};
use utoipa::ToSchema;

use super::tester::{Tester, Turn};
use crate::error::{Error, Result};
use crate::service::leaderboards::{MOST_ROWS, ensure_audience};
use crate::service::standings::{self, AllTracks};
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::store::ids::EntryId;
use crate::store::results::{self, Clearance};
use crate::store::{entries, teams};

/// A p-value up to this one is called significant.
const LEVEL: f64 = 0.05;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PairQuery {
    /// An entry's id. By default, the best row of the leaderboard other than `b`.
    pub a: Option<i64>,
    /// An entry's id. By default, the best row of the leaderboard other than `a`.
    pub b: Option<i64>,
    /// Whose leaderboard gives the defaults; the first track by default.
    pub track: Option<String>,
    /// Where the subtask has several boards; the first by default.
    pub board: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Comparison {
    /// What is tested: the primary measure, unless that cannot be resampled.
    pub measure: String,
    pub part: GoldPart,
    pub a: Side,
    pub b: Side,
    /// `a` minus `b`.
    pub difference: f64,
    /// The 95% interval of the difference, as low and high.
    #[schema(value_type = Option<Vec<f64>>)]
    pub interval: Option<Interval>,
    /// Two-sided, by paired approximate randomization, and not corrected for other pairs.
    pub p_value: f64,
    /// The p-value is at most 0.05.
    pub significant: bool,
    pub signature: String,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ComparedEntry)]
pub struct Side {
    pub entry: EntryId,
    pub team: String,
    #[schema(value_type = HashMap<String, Option<f64>>)]
    pub scores: Scores,
    /// The 95% interval of the tested measure, as low and high.
    #[schema(value_type = Vec<f64>)]
    pub interval: Interval,
}

/// An entry that a visitor is offered to compare.
pub struct Choice {
    pub entry: EntryId,
    pub team: String,
    /// On the primary measure.
    pub score: Option<f64>,
}

/// The rows of the leaderboard, best first, and then the other entries of the visitor's team, newest first.
pub async fn choices(visit: &Visit, view: &RoundView<'_>) -> Result<Vec<Choice>> {
    let choice = |entry, team: &str, scores: &Scores| Choice {
        entry,
        team: team.to_owned(),
        score: scores.get(&view.primary().name),
    };
    let mut choices = Vec::new();
    if let Some(clearance) = view.board() {
        let standings = standings::of(visit, view, clearance).await?;
        let rows = standings.ranked.iter().take(MOST_ROWS).map(|(_, standing)| &standing.entry);
        choices.extend(rows.map(|entry| choice(entry.id, &entry.team, &entry.scores.0)));
    }
    if let (Some(clearance), Some(team)) = (view.own_scores(), &visit.team) {
        let own =
            results::latest_of_team(&mut visit.app.db.read(), clearance, team.id, MOST_ROWS as i64).await?;
        for (entry, scores) in own {
            if choices.iter().all(|listed| listed.entry != entry) {
                choices.push(choice(entry, &team.name, &scores.0));
            }
        }
    }
    Ok(choices)
}

pub async fn compare(visit: &Visit, view: &RoundView<'_>, query: &PairQuery) -> Result<Comparison> {
    let Some(clearance) = view.own_scores().or(view.board()) else {
        ensure_audience(view)?;
        return Err(Error::conflict("scores_hidden", "The scores are hidden until the round is released."));
    };
    if !view.subtask.scorer.can_resample() {
        let detail =
            "This subtask's scoring program gives no score for each unit, so differences cannot be tested.";
        return Err(Error::conflict("no_unit_scores", detail));
    }
    if !view.is_testable() {
        return Err(Error::conflict("untestable", "What ranks this board cannot be tested."));
    }
    let tester = Tester::new(visit, view, clearance).ok_or_else(|| {
        Error::conflict(
            "ladder_running",
            "Under the ladder, entries can be compared once the round is released.",
        )
    })?;
    let (a, b) = chosen(visit, view, query).await?;
    let (team_a, scores_a) = visible(visit, view, clearance, a).await?;
    let (team_b, scores_b) = visible(visit, view, clearance, b).await?;

    let turn = tester.turn().await?;
    let (one, other) = (testable(&turn, a).await?, testable(&turn, b).await?);
    let a = Side { entry: a, team: team_a, scores: scores_a, interval: one.interval() };
    let b = Side { entry: b, team: team_b, scores: scores_b, interval: other.interval() };
    let outcome = turn.run(move |resampler| resampler.compare(&one, &other)).await?;
    Ok(Comparison {
        measure: turn.resampler.measure().name.clone(),
        part: view.part(),
        a,
        b,
        difference: outcome.difference,
        interval: outcome.interval,
        p_value: outcome.p_value,
        significant: outcome.p_value <= LEVEL,
        signature: turn.resampler.signature(outcome.samples),
    })
}

async fn chosen(visit: &Visit, view: &RoundView<'_>, query: &PairQuery) -> Result<(EntryId, EntryId)> {
    let (a, b) = (query.a.map(EntryId), query.b.map(EntryId));
    if let Some(both) = a.zip(b) {
        return Ok(both);
    }
    let offered = choices(visit, view).await?.into_iter().map(|choice| choice.entry);
    let mut others = offered.filter(|&entry| ![a, b].contains(&Some(entry)));
    let (a, b) = (a.or_else(|| others.next()), b.or_else(|| others.next()));
    a.zip(b)
        .ok_or_else(|| Error::conflict("too_few_entries", "There are no two scored entries to compare yet."))
}

/// An entry's team and scores. One that the visitor may not see is answered like one that does not exist.
async fn visible(
    visit: &Visit,
    view: &RoundView<'_>,
    clearance: Clearance<'_>,
    id: EntryId,
) -> Result<(String, Scores)> {
    let missing = || Error::not_found(format!("scored entry {id} that you may see in this round"));
    let conn = &mut visit.app.db.read();
    let entry = entries::by_id(conn, id).await?.ok_or_else(missing)?;
    let is_own =
        view.own_scores().is_some() && visit.team.as_ref().is_some_and(|team| team.id == entry.team_id);
    if !is_own && visit.viewer() != Viewer::Organizer {
        let boards =
            AllTracks::of(visit, view, view.board().ok_or_else(missing)?, Some(entry.team_id)).await?;
        if !boards.counts(entry.team_id, id) {
            return Err(missing());
        }
    }
    let details = results::details(conn, clearance, id).await?.ok_or_else(missing)?;
    let team =
        teams::by_id(conn, visit.competition.id, entry.team_id).await?.context("an entry has no team")?;
    Ok((team.name, details.report.0.scores))
}

async fn testable(turn: &Turn<'_>, entry: EntryId) -> Result<Arc<System>> {
    let system = turn.system(entry).await?;
    system
        .map_err(|reason| Error::invalid("untestable", format!("Entry {entry} cannot be tested: {reason}.")))
}
