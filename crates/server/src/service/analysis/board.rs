//! The analysis of a whole leaderboard. It reads the cached standings, and the reports of a few rows.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::distribution::{Distribution, Saturation};
use super::entry::Breakdown;
use super::gold_clearance;
use super::progress::{self, Milestone};
use crate::error::Result;
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::service::{leaderboards, standings};
use crate::store::results;

/// As many as one chart can tell apart.
pub const ROWS: usize = 10;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AnalysisQuery {
    /// How many rows to skip.
    pub offset: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Analysis {
    /// Scores are hidden until the round is released, so all else is empty.
    pub hidden: bool,
    pub track: Option<String>,
    /// Which part of the gold the scores are on.
    pub part: GoldPart,
    /// The primary measure, which `distribution` and `progress` are of.
    pub measure: String,
    pub distribution: Distribution,
    /// Each new best score, oldest first.
    pub progress: Vec<Milestone>,
    /// Whether you may see errors by item and scores by file.
    pub shows_gold: bool,
    /// Null unless `shows_gold` and the subtask is saturated.
    pub saturation: Option<Saturation>,
    /// How many rows the leaderboard has.
    pub total: usize,
    /// Ten of them, from `offset`.
    pub rows: Vec<Breakdown>,
}

pub async fn of(visit: &Visit, view: &RoundView<'_>, offset: usize) -> Result<Analysis> {
    leaderboards::ensure_audience(view)?;
    let mut analysis = Analysis {
        hidden: view.board().is_none(),
        track: view.track.map(|track| track.id.clone()),
        part: view.part(),
        measure: view.primary().name.clone(),
        distribution: Distribution::default(),
        progress: Vec::new(),
        shows_gold: gold_clearance(visit, view, view.board()).is_ok(),
        saturation: None,
        total: 0,
        rows: Vec::new(),
    };
    let Some(clearance) = view.board() else { return Ok(analysis) };
    let standings = standings::of(visit, view, clearance).await?;
    analysis.distribution = Distribution::of(&standings, view.primary());
    analysis.saturation = analysis.distribution.saturation(view).filter(|_| analysis.shows_gold);
    analysis.progress = progress::of(visit, view, clearance.pass.sight(), &standings);
    analysis.total = standings.ranked.len();
    let conn = &mut visit.app.db.read();
    for (rank, standing) in standings.ranked.iter().skip(offset).take(ROWS) {
        let details = results::details(conn, clearance, standing.entry.id).await?;
        analysis.rows.push(Breakdown::of_row(*rank, &standing.entry).with(details));
    }
    Ok(analysis)
}
