//! How many teams took part, counted from the leaderboards that the visitor may see.

use std::collections::HashSet;

use serde::Serialize;
use utoipa::ToSchema;

use super::Notation;
use super::table::{Cell, Table};
use crate::error::Result;
use crate::service::standings;
use crate::service::visit::Visit;

/// Baselines, disqualified teams and withdrawn entries are not counted.
#[derive(Debug, Serialize, ToSchema)]
pub struct Participation {
    /// Those on at least one of the leaderboards.
    pub teams: usize,
    pub entries: usize,
    pub leaderboards: Vec<BoardParticipation>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct BoardParticipation {
    pub subtask: String,
    pub track: Option<String>,
    pub title: String,
    pub teams: usize,
    /// Their scored entries.
    pub entries: usize,
}

pub async fn of_phase(visit: &Visit, phase: &str) -> Result<Participation> {
    let views: Vec<_> = visit.rounds_of(phase)?.into_iter().flat_map(|view| view.in_each_track()).collect();
    let (mut leaderboards, mut teams) = (Vec::new(), HashSet::new());
    for view in views {
        let Some(clearance) = view.board() else { continue };
        let standings = standings::of(visit, &view, clearance).await?;
        let rows = standings.of_teams().map(|(_, row)| row).filter(|row| !row.entry.is_baseline);
        teams.extend(rows.clone().map(|row| row.entry.team_id));
        leaderboards.push(BoardParticipation {
            subtask: view.subtask.id.clone(),
            track: view.track.map(|track| track.id.clone()),
            title: super::round_title(&view),
            teams: rows.clone().count(),
            entries: rows.map(|row| row.entries).sum(),
        });
    }
    let entries = leaderboards.iter().map(|board| board.entries).sum();
    Ok(Participation { teams: teams.len(), entries, leaderboards })
}

pub async fn table(visit: &Visit, phase: &str, notation: Notation) -> Result<Vec<u8>> {
    let all = of_phase(visit, phase).await?;
    let row = |title: &str, teams, entries| {
        vec![Cell::Text(title.to_owned()), Cell::Count(teams), Cell::Count(entries)]
    };
    let rows = all.leaderboards.iter().map(|board| row(&board.title, board.teams, board.entries));
    let table = Table {
        caption: format!("Participation in {}, {}.", visit.definition().title, visit.phase(phase)?.title),
        signature: None,
        header: ["Subtask", "Teams", "Entries"].map(str::to_owned).into(),
        rows: rows.chain([row("In all", all.teams, all.entries)]).collect(),
    };
    table.write(notation)
}
