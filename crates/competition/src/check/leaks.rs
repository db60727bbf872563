//! Ways in which gold, or scores on it, reach participants too early.
//!
//! What is once shown stays known. So a blind round is exposed by anything that is shown before
//! its last deadline, even before it opens.

use std::collections::HashSet;

use jiff::Timestamp;

use super::overlap::Overlap;
use super::{Extension, Findings, named};
use crate::wording::some_of;
use crate::{Bundle, Feedback, PublishGold, Round};

pub(super) fn find(bundle: &Bundle, extensions: &[Extension]) -> Findings {
    let pools: Vec<(&Round, Round)> =
        bundle.definition.rounds().filter_map(|round| Some((round, round.as_pool()?))).collect();
    let mut search =
        Search { bundle, extensions, overlap: Overlap::new(bundle), findings: Findings::default() };
    let rounds = bundle.definition.rounds();

    let gold_of = |round: &Round| (round.subtask.clone(), round.gold.clone());
    let declared_public = rounds.clone().filter(|round| round.publish_gold == PublishGold::Always);
    let declared_public: HashSet<_> = declared_public.map(gold_of).collect();
    let mut searched = HashSet::new();
    for round in rounds.clone().filter(|round| !declared_public.contains(&gold_of(round))) {
        if searched.insert(gold_of(round)) {
            search.public_files(round);
        }
        search.own_inputs(round);
    }
    for blind in rounds.clone().filter(|round| round.feedback != Feedback::Full) {
        for other in rounds.clone() {
            search.published_gold(blind, other);
            if other != blind {
                search.inputs(blind, other);
                search.scores(blind, other);
            }
        }
    }
    for (round, pool) in &pools {
        search.pool(round, pool);
        for (other, other_pool) in pools.iter().filter(|(other, _)| other != round) {
            search.shared_pool(round, pool, other, other_pool);
        }
    }
    search.findings.warnings.extend(search.overlap.warnings);
    search.findings
}

struct Search<'a> {
    bundle: &'a Bundle,
    extensions: &'a [Extension],
    overlap: Overlap<'a>,
    findings: Findings,
}

const IF_PUBLIC: &str = "remove the answers, or set publish_gold = true if they are meant to be public";

impl<'a> Search<'a> {
    fn public_files(&mut self, round: &'a Round) {
        let files = self.overlap.in_public(round);
        if !files.is_empty() {
            let message =
                format!("the gold of {} is among the public files, in {}", named(round), some_of(files));
            self.error(round, "gold", format!("{message}; {IF_PUBLIC}"));
        }
    }

    /// A team must get no label that it has not paid for, and no test answer at any price.
    fn pool(&mut self, round: &'a Round, pool: &'a Round) {
        let mut files = self.overlap.in_public(pool);
        files.extend(self.overlap.in_inputs(pool, pool));
        if !files.is_empty() {
            let message = format!(
                "the labels of the pool are public, in {}; give the pool documents of its own",
                some_of(files)
            );
            self.error(round, "active", message);
        }
        for other in self.bundle.definition.rounds() {
            self.inputs(pool, other);
            self.published_gold(pool, other);
            if other.publish_gold != PublishGold::Always && self.overlap.in_gold(other, pool) {
                self.error(
                    round,
                    "active",
                    format!("the pool holds answers of {}; take those documents out", named(other)),
                );
            }
        }
    }

    /// Labels bought in one round would be free in another. Entries after the campaign rest on trust anyway.
    fn shared_pool(&mut self, round: &'a Round, pool: &'a Round, other: &'a Round, other_pool: &'a Round) {
        if round.follows.is_none()
            && self.is_before_last_deadline(other.window.opens, pool)
            && self.overlap.in_gold(pool, other_pool)
        {
            let message = format!(
                "{} hands out labels of this pool too; give each round a pool of its own",
                named(other)
            );
            self.error(round, "active", message);
        }
    }

    fn own_inputs(&mut self, round: &'a Round) {
        let files = self.overlap.in_inputs(round, round);
        if !files.is_empty() {
            let message =
                format!("the inputs of {} hold its own answers, in {}", named(round), some_of(files));
            self.error(round, "inputs", format!("{message}; {IF_PUBLIC}"));
        }
    }

