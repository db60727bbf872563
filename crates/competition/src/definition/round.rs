use jiff::Timestamp;
use serde::Serialize;

use crate::Window;

/// One subtask in one phase, with the phase's overrides applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub phase: String,
    pub subtask: String,
    pub window: Window,
    /// A folder, or a single file. A program may do without: see [`Round::has_gold`].
    pub gold: String,
    pub inputs: Option<String>,
    pub quota: Quota,
    pub feedback: Feedback,
    /// With one, the final ranking is on the rest of the gold: the private part.
    pub public_part: Option<PublicPart>,
    /// By how much an entry must beat the team's best to be shown under [`Feedback::Ladder`].
    pub ladder_margin: f64,
    pub counts: Counts,
    /// Whether one of its subtask's boards has a hidden column.
    pub hides_columns: bool,
    pub leaderboard: Audience,
    /// When scores are released without an organizer's act.
    pub release: Option<Timestamp>,
    pub publish_gold: PublishGold,
    pub active: Option<ActiveLearning>,
    /// The phase whose official results this round's later entries stand beside.
    pub follows: Option<String>,
    /// A folder, zip or file that `check` scores as a self-test.
    pub solution: Option<String>,
}

/// The folders of a round in which the server hands out labels batch by batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveLearning {
    /// The labelled documents, in the gold's format.
    pub pool: String,
    /// The same documents without labels.
    pub texts: String,
    /// The subtask whose fixed-subset curve a team's own is drawn against.
    pub against: Option<String>,
}

/// The gold of a round without any. No file is at this place, and no written path is normalized to it.
pub(super) const NO_GOLD: &str = ".";

impl Round {
    pub fn has_gold(&self) -> bool {
        self.gold != NO_GOLD
    }

    /// The pool as if it were the gold of a blind round, so that it is read and guarded as gold is.
    pub fn as_pool(&self) -> Option<Self> {
        let active = self.active.clone()?;
        Some(Self {
            gold: active.pool,
            inputs: Some(active.texts),
            feedback: Feedback::None,
            public_part: None,
            publish_gold: PublishGold::Never,
            ..self.clone()
        })
    }

    pub(crate) fn is_pool(&self) -> bool {
        self.active.as_ref().is_some_and(|active| active.pool == self.gold)
    }
}

/// How many entries a team may make. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Quota {
    pub total: Option<u32>,
    pub per_day: Option<u32>,
    pub per_week: Option<u32>,
}

/// What a team learns of its entries before release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Feedback {
    None,
    /// Scores on the public part of the gold.
    Public,
    /// The same, but only when they beat the team's best by the margin.
    Ladder,
    Full,
}

/// Which documents of the gold are public.
#[derive(Clone, Debug, PartialEq)]
pub enum PublicPart {
    Fraction {
        fraction: f64,
        seed: u32,
    },
    /// The path of a file with one document's name on each line.
    List(String),
    /// A column of a gold that is a table. Without a `value` that marks the public items, each cell says
    /// `public` or `private`.
    Column {
        name: String,
        value: Option<String>,
    },
}

/// Which of a team's entries are ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counts {
    Last,
    Best,
    Chosen,
    /// Every entry has a row.
    All,
    /// Every entry that the team marks has a row.
    ChosenMany,
}

impl Counts {
    pub fn is_by_choice(self) -> bool {
        matches!(self, Self::Chosen | Self::ChosenMany)
    }
}

/// Who may see a leaderboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    Public,
    Participants,
    Organizers,
}

/// When the gold stops being a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PublishGold {
    Never,
    At(Timestamp),
    Always,
}
