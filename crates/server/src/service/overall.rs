//! The leaderboard across a phase's subtasks, for a visitor who may see each of theirs.

use std::collections::HashMap;

use serde::Serialize;
use tallyard_competition::rules::overall::{Board, Placing};
use tallyard_competition::rules::ranking::Contender;
use utoipa::ToSchema;

use super::leaderboards::ensure_audience;
use super::standings;
use super::visit::{GoldPart, RoundView, Visit};
use crate::error::{Error, Result};
use crate::store::ids::TeamId;
use crate::store::jobs;

#[derive(Debug, Serialize, ToSchema)]
pub struct OverallBoard {
    /// The scores of some subtask are hidden until it is released, so there are no rows.
    pub hidden: bool,
    /// Every subtask is released.
    pub released: bool,
    pub track: Option<String>,
    /// How many of the competition's uploads still wait for a re-score, and so are missing here.
    pub rescoring: i64,
    /// `mean`, `weighted_mean` or `mean_rank`.
    pub method: String,
    /// The rule in plain words, with what a missing subtask counts as.
    pub explanation: String,
    pub subtasks: Vec<OverallSubtask>,
    pub rows: Vec<OverallRow>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OverallSubtask {
    pub id: String,
    pub title: String,
    pub measure: String,
    pub part: GoldPart,
    pub weight: f64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OverallRow {
    /// Null for a baseline, and for a team that has not entered a mandatory subtask.
    pub rank: Option<u32>,
    pub team: String,
    pub team_id: TeamId,
    pub baseline: bool,
    pub overall: f64,
    /// In the order of `subtasks`, with null for a missing one.
    pub scores: Vec<Option<f64>>,
    pub ranks: Vec<Option<u32>>,
}

pub async fn board(visit: &Visit, phase: &str, track: Option<&str>) -> Result<OverallBoard> {
    let rule = visit.phase(phase)?.overall.as_ref();
    let rule = rule.ok_or_else(|| Error::not_found("overall leaderboard in this phase"))?;
    let views: Vec<RoundView<'_>> =
        visit.rounds_of(phase)?.into_iter().map(|view| view.in_track(track)).collect::<Result<_>>()?;
    views.iter().try_for_each(ensure_audience)?;
    let subtasks = views.iter().map(|view| OverallSubtask {
        id: view.subtask.id.clone(),
        title: view.subtask.title.clone(),
        measure: view.ranked_by().name.clone(),
        part: view.part(),
        weight: rule.weight(&view.subtask.id),
    });
    let mut overall = OverallBoard {
        hidden: true,
        released: views.iter().all(|view| view.disclosure.is_released),
        track: views.first().and_then(|view| view.track).map(|track| track.id.clone()),
        rescoring: 0,
        method: rule.name().to_owned(),
        explanation: rule.explained().to_owned(),
        subtasks: subtasks.collect(),
        rows: Vec::new(),
    };
    let Some(clearances) = views.iter().map(RoundView::board).collect::<Option<Vec<_>>>() else {
        return Ok(overall);
    };

    let (mut boards, mut entries) = (Vec::new(), HashMap::new());
    for (view, clearance) in views.iter().zip(clearances) {
        let mut rows = Vec::new();
        for (rank, standing) in standings::of(visit, view, clearance).await?.of_teams() {
            let entry = &standing.entry;
            let Some(score) = entry.scores.0.get(&view.ranked_by().name) else { continue };
            rows.push((entry.team_id, Placing { score, rank, arrival: entry.arrival() }));
            entries.insert(entry.team_id, entry.clone());
        }
        boards.push(Board { subtask: &view.subtask.id, primary: view.ranked_by(), rows });
    }
    overall.rows = (rule.combine(&boards).into_iter())
        .map(|total| OverallRow {
            rank: total.rank,
            team: entries[&total.team].team.clone(),
            team_id: total.team,
            baseline: entries[&total.team].is_baseline,
            overall: total.value,
            scores: total.placings.iter().map(|placing| placing.map(|placing| placing.score)).collect(),
            ranks: total.placings.iter().map(|placing| placing.and_then(|placing| placing.rank)).collect(),
        })
        .collect();
    overall.hidden = false;
    let competition = &visit.competition;
    overall.rescoring =
        jobs::rescores_left(&mut visit.app.db.read(), competition.id, competition.live_revision).await?;
    Ok(overall)
}