    fn inputs(&mut self, blind: &'a Round, other: &'a Round) {
        if !self.is_before_last_deadline(other.window.opens, blind) {
            return;
        }
        let files = self.overlap.in_inputs(blind, other);
        if !files.is_empty() {
            let message = format!(
                "the inputs of {}, offered from {}, hold the answers of {}; open it after that round closes, or \
                 remove the answers from {}",
                named(other),
                self.format(other.window.opens),
                self.described(blind),
                some_of(files),
            );
            self.error(other, "inputs", message);
        }
    }

    fn published_gold(&mut self, blind: &'a Round, other: &'a Round) {
        let published = match other.publish_gold {
            PublishGold::Never => return,
            PublishGold::Always => None,
            PublishGold::At(time) => Some(self.after_last_deadline(time, other)),
        };
        if published.is_none_or(|time| self.is_before_last_deadline(time, blind))
            && self.overlap.in_gold(blind, other)
        {
            let message = format!(
                "{} publishes its gold {}, and with it the answers of {}; set publish_gold to a time after that \
                 round closes",
                named(other),
                published.map_or("from the start".to_owned(), |time| format!("at {}", self.format(time))),
                self.described(blind),
            );
            self.error(other, "publish_gold", message);
        }
    }

    fn scores(&mut self, blind: &'a Round, other: &'a Round) {
        // Scores on the blind round's own public part tell nothing of its private part, but would undo its ladder.
        let is_same_split = self.bundle.split(blind) == self.bundle.split(other);
        let tells_too_much = match other.feedback {
            Feedback::None => false,
            Feedback::Ladder => !is_same_split,
            Feedback::Public => !is_same_split || blind.feedback == Feedback::Ladder,
            Feedback::Full => true,
        };
        let (key, shown) = match tells_too_much {
            true => ("feedback", Some(other.window.opens)),
            false => ("release", self.timed_release(other)),
        };
        let Some(shown) = shown else { return };
        let is_open = self.is_before_last_deadline(shown, blind);
        let is_unreleased =
            key == "feedback" && self.timed_release(blind).is_none_or(|release| shown < release);
        if !(is_open || is_unreleased) || !self.overlap.is_same_gold(blind, other) {
            return;
        }
        let fact = format!("{} shows scores from {} on the gold of", named(other), self.format(shown));
        if is_open {
            let advice = "give it other gold, or show its scores only after that round closes";
            self.error(other, key, format!("{fact} {}; {advice}", self.described(blind)));
        } else {
            let message = format!(
                "{fact} {}, which may not be released by then; a team could learn its score by sending the same \
                 files again. Unless that round is released already, give it an earlier `release`",
                named(blind),
            );
            self.findings.warnings.push(self.bundle.definition.problem_at_setting(other, key, message));
        }
    }

    /// `None` if the round never closes.
    fn last_deadline(&self, round: &Round) -> Option<Timestamp> {
        let own =
            self.extensions.iter().filter(|one| one.phase == round.phase && one.subtask == round.subtask);
        Some(own.map(|extension| extension.closes).fold(round.window.closes?, Timestamp::max))
    }

    fn is_before_last_deadline(&self, time: Timestamp, round: &Round) -> bool {
        self.last_deadline(round).is_none_or(|deadline| time < deadline)
    }

    /// Release and publication wait for the round's own last deadline.
    fn after_last_deadline(&self, time: Timestamp, round: &Round) -> Timestamp {
        self.last_deadline(round).map_or(time, |deadline| deadline.max(time))
    }

    fn timed_release(&self, round: &Round) -> Option<Timestamp> {
        Some(self.after_last_deadline(round.release?, round))
    }

    fn described(&self, blind: &Round) -> String {
        let end = match self.last_deadline(blind) {
            None => "never closes".to_owned(),
            Some(end) if Some(end) == blind.window.closes => format!("is open until {}", self.format(end)),
            Some(end) => format!("is open until {} for a team with an extension", self.format(end)),
        };
        format!("the blind {}, which {end}", named(blind))
    }

    fn format(&self, time: Timestamp) -> String {
        self.bundle.definition.zone.format(time)
    }

    fn error(&mut self, round: &Round, key: &'static str, message: String) {
        self.findings.errors.push(self.bundle.definition.problem_at_setting(round, key, message));
    }
}
