//! How the counting entries' scores are spread, and whether they leave room to improve.

use serde::Serialize;
use tallyard_scorer::Measure;
use utoipa::ToSchema;

use crate::error::Result;
use crate::scale::Scale;
use crate::service::standings::{self, Standings};
use crate::service::visit::{Organizer, RoundView};

/// From this median on, a subtask is saturated.
const SATURATION: f64 = 0.9;
const BINS: u32 = 20;

/// Of each team's best row, without baselines.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Distribution {
    pub teams: usize,
    pub median: Option<f64>,
    /// From the lowest scores. Only the last includes its `to`.
    pub bins: Vec<Bin>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub teams: usize,
}

/// A leaderboard whose median is 0.90 or more.
#[derive(Debug, Serialize, ToSchema)]
pub struct Saturation {
    pub phase: String,
    pub subtask: String,
    pub track: Option<String>,
    pub measure: String,
    pub median: f64,
    pub teams: usize,
}

impl Distribution {
    pub(super) fn of(standings: &Standings, measure: &Measure) -> Self {
        let entries = standings.of_teams().map(|(_, standing)| &standing.entry);
        let scores: Vec<f64> = entries
            .filter(|entry| !entry.is_baseline)
            .filter_map(|entry| entry.scores.0.get(&measure.name))
            .collect();
        if scores.is_empty() {
            return Self::default();
        }
        let scale = Scale::covering(scores.iter().copied(), BINS, Scale::FINEST_FOR_SCORES);
        let mut bins: Vec<Bin> = (0..scale.steps)
            .map(|index| Bin { from: scale.edge(index), to: scale.edge(index + 1), teams: 0 })
            .collect();
        for &score in &scores {
            bins[scale.step_of(score)].teams += 1;
        }
        Self { teams: scores.len(), median: median(scores), bins }
    }

    pub(super) fn saturation(&self, view: &RoundView<'_>) -> Option<Saturation> {
        let measure = view.primary();
        // Nobody has said that a program's scores end at 1.
        if view.subtask.program.is_some() {
            return None;
        }
        // A median that is a mean of two quotients can be a rounding error short.
        let median =
            self.median.filter(|median| measure.higher_is_better && *median >= SATURATION - 1e-12)?;
        Some(Saturation {
            phase: view.round.phase.clone(),
            subtask: view.subtask.id.clone(),
            track: view.track.map(|track| track.id.clone()),
            measure: measure.name.clone(),
            median,
            teams: self.teams,
        })
    }
}

pub async fn saturated_boards(Organizer { visit, .. }: Organizer<'_>) -> Result<Vec<Saturation>> {
    let boards: Vec<RoundView<'_>> =
        visit.rounds().filter(|view| view.record.has_entries).flat_map(RoundView::in_each_track).collect();
    let mut saturated = Vec::new();
    for view in boards {
        let Some(clearance) = view.board() else { continue };
        let standings = standings::of(visit, &view, clearance).await?;
        saturated.extend(Distribution::of(&standings, view.primary()).saturation(&view));
    }
    Ok(saturated)
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(values[(values.len() - 1) / 2].midpoint(upper))
}
