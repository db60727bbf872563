//! Simplified Lesk (Kilgarriff and Rosenzweig 2000): the sense whose glosses share most with the sentence.

use foldhash::HashSet;
use tallyard_scorer::{Files, Problems};

use super::{Signatures, Word, best};
use crate::{Job, System};

pub(crate) const SYSTEM: System = System {
    name: "lesk",
    summary: "The sense whose glosses share most with the sentence",
    run: |job| run(job, 0),
};

pub(crate) const CAUTIOUS: System = System {
    name: "cautious-lesk",
    summary: "Lesk, with no answer where no gloss shares anything",
    run: |job| run(job, 1),
};

fn run(job: &Job, least_overlap: usize) -> Result<Files, Problems> {
    super::answer(job, |wordnet, sentences| {
        let signatures = Signatures::read(wordnet)?;
        let choose = |word: &Word, sentence: &[Word]| {
            if word.senses.len() < 2 {
                return word.senses.first().copied();
            }
            let others = sentence.iter().filter(|other| other.lemma != word.lemma);
            let context: HashSet<usize> = others.flat_map(|other| signatures.stems_of(other.lemma)).collect();
            let overlap =
                |sense: usize| signatures.of_synset[sense].iter().filter(|it| context.contains(it)).count();
            let (sense, overlap) = best(word.senses.iter().map(|&sense| (sense, overlap(sense))))?;
            (overlap >= least_overlap).then_some(sense)
        };
        let mut chosen = Vec::new();
        for sentence in job.each("Comparing glosses", sentences) {
            chosen.extend(sentence.iter().map(|word| choose(word, sentence)));
        }
        Ok(chosen)
    })
}
