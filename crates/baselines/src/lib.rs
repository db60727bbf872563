//! Reference systems: each turns training data and a task's inputs into a valid submission.
//!
//! A system sees only its [`Job`], which has no place for test gold, and the same job always gives the same
//! bytes. `docs/baselines.md` has the methods and their scores.

mod defteval;
mod extractor;
mod gazetteer;
mod job;
mod learning;
mod majority;
mod memorise;
mod mining;
mod random;
mod sampling;
mod senses;
mod tagger;
mod wordnet;

use tallyard_scorer::{Files, Problems};

pub use job::{Job, Progress};
pub use sampling::ORDER_FILE;

#[derive(Clone, Copy, Debug)]
pub struct System {
    pub name: &'static str,
    pub summary: &'static str,
    run: fn(&Job) -> Result<Files, Problems>,
}

/// One line for each system.
pub const SYSTEMS: &[System] = &[
    majority::SYSTEM,
    random::SYSTEM,
    memorise::SYSTEM,
    defteval::SYSTEM,
    defteval::CONVERTER,
    tagger::SYSTEM,
    sampling::RANDOM,
    sampling::UNCERTAINTY,
    senses::FIRST,
    senses::LESK,
    senses::CAUTIOUS_LESK,
    extractor::SYSTEM,
    extractor::FIRST_MENTION,
    mining::PATTERNS,
    mining::IS_A,
    mining::LOTTERY,
];

impl System {
    pub fn named(name: &str) -> Option<Self> {
        SYSTEMS.iter().find(|system| system.name == name).copied()
    }

    /// The files of a submission, or what is wrong with the job's files.
    pub fn run(&self, job: &Job) -> Result<Files, Problems> {
        (self.run)(job)
    }
}
