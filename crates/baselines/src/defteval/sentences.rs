//! Subtask 1: whether a sentence holds a definition. Logistic regression on words and short phrases.

use super::corpus::{Document, Token};
use crate::Job;
use crate::learning::{Features, Logistic, Schedule};

const SCHEDULE: Schedule = Schedule { stage: "Learning sentences", passes: 8 };
/// Below one half, because the measure is the F1 of the rarer label.
const THRESHOLD: f32 = 0.35;

pub(super) struct Model(Logistic);

impl Model {
    pub fn train(job: &Job, corpus: &[Document]) -> Self {
        let examples = corpus.iter().flat_map(labelled).map(|(text, label)| (features(&text), label));
        Self(Logistic::train(job, SCHEDULE, examples))
    }

    pub fn predict(&self, texts: &[String]) -> String {
        write(texts.iter().map(|text| (text.clone(), self.0.probability(&features(text)) > THRESHOLD)))
    }
}

fn features(text: &str) -> Features {
    let text = text.to_lowercase();
    let words: Vec<&str> = ["^"].into_iter().chain(text.split_whitespace()).collect();
    let mut features = Features::default();
    features.add("bias", ());
    features.add("length", (words.len() / 4).min(12));
    let mut phrases: Vec<_> = (1..=3).flat_map(|length| words.windows(length)).collect();
    phrases.sort_unstable();
    phrases.dedup();
    phrases.iter().for_each(|phrase| features.add("phrase", phrase));
    words.iter().take(6).enumerate().for_each(|early| features.add("early word", early));
    features
}

/// The corpus's conversion to sentences. Only a Definition makes one positive, and a secondary one does not.
pub(super) fn labelled(document: &Document) -> Vec<(String, bool)> {
    let (mut labelled, mut start) = (Vec::new(), 0);
    for sentence in &document.sentences {
        let tokens = &document.tokens[start..sentence.end];
        if !is_passage_number(tokens, document.tokens.get(sentence.end)) {
            let text = tokens.iter().flat_map(|token| [" ", &token.word]).collect();
            labelled.push((text, tokens.iter().any(|token| token.class() == Some("Definition"))));
            start = sentence.end;
        }
    }
    labelled
}

/// A number such as `26 .` joins the next sentence, unless a second blank line ends its passage.
fn is_passage_number(tokens: &[Token], next: Option<&Token>) -> bool {
    let [number, stop] = tokens else { return false };
    number.word.bytes().all(|byte| byte.is_ascii_digit())
        && stop.word == "."
        && next.is_some_and(|next| next.line == stop.line + 2)
}

pub(super) fn write(sentences: impl IntoIterator<Item = (String, bool)>) -> String {
    let row = |(text, label): (String, bool)| {
        format!("\"{}\"\t\"{}\"\n", text.replace('"', "\"\""), u8::from(label))
    };
    sentences.into_iter().map(row).collect()
}
