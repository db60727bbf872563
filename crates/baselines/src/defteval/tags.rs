//! Subtask 2: a BIO tag for each token. A perceptron tagger on the words around it and the cues of its sentence.

use super::corpus::{Document, Token};
use crate::Job;
use crate::learning::{Features, Schedule, Tagger, shape};

const SCHEDULE: Schedule = Schedule { stage: "Learning tags", passes: 10 };
/// The rest of the corpus's schema is scored as O.
const SCORED: [&str; 6] =
    ["Term", "Definition", "Alias-Term", "Referential-Definition", "Referential-Term", "Qualifier"];
/// Words that stand between a term and its definition, and so tell which side a token is on.
const CUES: [&str; 16] = [
    "is", "are", "called", "known", "means", "refers", "defined", "termed", "as", "or", "which", ",", ":",
    "(", ")", "—",
];

pub(super) struct Model(Tagger);

impl Model {
    pub fn train(job: &Job, corpus: &[Document]) -> Self {
        let sentences = corpus.iter().flat_map(Document::sentences);
        let examples =
            sentences.map(|tokens| features(tokens).into_iter().zip(tokens.iter().map(scored_tag)));
        Self(Tagger::train(job, SCHEDULE, examples))
    }

    pub fn predict(&self, document: &Document) -> String {
        let tags: Vec<&str> = document.sentences().flat_map(|tokens| self.0.tag(&features(tokens))).collect();
        document.write(|position, _| [tags[position]])
    }
}

fn scored_tag(token: &Token) -> &str {
    if token.class().is_some_and(|class| SCORED.contains(&class)) { &token.tag } else { "O" }
}

fn features(tokens: &[Token]) -> Vec<Features> {
    let words: Vec<String> = tokens.iter().map(|token| token.word.to_lowercase()).collect();
    let cues_before = latest_cues(words.iter());
    let cues_after = latest_cues(words.iter().rev());
    let of_token = |(position, token): (usize, &Token)| {
        let word = |offset| position.checked_add_signed(offset).and_then(|at| words.get(at));
        let (before, after) = (cues_before[position], cues_after[words.len() - 1 - position]);
        let mut features = Features::default();
        (-3..=3).for_each(|offset| features.add("word", (offset, word(offset))));
        (-2..=1).for_each(|offset| features.add("pair", (offset, word(offset), word(offset + 1))));
        features.add("neighbours", (word(-1), word(1)));
        features.add("ending", ending(&words[position]));
        features.add("shape", (shape(&token.word), word(-1).filter(|word| word.len() == 1), position.min(4)));
        features.add("cue before", before);
        features.add("cue after", after);
        features.add("cues", (before.map(|(cue, _)| cue), after.map(|(cue, _)| cue), shape(&token.word)));
        features.add("opening", (&words[0], after.map(|(cue, _)| cue), before.is_some()));
        features
    };
    tokens.iter().enumerate().map(of_token).collect()
}

/// For each word, the last cue that came before it, and roughly how long before.
fn latest_cues<'a>(words: impl Iterator<Item = &'a String>) -> Vec<Option<(&'a str, u32)>> {
    let mut latest: Option<(&str, usize)> = None;
    let step = |(position, word): (usize, &'a String)| {
        let seen = latest.map(|(cue, at)| (cue, (position - at).ilog2()));
        if CUES.contains(&word.as_str()) {
            latest = Some((word.as_str(), position));
        }
        seen
    };
    words.enumerate().map(step).collect()
}

fn ending(word: &str) -> &str {
    &word[word.char_indices().nth_back(2).map_or(0, |(start, _)| start)..]
}
