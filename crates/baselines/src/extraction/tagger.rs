//! A sentence tagger: logistic regression on the signals of SummaRuNNer (Nallapati, Zhai and Zhou 2017),
//! conditioned on the term. It is a linear model, not that network.

use std::hash::Hash;

use foldhash::HashSet;
use tallyard_scorer::worksheet::{has_column, read_table, read_table_as};
use tallyard_scorer::{Files, Problem, Problems, RougeVariant};

use super::{INSIDE, OUTSIDE, Oracle, Query};
use crate::learning::{Features, Logistic, Schedule};
use crate::majority::counts;
use crate::text::words;
use crate::{Job, System};

pub(crate) const SYSTEM: System = System {
    name: "extractor",
    summary: "A linear model that picks the sentences that define a term; needs a scorer",
    run,
};

const SCHEDULE: Schedule = Schedule { stage: "Learning definitions", passes: 30 };
/// For training data that has references.
const ORACLE: Oracle = Oracle { variant: RougeVariant::N(2), threshold: Some(0.1) };
/// Shares are measured in this many steps.
const WHOLE: usize = 4;

fn run(job: &Job) -> Result<Files, Problems> {
    let labelled = read_labelled(job)?;
    if labelled.iter().all(|(_, chosen)| chosen.is_empty()) {
        let message =
            "no training table has a `paper` that holds its `text`, or a `sentence` whose `label` is I";
        return Err(Problem::new(message).into());
    }
    let examples = job.each("Reading papers", &labelled).flat_map(|(query, chosen)| {
        let mut examples = Vec::new();
        read_through(query, |position, features| {
            examples.push((features, chosen.contains(&position)));
            chosen.contains(&position)
        });
        examples
    });
    let model = Logistic::train(job, SCHEDULE, examples);
    super::answer(job, |query| {
        let (mut chosen, mut likeliest) = (Vec::new(), (0.0, None));
        read_through(query, |position, features| {
            let probability = model.probability(&features);
            if probability > likeliest.0 {
                likeliest = (probability, Some(position));
            }
            chosen.extend((probability > 0.5).then_some(position));
            probability > 0.5
        });
        if chosen.is_empty() { Vec::from_iter(likeliest.1) } else { chosen }
    })
}

/// The oracle labels the tables of papers. Without any, the tables of sentences bring their own labels.
fn read_labelled(job: &Job) -> Result<Vec<(Query, Vec<usize>)>, Problems> {
    let (train, mut labelled) = (job.train()?, Vec::new());
    let papers: Vec<_> = train.iter().filter(|(name, bytes)| has_column(name, bytes, "paper")).collect();
    for (name, bytes) in &papers {
        let rows = read_table(name, bytes, ["term", "paper", "text"])?;
        for [term, paper, reference] in job.each("Labelling sentences", rows) {
            let query = Query::new(term, &paper);
            let (chosen, is_kept) = ORACLE.choose(&query, &reference);
            labelled.extend(is_kept.then_some((query, chosen)));
        }
    }
    for (name, bytes) in train.iter().filter(|_| papers.is_empty()) {
        let rows = read_table_as(name, bytes, ["query", "term", "sentence", "label"], |mut row| {
            row[3].make_ascii_uppercase();
            match row[3].as_str() {
                INSIDE | OUTSIDE => Ok(row),
                other => Err(format!("expected the label {INSIDE} or {OUTSIDE}, found {other:?}")),
            }
        })?;
        for (query, rows) in Query::of_rows(&rows) {
            labelled.push((query, (0..rows.len()).filter(|&row| rows[row][3] == INSIDE).collect()));
        }
    }
    Ok(labelled)
}

/// Offers each sentence's features in order. `keeps` says whether it is chosen, which bears on the later ones.
fn read_through(query: &Query, mut keeps: impl FnMut(usize, Features) -> bool) {
    let term = query.term.to_lowercase();
    let sentences: Vec<String> = query.sentences.iter().map(|sentence| sentence.to_lowercase()).collect();
    let vocabularies: Vec<HashSet<&str>> =
        sentences.iter().map(|it| words(it).into_iter().collect()).collect();
    let spread = counts(vocabularies.iter().flatten().copied());
    let term_trigrams = trigrams(&term);
    let likenesses: Vec<usize> = sentences.iter().map(|it| share_in(&term_trigrams, &trigrams(it))).collect();
    let (mut chosen_words, mut last_chosen, mut mentions) = (HashSet::default(), None, 0);

    for (position, (sentence, vocabulary)) in sentences.iter().zip(&vocabularies).enumerate() {
        let (content, likeness) = (words(sentence), likenesses[position]);
        let has_term = likeness == WHOLE;
        let mut features = Features::default();
        // Content.
        content.iter().for_each(|word| features.add("word", (word, has_term)));
        features.add("opening", (content.first(), last_chosen.is_some_and(|last| last + 1 == position)));
        // Salience: how many of the paper's sentences have its words, on average.
        let sharing: usize = vocabulary.iter().map(|word| spread[word]).sum();
        features
            .add("salience", (2 * WHOLE * sharing / (vocabulary.len().max(1) * sentences.len()), has_term));
        // Novelty against what is already chosen.
        features.add("novelty", (share_in(vocabulary, &chosen_words), last_chosen.is_some(), has_term));
        // Position: absolute, relative, and among the term's mentions.
        features.add("position", (position + 1).ilog2());
        features.add("part", WHOLE * position / sentences.len());
        features.add("mention", (mentions.min(2), has_term));
        // Likeness to the term, and the words around it.
        features.add("likeness", likeness);
        features.add("next likeness", (likenesses.get(position + 1), has_term));
        if let Some((before, after)) = sentence.split_once(&term) {
            let (before, after) = (words(before), words(after));
            features.add("term's place", before.len().min(2));
            for width in 1..=2 {
                features.add("before", &before[before.len().saturating_sub(width)..]);
                features.add("after", &after[..width.min(after.len())]);
            }
        }
        mentions += usize::from(has_term);
        if keeps(position, features) {
            chosen_words.extend(vocabulary.iter().copied());
            last_chosen = Some(position);
        }
    }
}

/// Spaces around the text give a short term trigrams too, and punctuation counts as a space.
fn trigrams(text: &str) -> HashSet<[char; 3]> {
    let letters = text.chars().map(|letter| if letter.is_alphanumeric() { letter } else { ' ' });
    let letters: Vec<char> = [' '].into_iter().chain(letters).chain([' ']).collect();
    letters.windows(3).map(|three| [three[0], three[1], three[2]]).collect()
}

/// How much of a set is in another, from 0 to [`WHOLE`].
fn share_in<T: Hash + Eq>(own: &HashSet<T>, other: &HashSet<T>) -> usize {
    WHOLE * own.intersection(other).count() / own.len().max(1)
}
