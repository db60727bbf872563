//! `competition.toml`, validated: every value here is one that the rules can use as it is.

mod boards;
mod overall;
mod parse;
mod pattern;
mod phases;
mod round;
mod section;

use std::collections::HashMap;

use serde::Serialize;
use tallyard_scorer::{Problem, Problems, Scorer};

pub use boards::{Board, Column, Computed, Formula};
pub use pattern::FilePattern;
pub use round::{ActiveLearning, Audience, Counts, Feedback, PublicPart, PublishGold, Quota, Round};

use crate::Zone;
use crate::rules::overall::Overall;

/// The name of the definition in a competition folder.
pub const DEFINITION_FILE: &str = "competition.toml";

/// A competition's settings. Paths are normalized, and stay inside its folder.
#[derive(Clone, Debug)]
pub struct Definition {
    pub slug: String,
    pub title: String,
    pub summary: Option<String>,
    pub zone: Zone,
    pub listing: Listing,
    pub registration: Registration,
    /// Mail domains, in lower case. An empty list allows all.
    pub allowed_domains: Vec<String>,
    pub blocked_domains: Vec<String>,
    pub max_team_size: Option<u32>,
    pub pages: Vec<String>,
    pub terms: Option<String>,
    /// The folder of downloads that belong to no round, such as training data.
    pub public: Option<String>,
    pub questions: Vec<Question>,
    /// Empty for a competition with one leaderboard in each round.
    pub tracks: Vec<Track>,
    pub subtasks: Vec<Subtask>,
    pub phases: Vec<Phase>,
    lines: Lines,
}

/// Who can find a competition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Listing {
    Public,
    Unlisted,
    Draft,
}

/// How a team gets in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Registration {
    Open,
    Approval,
    Invitation,
}

/// Something asked with each submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Question {
    pub id: String,
    pub label: String,
    pub required: bool,
    /// Whether answers are shown on the leaderboard.
    pub public: bool,
    /// Empty for free text.
    pub choices: Vec<String>,
}

/// A set of conditions, such as what data may be used, with leaderboards of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Track {
    pub id: String,
    pub title: String,
    pub rules: String,
}

#[derive(Clone, Debug)]
pub struct Subtask {
    pub id: String,
    pub title: String,
    pub files: FilePattern,
    pub scorer: Scorer,
    /// A team is ranked in the other subtasks only once it has entered this one.
    pub mandatory: bool,
    /// Where the files of a program scorer are. They are as secret as gold.
    pub program: Option<String>,
    /// What its rounds take unless they name their own.
    solution: Option<String>,
    /// The first is the default. Empty for one board with all of the scorer's measures.
    pub boards: Vec<Board>,
    /// By phase id.
    gold_folders: HashMap<String, String>,
}

impl Subtask {
    /// Whether the two take their gold from one folder in every phase that has both.
    pub(crate) fn shares_gold_folders_with(&self, other: &Self) -> bool {
        self.gold_folders
            .iter()
            .all(|(phase, ours)| other.gold_folders.get(phase).is_none_or(|theirs| theirs == ours))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub id: String,
    pub title: String,
    /// In the order of the competition's subtasks.
    pub rounds: Vec<Round>,
    /// With one, the phase also has a leaderboard across its subtasks.
    pub overall: Option<Overall>,
}

/// Where things were written, for faults that show only once the folder is read.
#[derive(Clone, Debug, Default)]
struct Lines {
    by_path: HashMap<String, usize>,
    /// By phase id, subtask id and key.
    by_setting: HashMap<(String, String, &'static str), usize>,
}

impl Definition {
    /// Reads the text of a `competition.toml`, or lists every mistake with its line.
    pub fn parse(source: &str) -> Result<Self, Problems> {
        parse::definition(source)
    }

    pub fn rounds(&self) -> impl Iterator<Item = &Round> + Clone {
        self.phases.iter().flat_map(|phase| &phase.rounds)
    }

    pub fn round(&self, phase: &str, subtask: &str) -> Option<&Round> {
        self.phase(phase)?.rounds.iter().find(|round| round.subtask == subtask)
    }

    pub fn phase(&self, id: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.id == id)
    }

    pub fn subtask(&self, id: &str) -> Option<&Subtask> {
        self.subtasks.iter().find(|subtask| subtask.id == id)
    }

    /// The round that takes later entries beside this one's official results.
    pub fn follower(&self, round: &Round) -> Option<&Round> {
        self.rounds()
            .find(|later| later.subtask == round.subtask && later.follows.as_ref() == Some(&round.phase))
    }

    /// Each mandatory subtask that `round` depends on, as the rounds in which a team can enter it: the one
    /// in the same phase or, if there is none, those that open no later.
    pub fn prerequisites(&self, round: &Round) -> Vec<Vec<&Round>> {
        if self.subtask(&round.subtask).is_some_and(|subtask| subtask.mandatory) {
            return Vec::new();
        }
        let rounds_of = |subtask: &Subtask| match self.round(&round.phase, &subtask.id) {
            Some(beside) => vec![beside],
            None => self
                .rounds()
                .filter(|other| other.subtask == subtask.id && other.window.opens <= round.window.opens)
                .collect(),
        };
        self.subtasks
            .iter()
            .filter(|subtask| subtask.mandatory)
            .map(rounds_of)
            .filter(|rounds| !rounds.is_empty())
            .collect()
    }

    /// A problem at the line that names a page, the terms, the public folder or a program.
    pub(crate) fn problem_at_path(&self, path: &str, message: String) -> Problem {
        problem_at(self.lines.by_path.get(path).copied(), message)
    }

    /// A problem at the line that gives a round one of its settings.
    pub(crate) fn problem_at_setting(&self, round: &Round, key: &'static str, message: String) -> Problem {
        let setting = (round.phase.clone(), round.subtask.clone(), key);
        problem_at(self.lines.by_setting.get(&setting).copied(), message)
    }
}

fn problem_at(line: Option<usize>, message: String) -> Problem {
    Problem { file: Some(DEFINITION_FILE.to_owned()), line, message }
}
