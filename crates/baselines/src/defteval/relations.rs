//! Subtask 3: the root and the relation of each given span.
//!
//! Logistic regression chooses the root among the spans nearby. The relation is the one that training most
//! often has between spans of those two classes.

use std::ops::Range;

use foldhash::HashMap;

use super::corpus::{Document, Token};
use crate::Job;
use crate::learning::{Features, Logistic, Schedule};
use crate::majority::most_frequent_by_key;

const SCHEDULE: Schedule = Schedule { stage: "Learning relations", passes: 10 };
/// How many spans on either side may be the root.
const REACH: usize = 4;
const THRESHOLD: f32 = 0.25;
const NO_RELATION: &str = "0";

pub(super) struct Model<'a> {
    roots: Logistic,
    /// By the classes of a span and its root.
    relations: HashMap<(&'a str, &'a str), &'a str>,
}

struct Span<'a> {
    first: &'a Token,
    class: &'a str,
    tokens: Range<usize>,
    sentence: usize,
}

impl Span<'_> {
    fn has_root(&self, root: &Span) -> bool {
        self.first.relation != NO_RELATION && self.first.root == root.first.id
    }
}

impl<'a> Model<'a> {
    pub fn train(job: &Job, corpus: &'a [Document]) -> Self {
        let (mut examples, mut relations) = (Vec::new(), Vec::new());
        for document in corpus {
            let spans = spans(document);
            for (position, span) in spans.iter().enumerate() {
                for candidate in candidates(&spans, position) {
                    let root = &spans[candidate];
                    examples.push((features(document, &spans, position, candidate), span.has_root(root)));
                    if span.has_root(root) {
                        relations.push(((span.class, root.class), span.first.relation.as_str()));
                    }
                }
            }
        }
        Self {
            roots: Logistic::train(job, SCHEDULE, examples.into_iter()),
            relations: most_frequent_by_key(relations),
        }
    }

    pub fn predict(&self, document: &Document) -> String {
        let spans = spans(document);
        let mut links = vec![("-1", NO_RELATION); document.tokens.len()];
        for (position, span) in spans.iter().enumerate() {
            let weigh = |candidate: usize| {
                let relation = *self.relations.get(&(span.class, spans[candidate].class))?;
                let probability = self.roots.probability(&features(document, &spans, position, candidate));
                (probability > THRESHOLD)
                    .then_some((probability, (spans[candidate].first.id.as_str(), relation)))
            };
            let best =
                candidates(&spans, position).filter_map(weigh).max_by(|one, other| one.0.total_cmp(&other.0));
            links[span.tokens.clone()].fill(best.map_or(("0", NO_RELATION), |(_, link)| link));
        }
        document.write(|position, token| [&*token.tag, &token.id, links[position].0, links[position].1])
    }
}

fn spans(document: &Document) -> Vec<Span<'_>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    for run in document.tokens.chunk_by(|one, next| one.id == next.id && next.tag.starts_with("I-")) {
        if let Some(class) = run[0].class() {
            let sentence = document.sentences.partition_point(|sentence| sentence.end <= start);
            spans.push(Span { first: &run[0], class, tokens: start..start + run.len(), sentence });
        }
        start += run.len();
    }
    spans
}

fn candidates(spans: &[Span], position: usize) -> impl Iterator<Item = usize> + use<> {
    (position.saturating_sub(REACH)..spans.len().min(position + REACH + 1)).filter(move |&at| at != position)
}

fn features(document: &Document, spans: &[Span], position: usize, candidate: usize) -> Features {
    let (span, root) = (&spans[position], &spans[candidate]);
    let (earlier, later) = (position.min(candidate), position.max(candidate));
    let gap = &document.tokens[spans[earlier].tokens.end..spans[later].tokens.start];
    let between: Vec<&str> = spans[earlier + 1..later].iter().map(|other| other.class).collect();
    let sentences_apart = span.sentence.abs_diff(root.sentence).min(4);
    // The span beyond either end is a rival for it.
    let beyond = |end: usize, other: Option<usize>| {
        other
            .and_then(|other| spans.get(other))
            .map(|other| (other.class, other.sentence == spans[end].sentence))
    };
    let (before, after) = (beyond(earlier, earlier.checked_sub(1)), beyond(later, Some(later + 1)));
    let pair = (span.class, root.class, candidate < position);

    let mut features = Features::default();
    features.add("bias", ());
    features.add("classes", (span.class, root.class));
    features.add("distance", (sentences_apart, between.len()));
    features.add("sentences apart", (pair, sentences_apart));
    features.add("tokens apart", (pair, (gap.len() + 1).ilog2()));
    features.add("between", (pair, sentences_apart.min(2), &between));
    features.add("before", (pair, sentences_apart.min(2), before));
    features.add("after", (pair, sentences_apart.min(2), after));
    features.add("setting", (pair, sentences_apart.min(2), &between, before, after));
    features.add("first word between", (pair, gap.first().map(|token| &token.word)));
    features.add("last word between", (pair, gap.last().map(|token| &token.word)));
    features
}
