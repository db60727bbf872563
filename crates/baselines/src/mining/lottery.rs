//! Sentences drawn at random, which any miner should beat.

use rand::RngExt;
use tallyard_scorer::{Files, Problems};

use super::{found_by, mine};
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "lottery", summary: "A third of the sentences, drawn at random", run };

const CHANCE: f64 = 1.0 / 3.0;

fn run(job: &Job) -> Result<Files, Problems> {
    let mut generator = job.generator();
    mine(job, |corpus| {
        Ok(found_by(SYSTEM.name, corpus.sentences.iter().map(|_| generator.random_bool(CHANCE)).collect()))
    })
}
