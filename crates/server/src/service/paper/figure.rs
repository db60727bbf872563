//! Pictures that stand alone, outside any page and its stylesheet.

use anyhow::Context;
use askama::Template;
use tallyard_scorer::significance::Interval;

use super::axis::{Axis, Whisker};
use super::{caption, one_line, team_label};
use crate::error::Result;
use crate::service::columns::{self, BoardColumn};
use crate::service::leaderboards::Leaderboard;
use crate::service::standings;
use crate::service::visit::{RoundView, Visit};
use crate::store::ids::TeamId;

const PLOT_WIDTH: f64 = 440.0;
const ROW_HEIGHT: usize = 20;
const LONGEST_LABEL: usize = 40;

#[derive(Template)]
#[template(path = "board/figure.svg", escape = "html")]
struct Figure {
    caption: String,
    axis_title: String,
    /// Where the plot starts, right of the labels.
    left: usize,
    axis: usize,
    has_groups: bool,
    /// Places, here and in the rows, are in pixels from the start of the plot.
    ticks: Vec<(f64, String)>,
    rows: Vec<Row>,
}

struct Row {
    middle: usize,
    label: String,
    colour: &'static str,
    whisker: Whisker,
    groups: String,
}

/// The scores of the rows that are grouped, with their intervals.
pub fn scores(visit: &Visit, view: &RoundView<'_>, board: &Leaderboard) -> Result<String> {
    let column =
        if board.significance.is_some() { Some(columns::tested(view)) } else { columns::leading(view) };
    let scored = board.rows.iter().take(visit.app.limits().grouped_rows).filter_map(|row| {
        let score = row.scores.get(&column.as_ref()?.measure)?;
        Some((row, score, row.interval.unwrap_or(Interval { low: score, high: score })))
    });
    let scale = Axis::over(scored.clone().map(|(.., interval)| interval), PLOT_WIDTH);
    let rows: Vec<Row> = (scored.enumerate())
        .map(|(position, (row, score, interval))| Row {
            middle: 36 + position * ROW_HEIGHT,
            label: shortened(&team_label(&row.team, row.baseline)),
            colour: if row.baseline { "#777777" } else { "#11605a" },
            whisker: scale.whisker(score, interval),
            groups: row.groups.map(|groups| groups.to_string()).unwrap_or_default(),
        })
        .collect();
    let measure = column.as_ref().map(BoardColumn::heading).unwrap_or_default();
    let mut axis_title = match &board.significance {
        Some(significance) if significance.pending => {
            format!("{measure} (intervals are still being computed)")
        }
        Some(_) => format!("{measure}, with 95% bootstrap intervals"),
        None => measure,
    };
    if rows.len() < board.total {
        axis_title += &format!("; {} of {} systems", rows.len(), board.total);
    }
    let figure = Figure {
        caption: one_line(&caption(visit, view, board)),
        axis_title: one_line(&axis_title),
        left: 24 + rows.iter().map(|row| width_of(&row.label)).max().unwrap_or(0),
        axis: 32 + rows.len() * ROW_HEIGHT,
        has_groups: rows.iter().any(|row| !row.groups.is_empty()),
        ticks: scale.ticks(),
        rows,
    };
    Ok(figure.render().context("cannot draw a figure")?)
}

#[derive(Template)]
#[template(path = "board/badge.svg", escape = "html")]
struct Badge {
    label: String,
    label_width: usize,
    value: String,
    value_width: usize,
    colour: &'static str,
}

/// A team's rank on one board.
pub async fn badge(visit: &Visit, view: &RoundView<'_>, team: TeamId) -> Result<String> {
    let (value, colour) = match view.board() {
        None => ("hidden".to_owned(), "#59645f"),
        Some(clearance) => {
            let standings = standings::of(visit, view, clearance).await?;
            let ranked =
                standings.ranked.iter().filter_map(|(rank, row)| Some(((*rank)?, row.entry.team_id)));
            match ranked.clone().find(|&(_, other)| other == team) {
                Some((rank, _)) => (format!("rank {rank} of {}", ranked.count()), "#11605a"),
                None => ("unranked".to_owned(), "#59645f"),
            }
        }
    };
    let mut label = format!("{} · {}", shortened(&visit.definition().title), shortened(&view.subtask.title));
    if let Some(track) = view.track {
        label += &format!(" · {}", shortened(&track.title));
    }
    if let Some(board) = view.layout.filter(|_| view.subtask.boards.len() > 1) {
        label += &format!(" · {}", shortened(&board.title));
    }
    let badge = Badge { label_width: width_of(&label), value_width: width_of(&value), label, value, colour };
    Ok(badge.render().context("cannot draw a badge")?)
}

fn shortened(text: &str) -> String {
    console::truncate_str(&one_line(text), LONGEST_LABEL, "…").into_owned()
}

/// About as wide as the text is at 12 pixels. The reader's font is unknown.
fn width_of(text: &str) -> usize {
    console::measure_text_width(text) * 13 / 2 + text.chars().filter(|c| c.is_uppercase()).count() * 2
}
