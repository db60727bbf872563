//! What a bundle asks for, in terms that both platforms share.

use std::rc::Rc;

use crate::manifest::dates::{Moment, Written};
use crate::source::Resource;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    CodaLab,
    Codabench,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::CodaLab => "CodaLab",
            Self::Codabench => "Codabench",
        }
    }
}

pub struct Plan {
    pub platform: Platform,
    pub title: String,
    pub description: Option<String>,
    pub is_published: bool,
    pub needs_approval: bool,
    pub pages: Vec<Page>,
    pub terms: Option<Page>,
    /// Headings with their Markdown, for what has no setting here but is worth reading.
    pub about: Vec<(String, String)>,
    /// Files that pages refer to, and that the platform published.
    pub assets: Option<Resource>,
    pub questions: Vec<Question>,
    pub boards: Vec<Board>,
    /// Whether only organizers see the boards.
    pub hides_boards: bool,
    pub shows_details: bool,
    /// What CodaLab tells a program as the first phase's number.
    pub first_phase: Option<i64>,
    pub phases: Vec<Phase>,
}

pub struct Page {
    pub title: String,
    pub line: usize,
    pub markdown: String,
    /// Whether only admitted teams may read it.
    pub is_restricted: bool,
}

pub struct Question {
    pub name: String,
    pub label: String,
    pub is_required: bool,
    pub is_public: bool,
    pub choices: Vec<String>,
}

pub struct Board {
    pub title: String,
    /// Never empty.
    pub columns: Vec<Column>,
    pub ranked_by: String,
}

#[derive(Clone)]
pub struct Column {
    pub key: String,
    pub line: usize,
    pub title: String,
    pub decimals: i64,
    pub group: Option<String>,
    pub is_hidden: bool,
    pub is_lower_better: bool,
    pub computed: Option<Computed>,
}

#[derive(Clone)]
pub struct Computed {
    pub operation: Operation,
    /// The keys of other columns.
    pub inputs: Vec<String>,
    pub weights: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Mean,
    Sum,
    Min,
    Max,
    MeanRank,
    MeanReciprocalRank,
}

impl Column {
    /// Such a column belongs to a board. Any other is a measure of the scorer.
    pub fn is_made_of_ranks(&self) -> bool {
        let operation = self.computed.as_ref().map(|computed| computed.operation);
        matches!(operation, Some(Operation::MeanRank | Operation::MeanReciprocalRank))
    }
}

pub struct Phase {
    pub title: String,
    pub line: usize,
    pub start: Written,
    /// As the manifest has it. The schedule decides `closes`.
    pub end: End,
    pub closes: Option<Moment>,
    /// Never empty.
    pub tasks: Vec<Task>,
    pub total: Option<i64>,
    pub per_day: Option<i64>,
    /// Whether its quota lets nobody submit.
    pub is_shut: bool,
    pub is_blind: bool,
    pub counts: Counts,
    pub time_limit: i64,
    pub shows_logs: bool,
    pub shows_output: bool,
    /// Each with the name of its folder.
    pub downloads: Vec<(&'static str, Rc<Resource>)>,
    /// Whether its gold is among the downloads on purpose.
    pub publishes_gold: bool,
}

#[derive(Clone)]
pub enum End {
    At(Written),
    /// At this start of another phase.
    WithStartOf(Written),
    Never,
    Unstated,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Last,
    Best,
    Chosen,
    ChosenMany,
    All,
}

#[derive(Clone)]
pub struct Task {
    pub name: String,
    pub program: Rc<Resource>,
    /// Without files if the bundle names it but lacks it.
    pub gold: Option<Rc<Resource>>,
    pub solution: Option<Rc<Resource>>,
}

impl Phase {
    pub fn golds(&self) -> impl Iterator<Item = &Rc<Resource>> {
        self.tasks.iter().filter_map(|task| task.gold.as_ref())
    }

    pub fn is_over_when(&self, other: &Phase) -> bool {
        self.closes.is_some_and(|closes| closes.instant <= other.start.moment.instant)
    }
}
