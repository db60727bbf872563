//! The first sentence that holds the term.

use tallyard_scorer::{Files, Problems};

use super::Query;
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "first-mention", summary: "The first sentence that holds the term; needs a scorer", run };

fn run(job: &Job) -> Result<Files, Problems> {
    super::answer(job, |Query { term, sentences }| {
        Vec::from_iter(sentences.iter().position(|it| it.to_lowercase().contains(&term.to_lowercase())))
    })
}
