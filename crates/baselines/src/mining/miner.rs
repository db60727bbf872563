//! The whole method: the candidates of all three sources, less those that the filter refuses.

use tallyard_scorer::Problems;

use super::{Corpus, Findings, filter, hypernyms, keyness, mine, patterns};
use crate::System;

pub(crate) const SYSTEM: System = System {
    name: "miner",
    summary: "The candidates of patterns, hypernyms and keyness that pass the tree filter",
    run: |job| mine(job, filtered),
};

pub(crate) const UNFILTERED: System = System {
    name: "three-sources",
    summary: "The candidates of patterns, hypernyms and keyness together",
    run: |job| mine(job, candidates),
};

fn candidates(corpus: &Corpus) -> Result<Findings, Problems> {
    let by_patterns = patterns::find(corpus, usize::MAX).iter().map(|found| !found.is_empty()).collect();
    let sources: [(&str, Vec<bool>); 3] = [
        (patterns::SYSTEM.name, by_patterns),
        (hypernyms::NAME, hypernyms::find(corpus)?),
        (keyness::NAME, keyness::find(corpus)?),
    ];
    let of_sentence = |place: usize| {
        sources.iter().filter(|(_, is_found)| is_found[place]).map(|(name, _)| (*name).to_owned()).collect()
    };
    Ok((0..corpus.sentences.len()).map(of_sentence).collect())
}

fn filtered(corpus: &Corpus) -> Result<Findings, Problems> {
    let verdicts = candidates(corpus)?.into_iter().zip(filter::find(corpus)?);
    Ok(verdicts.map(|(sources, passes)| if passes { sources } else { Vec::new() }).collect())
}
