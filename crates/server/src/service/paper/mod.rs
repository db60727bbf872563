//! Tables and figures for a task's paper. Each is made from a board as its visitor may see it.

pub mod axis;
pub mod figure;
pub mod participation;
mod table;

pub use self::table::Notation;
use self::table::{Cell, Table};
use super::columns;
use super::leaderboards::{BoardRow, Leaderboard};
use super::overall::{OverallBoard, OverallRow};
use super::visit::{GoldPart, RoundView, Visit};
use crate::error::Result;

pub fn board_table(
    visit: &Visit,
    view: &RoundView<'_>,
    board: &Leaderboard,
    notation: Notation,
) -> Result<Vec<u8>> {
    if notation == Notation::Csv {
        return board.to_csv();
    }
    let mut header = vec!["Rank".to_owned(), "Team".to_owned()];
    let printed = columns::printed(view);
    header.extend(printed.iter().map(columns::BoardColumn::heading));
    let tested = columns::tested(view);
    if board.significance.is_some() {
        header.extend([format!("95% interval of {}", tested.heading()), "Group".to_owned()]);
    }
    let cells = |row: &BoardRow| {
        let mut cells = vec![Cell::rank(row.rank), Cell::Text(team_label(&row.team, row.baseline))];
        cells.extend(printed.iter().map(|column| {
            row.scores.get(&column.measure).map_or(Cell::Blank, |score| Cell::Rounded(score, column.decimals))
        }));
        if board.significance.is_some() {
            cells
                .push(row.interval.map_or(Cell::Blank, |interval| Cell::Interval(interval, tested.decimals)));
            cells.push(row.groups.map_or(Cell::Blank, |groups| Cell::Text(groups.to_string())));
        }
        cells
    };
    let of_test = board.significance.as_ref().and_then(|significance| significance.signature.clone());
    let table = Table {
        caption: caption(visit, view, board),
        signature: Some(of_test.unwrap_or_else(|| board.signature.clone())),
        header,
        rows: board.rows.iter().map(cells).collect(),
    };
    table.write(notation)
}

pub fn overall_table(
    visit: &Visit,
    phase: &str,
    board: &OverallBoard,
    notation: Notation,
) -> Result<Vec<u8>> {
    let is_data = notation == Notation::Csv;
    let mut header: Vec<String> =
        if is_data { ["rank", "team"] } else { ["Rank", "Team"] }.map(str::to_owned).into();
    header.push(board.method.clone());
    for subtask in &board.subtasks {
        if is_data {
            header.extend([format!("{}.{}", subtask.id, subtask.measure), format!("{}.rank", subtask.id)]);
        } else {
            header.push(format!("{} ({})", subtask.title, subtask.measure));
        }
    }
    header.extend(is_data.then(|| "baseline".to_owned()));
    let cells = |row: &OverallRow| {
        let team = team_label(&row.team, row.baseline && !is_data);
        let mut cells = vec![Cell::rank(row.rank), Cell::Text(team), Cell::Score(row.overall)];
        for (&score, &rank) in row.scores.iter().zip(&row.ranks) {
            cells.push(Cell::score(score));
            cells.extend(is_data.then(|| Cell::rank(rank)));
        }
        cells.extend(is_data.then(|| Cell::Text(row.baseline.to_string())));
        cells
    };
    let track = board.track.as_ref().map(|track| format!(", track {track}")).unwrap_or_default();
    let weighted = board.subtasks.iter().filter(|subtask| subtask.weight != 1.0);
    let weights: String =
        weighted.map(|subtask| format!(" {} weighs {}.", subtask.title, subtask.weight)).collect();
    let caption = format!(
        "Overall results of {}, {}{track}. {}{weights}{}",
        visit.definition().title,
        visit.phase(phase)?.title,
        board.explanation,
        reservation(board.hidden, board.released),
    );
    Table { caption, signature: None, header, rows: board.rows.iter().map(cells).collect() }.write(notation)
}

fn caption(visit: &Visit, view: &RoundView<'_>, board: &Leaderboard) -> String {
    let phase = visit.phase(&view.round.phase).map_or("", |phase| phase.title.as_str());
    let part = match board.part {
        GoldPart::Whole => "",
        GoldPart::Public => ", on the public part of the data",
        GoldPart::Private => ", on the private part of the data",
    };
    let mut caption =
        format!("Results of {}, {phase}: {}{part}.", visit.definition().title, board_title(view));
    if view.layout.is_some() {
        caption += &format!(" Ranked by {}.", columns::ranking(view).heading());
    }
    if let Some(significance) = &board.significance {
        caption += &format!(" {}", significance.explanation);
        if significance.pending {
            caption += " Some intervals and groups were still being computed.";
        }
    }
    caption + reservation(board.hidden, board.released)
}

fn reservation(is_hidden: bool, is_released: bool) -> &'static str {
    match (is_hidden, is_released) {
        (true, _) => " The scores are hidden until they are released.",
        (false, false) => " The results are provisional.",
        (false, true) => "",
    }
}

fn board_title(view: &RoundView<'_>) -> String {
    match view.layout.filter(|_| view.subtask.boards.len() > 1) {
        Some(board) => format!("{}, {}", round_title(view), board.title),
        None => round_title(view),
    }
}

fn round_title(view: &RoundView<'_>) -> String {
    match view.track {
        Some(track) => format!("{} ({})", view.subtask.title, track.title),
        None => view.subtask.title.clone(),
    }
}

fn team_label(team: &str, is_baseline: bool) -> String {
    if is_baseline { format!("{team} (baseline)") } else { team.to_owned() }
}

/// Without line breaks, which would end a row or a comment, and without what XML cannot hold.
fn one_line(text: &str) -> String {
    let is_break = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.split(is_break).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
