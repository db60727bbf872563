//! The wordnet among the training files.

use foldhash::HashMap;
use tallyard_scorer::Problems;
use tallyard_scorer::worksheet::Wordnet;

use crate::{Job, Progress};

pub(crate) fn read<'a>(job: &'a Job) -> Result<Wordnet<'a>, Problems> {
    (job.progress)(Progress { stage: "Reading the wordnet", done: 0, total: 1 });
    Wordnet::read(job.train()?, "in --train")
}

/// The different synsets of each lemma, in the order of the lexical units.
pub(crate) struct Senses(HashMap<String, Vec<usize>>);

impl Senses {
    /// `key` gives the form under which a lemma is looked up.
    pub fn index(wordnet: &Wordnet, key: impl Fn(&str) -> String) -> Self {
        let mut senses = HashMap::<String, Vec<usize>>::default();
        for &[lemma, synset] in &wordnet.units {
            let known = senses.entry(key(&wordnet.lemmas[lemma])).or_default();
            if !known.contains(&synset) {
                known.push(synset);
            }
        }
        Self(senses)
    }

    pub fn of(&self, key: &str) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}
