//! The first sense that the wordnet lists for a lemma.

use tallyard_scorer::{Files, Problems};

use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "first-sense", summary: "The first sense that a wordnet lists", run };

fn run(job: &Job) -> Result<Files, Problems> {
    super::answer(job, |_, sentences| {
        Ok(sentences.iter().flatten().map(|word| word.senses.first().copied()).collect())
    })
}
