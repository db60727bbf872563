//! The addresses of a leaderboard's pages, and the links between a competition's leaderboards.

use tallyard_competition::{Board, Phase, Track};

use super::frame;
use super::link::Link;
use crate::service::visit::{RoundView, Visit};

/// A subtask's leaderboard or, without a subtask, the phase's overall one.
#[derive(Clone, Copy)]
pub struct BoardAddress<'a> {
    pub visit: &'a Visit,
    pub phase: &'a str,
    pub subtask: Option<&'a str>,
    /// Empty in a competition without tracks.
    pub track: &'a str,
    /// Empty for a subtask's first board.
    pub board: &'a str,
}

impl<'a> BoardAddress<'a> {
    pub fn of(visit: &'a Visit, view: &RoundView<'a>) -> Self {
        Self {
            visit,
            phase: &view.round.phase,
            subtask: Some(&view.subtask.id),
            track: view.track_id(),
            board: view.board_id(),
        }
    }

    /// Without the track and the board.
    pub fn path(&self) -> String {
        let subtask = self.subtask.map(|subtask| format!("/{subtask}")).unwrap_or_default();
        format!("/c/{}/leaderboards/{}{subtask}", self.visit.competition.slug, self.phase)
    }

    /// `below` is empty, or starts with a slash.
    pub fn page(&self, below: &str) -> String {
        frame::address(&(self.path() + below), [("track", self.track), ("board", self.board)])
    }

    /// An address in the API that answers once the intervals and groups are there.
    pub fn download(&self, below: &str) -> String {
        let (board, wait) = match self.subtask {
            Some(subtask) => (format!("leaderboards/{subtask}"), "true"),
            None => ("overall".to_owned(), ""),
        };
        frame::address(
            &format!("{}/{board}{below}", self.phase_api()),
            [("track", self.track), ("board", self.board), ("wait", wait)],
        )
    }

    pub fn phase_api(&self) -> String {
        format!("/api/v1/competitions/{}/phases/{}", self.visit.competition.slug, self.phase)
    }

    /// The same board in each phase or, where a phase lacks it, its first.
    pub fn phases(&self) -> Vec<Link> {
        let link = |phase: &'a Phase| {
            let same = phase.rounds.iter().find(|round| Some(round.subtask.as_str()) == self.subtask);
            let subtask = match self.subtask {
                None if phase.overall.is_some() => None,
                _ => Some(same.or(phase.rounds.first())?.subtask.as_str()),
            };
            let board = if same.is_some() { self.board } else { "" };
            let there = Self { phase: &phase.id, subtask, board, ..*self };
            Some(Link::new(there.page(""), &phase.title, phase.id == self.phase))
        };
        self.visit.definition().phases.iter().filter_map(link).collect()
    }

    pub fn subtasks(&self) -> Vec<Link> {
        let definition = self.visit.definition();
        let Some(phase) = definition.phase(self.phase) else { return Vec::new() };
        let subtasks = phase.rounds.iter().filter_map(|round| definition.subtask(&round.subtask));
        let boards = subtasks.map(|subtask| (Some(subtask.id.as_str()), subtask.title.as_str()));
        let boards = boards.chain(phase.overall.is_some().then_some((None, "Overall")));
        boards
            .map(|(subtask, title)| {
                Link::new(Self { subtask, board: "", ..*self }.page(""), title, subtask == self.subtask)
            })
            .collect()
    }

    pub fn boards(&self) -> Vec<Link> {
        let link = |(position, board): (usize, &'a Board)| {
            let id = if position == 0 { "" } else { board.id.as_str() };
            Link::new(Self { board: id, ..*self }.page(""), &board.title, id == self.board)
        };
        let subtask = self.subtask.and_then(|id| self.visit.definition().subtask(id));
        subtask.into_iter().flat_map(|subtask| &subtask.boards).enumerate().map(link).collect()
    }

    pub fn tracks(&self) -> Vec<Link> {
        let link = |track: &'a Track| {
            Link::new(Self { track: &track.id, ..*self }.page(""), &track.title, track.id == self.track)
        };
        self.visit.definition().tracks.iter().map(link).collect()
    }
}
