//! Definition mining without training: they propose sentences, or label those of a table `yes` or `no`.

use rand::RngExt;
use tallyard_scorer::worksheet::Worksheet;
use tallyard_scorer::{Files, Problems, Scorer, propose_candidates};

use crate::{Job, System};

/// One on each line, the plainest first. `NP` is a noun phrase, and `|` separates a word's alternatives.
const DEFINING_PATTERNS: &str = include_str!("patterns.txt");
const LONGEST_PHRASE: usize = 4;
/// Words that no term holds.
const POINTERS: [&str; 10] = ["it", "this", "that", "these", "those", "there", "he", "she", "they", "we"];
const LOTTERY_CHANCE: f64 = 1.0 / 3.0;

pub(crate) const PATTERNS: System = System {
    name: "patterns",
    summary: "The sentences that fit any of several defining patterns",
    run: |job| by_patterns(job, usize::MAX),
};

pub(crate) const IS_A: System = System {
    name: "is-a",
    summary: "The sentences that fit the pattern \"NP is a NP\"",
    run: |job| by_patterns(job, 1),
};

pub(crate) const LOTTERY: System =
    System { name: "lottery", summary: "A third of the sentences, drawn at random", run: by_lot };

fn by_lot(job: &Job) -> Result<Files, Problems> {
    let mut generator = job.generator();
    mine(job, |_| generator.random_bool(LOTTERY_CHANCE).then_some("lottery").into_iter().collect())
}

fn by_patterns(job: &Job, count: usize) -> Result<Files, Problems> {
    let patterns: Vec<(&'static str, Vec<&str>)> =
        DEFINING_PATTERNS.lines().take(count).map(|line| (line, line.split(' ').collect())).collect();
    mine(job, |sentence| {
        let sentence = sentence.to_lowercase();
        let words: Vec<&str> = sentence
            .split(|character: char| !character.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .collect();
        let fits = |pattern: &[&str]| match pattern.first() {
            // The term that is defined opens the sentence.
            Some(&"NP") => starts_with(&words, pattern),
            _ => (0..words.len()).any(|start| starts_with(&words[start..], pattern)),
        };
        patterns.iter().filter(|(_, pattern)| fits(pattern)).map(|(line, _)| *line).collect()
    })
}

fn starts_with(words: &[&str], pattern: &[&str]) -> bool {
    match pattern.split_first() {
        None => true,
        Some((&"NP", rest)) => {
            let phrase = words.iter().take(LONGEST_PHRASE).take_while(|word| !POINTERS.contains(word));
            (1..=phrase.count()).any(|length| starts_with(&words[length..], rest))
        }
        Some((choices, rest)) => {
            words.first().is_some_and(|word| choices.split('|').any(|choice| choice == *word))
                && starts_with(&words[1..], rest)
        }
    }
}

fn mine(job: &Job, mut sources: impl FnMut(&str) -> Vec<&'static str>) -> Result<Files, Problems> {
    match job.scorer.map(Scorer::worksheet) {
        Some(Ok(Worksheet::Items(items))) => items.answer(job.input, &mut |sentence| {
            (if sources(sentence).is_empty() { "no" } else { "yes" }).to_owned()
        }),
        _ => propose_candidates(job.input, sources),
    }
}
