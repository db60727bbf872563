//! A leaderboard's columns, as one visitor sees them.

use serde::{Deserialize, Serialize};
use tallyard_scorer::significance::Interval;
use tallyard_scorer::{Measure, Scores};
use utoipa::ToSchema;

use super::visit::RoundView;

pub const USUAL_DECIMALS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BoardColumn {
    pub measure: String,
    pub title: String,
    /// The heading above it and its neighbours.
    pub group: Option<String>,
    /// For showing it. Scores are given in full.
    pub decimals: usize,
    pub higher_is_better: bool,
    /// Only organizers get it.
    pub hidden: bool,
}

impl BoardColumn {
    /// Its title, after that of its group.
    pub fn heading(&self) -> String {
        self.group.as_ref().map_or_else(|| self.title.clone(), |group| format!("{group}: {}", self.title))
    }

    /// Its value among these scores, or a dash.
    pub fn written(&self, scores: &Scores) -> String {
        scores.get(&self.measure).map_or_else(|| "–".to_owned(), |score| self.rounded(score))
    }

    pub fn written_interval(&self, interval: &Interval) -> String {
        format!("{} to {}", self.rounded(interval.low), self.rounded(interval.high))
    }

    fn rounded(&self, score: f64) -> String {
        format!("{score:.*}", self.decimals)
    }

    fn plain(measure: &Measure) -> Self {
        Self {
            measure: measure.name.clone(),
            title: measure.name.clone(),
            group: None,
            decimals: USUAL_DECIMALS,
            higher_is_better: measure.higher_is_better,
            hidden: false,
        }
    }
}

/// The columns of a board that the visitor may see.
pub fn shown(view: &RoundView<'_>) -> Vec<BoardColumn> {
    laid_out(view, |measure| view.shows(measure))
}

/// The column that ranks a board, even if its values are hidden.
pub fn ranking(view: &RoundView<'_>) -> BoardColumn {
    of_measure(view, view.ranked_by())
}

/// The column that has the intervals and groups.
pub fn tested(view: &RoundView<'_>) -> BoardColumn {
    of_measure(view, view.subtask.scorer.splittable_measure())
}

/// As this board lays it out: another board of the subtask may give the measure another title.
fn of_measure(view: &RoundView<'_>, measure: &Measure) -> BoardColumn {
    laid_out(view, |other| other.name == measure.name).pop().unwrap_or_else(|| BoardColumn::plain(measure))
}

fn laid_out(view: &RoundView<'_>, is_wanted: impl Fn(&Measure) -> bool) -> Vec<BoardColumn> {
    let Some(board) = view.layout else {
        return view.measures().iter().filter(|measure| is_wanted(measure)).map(BoardColumn::plain).collect();
    };
    let wanted = board.columns.iter().filter(|column| is_wanted(&column.measure));
    wanted
        .map(|column| BoardColumn {
            title: column.title.clone(),
            group: column.group.clone(),
            decimals: column.decimals.map_or(USUAL_DECIMALS, usize::from),
            hidden: column.hidden,
            ..BoardColumn::plain(&column.measure)
        })
        .collect()
}

/// The column that ranks a board or, if that is hidden, its first.
pub fn leading(view: &RoundView<'_>) -> Option<BoardColumn> {
    shown(view).into_iter().min_by_key(|column| column.measure != view.ranked_by().name)
}

/// The columns of a table that has little room: all that an organizer has laid out, or else the first few.
pub fn printed(view: &RoundView<'_>) -> Vec<BoardColumn> {
    const FIRST_FEW: usize = 3;
    shown(view).into_iter().take(view.layout.map_or(FIRST_FEW, |board| board.columns.len())).collect()
}
