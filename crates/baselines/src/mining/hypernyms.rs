//! The sentences that start with a term of the wordnet, and hold another from its chain of hypernyms.

use foldhash::HashSet;
use tallyard_scorer::{Problem, Problems};

use super::language::{DETERMINER, Word};
use super::{Corpus, found_by, mine};
use crate::System;
use crate::wordnet::{self, Senses};

pub(crate) const SYSTEM: System = System {
    name: NAME,
    summary: "The sentences that start with a wordnet's term and hold a hypernym of it",
    run: |job| mine(job, |corpus| Ok(found_by(NAME, find(corpus)?))),
};
pub(super) const NAME: &str = "hypernyms";

/// In words.
const LONGEST_TERM: usize = 4;

pub(super) fn find(corpus: &Corpus) -> Result<Vec<bool>, Problems> {
    let (language, wordnet) = (&corpus.language, wordnet::read(corpus.job)?);
    let mut hypernyms = vec![Vec::new(); wordnet.synsets.len()];
    wordnet.synset_relations(|pair, name| {
        if let Some(&place) = language.hypernym_places.get(&name.to_lowercase()) {
            hypernyms[pair[1 - place]].push(pair[place]);
        }
    })?;
    if hypernyms.iter().all(Vec::is_empty) {
        let message = "no relation has a name that relations.txt lists; give your own with --language";
        return Err(Problem::in_file("synset_rels.txt", message).into());
    }
    let senses = Senses::index(&wordnet, |lemma| key(&language.analyse(lemma)));

    let is_found = |sentence: &Vec<Word>| {
        let words = &sentence[sentence.iter().take_while(|word| word.tag == DETERMINER).count()..];
        let Some((length, term)) = terms_at(words, &senses).last() else { return false };
        let (mut chain, mut pending) = (HashSet::default(), term.to_vec());
        while let Some(synset) = pending.pop() {
            pending.extend(hypernyms[synset].iter().filter(|&&above| chain.insert(above)));
        }
        let later = (length..words.len()).flat_map(|start| terms_at(&words[start..], &senses));
        later.filter(|(_, other)| *other != term).any(|(_, other)| other.iter().any(|it| chain.contains(it)))
    };
    Ok(corpus.job.each("Following hypernyms", &corpus.sentences).map(is_found).collect())
}

/// The length and the senses of each term that opens these words, the shortest first.
fn terms_at<'a>(words: &[Word], senses: &'a Senses) -> impl Iterator<Item = (usize, &'a [usize])> {
    let terms = (1..=LONGEST_TERM.min(words.len())).map(|length| (length, senses.of(&key(&words[..length]))));
    terms.filter(|(_, senses)| !senses.is_empty())
}

fn key(words: &[Word]) -> String {
    words.iter().map(|word| word.base.as_str()).collect::<Vec<_>>().join(" ")
}
