//! Reference systems: each turns training data and a task's inputs into a valid submission.
//!
//! A system sees only its [`Job`], which has no place for test gold, and the same job always gives the same
//! bytes. `docs/baselines.md` has the methods and their scores. The [`Oracle`] does read references, so it is
//! no [`System`].

mod defteval;
mod extraction;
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
mod text;
mod wordnet;

use tallyard_scorer::{Files, Problems};

pub use extraction::{Oracle, OracleRun};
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
    senses::first::SYSTEM,
    senses::lesk::SYSTEM,
    senses::lesk::CAUTIOUS,
    senses::pagerank::SYSTEM,
    extraction::tagger::SYSTEM,
    extraction::first_mention::SYSTEM,
    mining::patterns::SYSTEM,
    mining::patterns::IS_A,
    mining::hypernyms::SYSTEM,
    mining::keyness::SYSTEM,
    mining::filter::SYSTEM,
    mining::miner::UNFILTERED,
    mining::miner::SYSTEM,
    mining::lottery::SYSTEM,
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
