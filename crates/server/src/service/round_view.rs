//! One round as a visit sees it: which of its leaderboards is meant, and what the visitor may read there.

use tallyard_competition::rules::visibility::{self, Disclosure, Pass, RunPass, Sight, Viewer};
use tallyard_competition::{Board, Round, Subtask, Track, Window};
use tallyard_scorer::Measure;

use super::visit::{Visit, unknown};
use crate::clock::Time;
use crate::error::Result;
use crate::store::entries::Scoring;
use crate::store::results::Clearance;
use crate::store::rounds::RoundRecord;

#[derive(Clone, Copy)]
pub struct RoundView<'a> {
    pub round: &'a Round,
    pub subtask: &'a Subtask,
    /// Whose leaderboard is meant: the first track, until [`in_track`](Self::in_track) picks another.
    pub track: Option<&'a Track>,
    tracks: &'a [Track],
    /// Which of the subtask's boards is meant, if it defines any: the first, until [`on_board`](Self::on_board)
    /// picks another.
    pub layout: Option<&'a Board>,
    /// With any later deadline of the visitor's team.
    pub window: Window,
    pub disclosure: Disclosure,
    /// Whether admitted teams see the leaderboard now, whoever is asking.
    pub teams_see_board: bool,
    measures: &'a [Measure],
    pub(super) record: &'a RoundRecord,
    pub(super) scoring: Scoring<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum GoldPart {
    Whole,
    Public,
    Private,
}

impl<'a> RoundView<'a> {
    pub(super) fn of(visit: &'a Visit, round: &'a Round) -> Option<Self> {
        let record = visit.records.iter().find(|record| record.is_of(round))?;
        let definition = visit.definition();
        let subtask = definition.subtask(&round.subtask)?;
        let disclosure_to =
            |viewer| visibility::disclose(round, record.facts(), viewer, visit.now.timestamp());
        Some(Self {
            round,
            subtask,
            layout: subtask.boards.first(),
            window: visibility::extended(round.window, record.own_extension.map(Time::timestamp)),
            disclosure: disclosure_to(visit.viewer()),
            teams_see_board: disclosure_to(Viewer::Participant).board.is_some(),
            track: definition.tracks.first(),
            tracks: &definition.tracks,
            measures: visit.bundle.measures(round),
            record,
            scoring: Scoring { round: record.id, key: visit.bundle.scoring_key(round) },
        })
    }

    /// As `phase/subtask`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.round.phase, self.round.subtask)
    }

    /// An absent or empty id keeps the first track.
    pub fn in_track(self, id: Option<&str>) -> Result<Self> {
        let Some(id) = id.filter(|id| !id.is_empty()) else { return Ok(self) };
        let found = self.tracks.iter().find(|track| track.id.eq_ignore_ascii_case(id));
        let track =
            found.ok_or_else(|| unknown("track", id, self.tracks.iter().map(|track| track.id.as_str())))?;
        Ok(Self { track: Some(track), ..self })
    }

    /// An absent or empty id keeps the first board.
    pub fn on_board(self, id: Option<&str>) -> Result<Self> {
        let Some(id) = id.filter(|id| !id.is_empty()) else { return Ok(self) };
        let boards = &self.subtask.boards;
        let found = boards.iter().find(|board| board.id.eq_ignore_ascii_case(id));
        let board =
            found.ok_or_else(|| unknown("board", id, boards.iter().map(|board| board.id.as_str())))?;
        Ok(Self { layout: Some(board), ..self })
    }

    pub fn on_each_board(self) -> impl Iterator<Item = Self> {
        let boards = &self.subtask.boards;
        let others = boards.iter().skip(1).map(move |board| Self { layout: Some(board), ..self });
        std::iter::once(Self { layout: boards.first(), ..self }).chain(others)
    }

    /// Empty for the first board.
    pub fn board_id(&self) -> &'a str {
        self.layout.filter(|board| board.id != self.subtask.boards[0].id).map_or("", |board| &board.id)
    }

    pub fn in_each_track(self) -> impl Iterator<Item = Self> {
        let others = self.tracks.iter().skip(1).map(move |track| Self { track: Some(track), ..self });
        std::iter::once(Self { track: self.tracks.first(), ..self }).chain(others)
    }

    /// Empty in a competition without tracks.
    pub fn track_id(&self) -> &'a str {
        self.track.map_or("", |track| &track.id)
    }

    pub fn measures(&self) -> &'a [Measure] {
        self.measures
    }

    /// What orders the board. It may be a computed column, or a hidden one.
    pub fn ranked_by(&self) -> &'a Measure {
        self.layout.map_or(&self.measures[0], |board| &board.ranked_by)
    }

    /// The scorer's measures that the order depends on. The first says which entry is a team's best.
    pub fn basis(&self) -> &'a [Measure] {
        self.layout.map_or(&self.measures[..1], |board| &board.basis[..])
    }

    /// The one score that is quoted for an entry: the first of the basis, or another if that is hidden.
    pub fn primary(&self) -> &'a Measure {
        let mut measures = self.basis().iter().chain(self.measures);
        measures.find(|measure| self.shows(measure)).unwrap_or(&self.basis()[0])
    }

    /// Whether hidden columns leave this measure to the visitor.
    pub fn shows(&self, measure: &Measure) -> bool {
        !self.disclosure.conceals || self.subtask.shows(&measure.name)
    }

    /// Whether there can be intervals and tests, of what orders the board, and of nothing hidden.
    pub fn is_testable(&self) -> bool {
        let tested = self.subtask.scorer.splittable_measure();
        self.subtask.scorer.can_resample()
            && self.layout.is_none_or(|board| board.ranked_by.name == tested.name && self.shows(tested))
    }

    /// Whether this visitor sees only the steps of the ladder.
    pub fn is_ladder(&self) -> bool {
        self.sight() == Some(Sight::Ladder)
    }

    /// Whether this visitor could get intervals and tests here.
    pub fn can_compare(&self) -> bool {
        !self.is_ladder() && self.is_testable()
    }

    /// Leave to see a scoring program's runs, of the visitor's own team or, for an organizer, of any.
    pub(super) fn run_pass(&self) -> Option<RunPass> {
        self.disclosure.run_pass(self.subtask.scorer.program()?.shown)
    }

    fn sight(&self) -> Option<Sight> {
        self.disclosure.own_scores.or(self.disclosure.board).map(Pass::sight)
    }

    /// Which part of the gold the scores that this visitor may see are on.
    pub fn part(&self) -> GoldPart {
        match self.sight() {
            _ if self.round.public_part.is_none() => GoldPart::Whole,
            Some(Sight::Public | Sight::Ladder) => GoldPart::Public,
            Some(Sight::Official) | None => GoldPart::Private,
        }
    }

    /// Leave to read the scores of the visitor's own team or, for an organizer, of any.
    pub(super) fn own_scores(&self) -> Option<Clearance<'a>> {
        self.disclosure.own_scores.map(|pass| Clearance {
            scoring: self.scoring,
            pass,
            subtask: self.subtask,
        })
    }

    pub(super) fn board(&self) -> Option<Clearance<'a>> {
        self.disclosure.board.map(|pass| Clearance { scoring: self.scoring, pass, subtask: self.subtask })
    }
}
