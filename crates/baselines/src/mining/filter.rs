//! A decision tree on frequent words and tags. It learns from an encyclopedia, where an article's first
//! sentence is a definition and the later ones are not.

use std::cmp::Reverse;

use indexmap::IndexSet;
use tallyard_scorer::{Problem, Problems};

use super::language::{Tag, Word};
use super::{Corpus, found_by, mine};
use crate::System;
use crate::learning::Tree;
use crate::majority::counts;

pub(crate) const SYSTEM: System = System {
    name: NAME,
    summary: "The sentences that a decision tree takes for the first of an encyclopedia's article",
    run: |job| mine(job, |corpus| Ok(found_by(NAME, find(corpus)?))),
};
const NAME: &str = "tree-filter";

/// How many of the most frequent words and tags the tree may test.
const ATTRIBUTES: usize = 200;
/// How many sentences of an article are read. Those after its opening add only time.
const ARTICLE_LENGTH: usize = 6;

#[derive(Hash, PartialEq, Eq)]
enum Attribute<'a> {
    Word(&'a str),
    Tag(Tag),
    /// A tag and the one before it.
    Tags(Option<Tag>, Tag),
}

pub(super) fn find(corpus: &Corpus) -> Result<Vec<bool>, Problems> {
    let mut labelled = Vec::new();
    for lines in corpus.resource("encyclopedia")? {
        // A sentence is a line, and a blank line ends an article.
        let articles: Vec<_> = lines.chunk_by(|(line, _), (next, _)| line + 1 == *next).collect();
        for article in corpus.job.each("Reading the encyclopedia", articles) {
            let sentences = article.iter().take(ARTICLE_LENGTH).enumerate();
            labelled.extend(sentences.map(|(place, (_, text))| (corpus.language.analyse(text), place == 0)));
        }
    }
    let articles = labelled.iter().filter(|(_, is_first)| *is_first).count();
    if articles < 2 || articles == labelled.len() {
        let message = "expected several articles, with a sentence on each line and a blank line between them";
        return Err(Problem::in_file("encyclopedia.txt", message).into());
    }

    let mut frequent = counts(labelled.iter().flat_map(|(sentence, _)| attributes(sentence)));
    frequent.sort_by_cached_key(|_, count| Reverse(*count));
    let frequent: IndexSet<Attribute> = frequent.into_keys().take(ATTRIBUTES).collect();
    let examples: Vec<_> =
        labelled.iter().map(|(words, is_first)| (count(words, &frequent), *is_first)).collect();
    let tree = Tree::train(&examples);
    Ok(corpus
        .job
        .each("Filtering", &corpus.sentences)
        .map(|words| tree.accepts(&count(words, &frequent)))
        .collect())
}

fn attributes(sentence: &[Word]) -> impl Iterator<Item = Attribute<'_>> {
    let earlier = [None].into_iter().chain(sentence.iter().map(|word| Some(word.tag)));
    sentence.iter().zip(earlier).flat_map(|(word, earlier)| {
        [Attribute::Word(&word.base), Attribute::Tag(word.tag), Attribute::Tags(earlier, word.tag)]
    })
}

fn count<'a>(sentence: &'a [Word], frequent: &IndexSet<Attribute<'a>>) -> Vec<u8> {
    let mut counts = vec![0u8; frequent.len()];
    for place in attributes(sentence).filter_map(|attribute| frequent.get_index_of(&attribute)) {
        counts[place] = counts[place].saturating_add(1);
    }
    counts
}
