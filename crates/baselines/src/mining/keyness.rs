//! The sentences with two terms of the domain: nouns that the input uses more than a reference corpus does.

use foldhash::{HashMap, HashSet};
use tallyard_scorer::{Problem, Problems};

use super::language::{NOUN, Word};
use super::{Corpus, found_by, mine};
use crate::System;
use crate::majority::counts;

pub(crate) const SYSTEM: System = System {
    name: NAME,
    summary: "The sentences with two terms that are rarer in a reference corpus",
    run: |job| mine(job, |corpus| Ok(found_by(NAME, find(corpus)?))),
};
pub(super) const NAME: &str = "keyness";

/// The log-likelihood ratio at which a difference is significant at 5%.
const LEAST_KEYNESS: f64 = 3.84;
/// In large corpora nearly every difference is significant, so only this many words can be terms.
const MOST_TERMS: usize = 500;

pub(super) fn find(corpus: &Corpus) -> Result<Vec<bool>, Problems> {
    let terms = terms(corpus)?;
    let is_found = |sentence: &Vec<Word>| {
        // Adjacent nouns are one term.
        let runs = sentence.split(|word| word.tag != NOUN || !terms.contains(word.base.as_str()));
        let heads: HashSet<&str> = runs.filter_map(|run| Some(run.last()?.base.as_str())).collect();
        heads.len() >= 2
    };
    Ok(corpus.sentences.iter().map(is_found).collect())
}

fn terms<'a>(corpus: &'a Corpus) -> Result<HashSet<&'a str>, Problem> {
    let (mut in_reference, mut reference_size) = (HashMap::<String, usize>::default(), 0);
    for (_, line) in corpus.job.each("Counting the reference corpus", corpus.resource("reference")?.concat())
    {
        for word in corpus.language.analyse(&line) {
            *in_reference.entry(word.base).or_default() += 1;
            reference_size += 1;
        }
    }
    if reference_size == 0 {
        return Err(Problem::in_file("reference.txt", "this file has no text"));
    }
    let words = corpus.sentences.iter().flatten();
    let sizes = [words.clone().count(), reference_size];
    let nouns = counts(words.filter(|word| word.tag == NOUN).map(|word| word.base.as_str()));
    let repeated = nouns.into_iter().filter(|&(_, count)| count > 1);
    let mut scored: Vec<_> = repeated
        .map(|(noun, count)| (noun, keyness([count, in_reference.get(noun).copied().unwrap_or(0)], sizes)))
        .filter(|&(_, keyness)| keyness >= LEAST_KEYNESS)
        .collect();
    scored.sort_by(|one, other| other.1.total_cmp(&one.1));
    Ok(scored.into_iter().take(MOST_TERMS).map(|(noun, _)| noun).collect())
}

/// The log-likelihood ratio (Rayson and Garside 2000). It is negative if the second corpus uses the word more.
fn keyness(counts: [usize; 2], sizes: [usize; 2]) -> f64 {
    let (counts, sizes) = (counts.map(|count| count as f64), sizes.map(|size| size as f64));
    let rate = (counts[0] + counts[1]) / (sizes[0] + sizes[1]);
    let seen = counts.into_iter().zip(sizes).filter(|&(count, _)| count > 0.0);
    let ratio: f64 = seen.map(|(count, size)| 2.0 * count * (count / (rate * size)).ln()).sum();
    ratio.copysign(counts[0] - rate * sizes[0])
}
