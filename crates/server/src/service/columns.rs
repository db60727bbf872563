//! A leaderboard's columns, as one visitor sees them.

use serde::{Deserialize, Serialize};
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
        let decimals = self.decimals;
        scores.get(&self.measure).map_or_else(|| "–".to_owned(), |score| format!("{score:.decimals$}"))
    }
}

/// The columns of a board that the visitor may see.
pub fn shown(view: &RoundView<'_>) -> Vec<BoardColumn> {
    let plain = |measure: &Measure| BoardColumn {
        measure: measure.name.clone(),
        title: measure.name.clone(),
        group: None,
        decimals: USUAL_DECIMALS,
        higher_is_better: measure.higher_is_better,
        hidden: false,
    };
    let Some(board) = view.layout else { return view.measures().iter().map(plain).collect() };
    let visible = board.columns.iter().filter(|column| view.shows(&column.measure));
    visible
        .map(|column| BoardColumn {
            title: column.title.clone(),
            group: column.group.clone(),
            decimals: column.decimals.map_or(USUAL_DECIMALS, usize::from),
            hidden: column.hidden,
            ..plain(&column.measure)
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
