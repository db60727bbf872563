//! The one decision of what a viewer may know of a round now.
//!
//! Only [`disclose`] can make a [`Pass`], and the server's store reads no score without one.

use jiff::Timestamp;
use tallyard_scorer::program::Shown;

use crate::{Audience, Feedback, PublishGold, Round, Window};

/// A person's relation to a competition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Visitor,
    /// A member of an admitted team.
    Participant,
    Organizer,
}

/// What has happened to a round beyond its definition.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoundFacts {
    /// When an organizer released it.
    pub released: Option<Timestamp>,
    /// The latest deadline that any team was granted.
    pub last_extension: Option<Timestamp>,
}

/// Which scores may be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    /// Those that decide the round: on the private part if there is one, and else on all of the gold.
    Official,
    /// Those on the public part.
    Public,
    /// Those on the public part, of the entries that are steps of the ladder.
    Ladder,
}

/// Proof that scores may be shown.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    sight: Sight,
    conceals: bool,
}

impl Pass {
    pub fn sight(self) -> Sight {
        self.sight
    }

    /// See [`Disclosure::conceals`].
    pub fn conceals(self) -> bool {
        self.conceals
    }
}

/// What one viewer may know of one round at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Disclosure {
    pub is_released: bool,
    /// The scores of the viewer's own team; for an organizer, of every team.
    pub own_scores: Option<Pass>,
    /// The leaderboard.
    pub board: Option<Pass>,
    /// Whether the leaderboard is open to this viewer, or will be on release.
    pub is_audience: bool,
    /// The round has hidden columns, and they are not for this viewer. Other measures and all details could
    /// give them away, so only the shown columns may be seen.
    pub conceals: bool,
    pub inputs: bool,
    /// The gold itself, and all that reveals it: errors by item and scores by file.
    pub gold: bool,
    is_organizer: bool,
}

/// Proof that the gold may be shown.
#[derive(Clone, Copy, Debug)]
pub struct GoldPass(());

/// Proof that something of a scoring program's runs may be shown: to a team its own, to an organizer any.
#[derive(Clone, Copy, Debug)]
pub struct RunPass(Option<Shown>);

impl RunPass {
    pub fn shown(self) -> Shown {
        self.0.unwrap_or(Shown { details: true, logs: true, output: true })
    }

    /// Whether it also covers what no team ever sees: why a run failed, and its private output.
    pub fn is_whole(self) -> bool {
        self.0.is_none()
    }
}

impl Disclosure {
    /// A run can tell all that the final scores tell, so a team sees nothing of it before it sees those.
    pub fn run_pass(&self, shown: Shown) -> Option<RunPass> {
        if self.is_organizer {
            return Some(RunPass(None));
        }
        let sees_all_scores =
            !self.conceals && self.own_scores.is_some_and(|pass| pass.sight() == Sight::Official);
        (sees_all_scores && shown != Shown::default()).then_some(RunPass(Some(shown)))
    }

    pub fn gold_pass(&self) -> Option<GoldPass> {
        self.gold.then_some(GoldPass(()))
    }
}

/// The window of a team that may have been granted a later deadline.
pub fn extended(window: Window, extension: Option<Timestamp>) -> Window {
    Window { closes: window.closes.map(|closes| closes.max(extension.unwrap_or(closes))), ..window }
}

pub fn disclose(round: &Round, facts: RoundFacts, viewer: Viewer, now: Timestamp) -> Disclosure {
    let last_deadline = extended(round.window, facts.last_extension).closes;
    let is_due = |time: Timestamp| now >= time && last_deadline.is_none_or(|deadline| now >= deadline);
    let is_released = facts.released.is_some() || round.release.is_some_and(is_due);
    let has_opened = now >= round.window.opens;
    let is_organizer = viewer == Viewer::Organizer;

    let sight = match round.feedback {
        _ if is_released || is_organizer => Some(Sight::Official),
        Feedback::None => None,
        Feedback::Public => Some(Sight::Public),
        Feedback::Ladder => Some(Sight::Ladder),
        Feedback::Full => Some(Sight::Official),
    };
    let is_audience = match round.leaderboard {
        Audience::Public => true,
        Audience::Participants => viewer != Viewer::Visitor,
        Audience::Organizers => is_organizer,
    };
    let gold_is_out = match round.publish_gold {
        PublishGold::Never => false,
        PublishGold::At(time) => is_due(time),
        PublishGold::Always => has_opened,
    };
    let conceals = round.hides_columns && !is_organizer;
    let pass = |allowed: bool| sight.filter(|_| allowed).map(|sight| Pass { sight, conceals });
    Disclosure {
        is_released,
        own_scores: pass(viewer != Viewer::Visitor),
        board: pass(is_audience),
        is_audience,
        conceals,
        inputs: has_opened || is_organizer,
        gold: gold_is_out || is_organizer,
        is_organizer,
    }
}
