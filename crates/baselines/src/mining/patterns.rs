//! The sentences that fit a defining pattern, such as "NP is a NP". `english/patterns.txt` has the notation.

use foldhash::HashMap;
use indexmap::IndexSet;
use tallyard_scorer::{Files, Problems};

use super::language::{Tag, Word, is_name};
use super::{Corpus, Findings, mine};
use crate::text::words;
use crate::{Job, System};

pub(crate) const SYSTEM: System = System {
    name: "patterns",
    summary: "The sentences that fit any of several defining patterns",
    run: |job| run(job, usize::MAX),
};

pub(crate) const IS_A: System = System {
    name: "is-a",
    summary: "The sentences that fit the first pattern, \"NP is a NP\"",
    run: |job| run(job, 1),
};

/// A pattern names its candidates' source, which the scorer wants no longer than this.
const LONGEST_NAME: usize = 100;
const MOST_STEPS: usize = 100;

fn run(job: &Job, patterns: usize) -> Result<Files, Problems> {
    mine(job, |corpus| Ok(find(corpus, patterns)))
}

/// By the first `patterns` of the language.
pub(super) fn find(corpus: &Corpus, patterns: usize) -> Findings {
    let fitting = |sentence: &Vec<Word>| {
        let patterns = corpus.language.patterns.iter().take(patterns);
        patterns.filter(|pattern| pattern.is_in(sentence)).map(|pattern| pattern.name.clone()).collect()
    };
    corpus.job.each("Matching patterns", &corpus.sentences).map(fitting).collect()
}

pub(super) struct Pattern {
    name: String,
    opens_sentence: bool,
    steps: Vec<Step>,
}

#[derive(Clone, Default)]
struct Step {
    forms: Vec<String>,
    tags: Vec<Tag>,
    is_optional: bool,
    repeats: bool,
}

impl Pattern {
    fn is_in(&self, sentence: &[Word]) -> bool {
        // For each gap between words, whether the steps so far can end there.
        let mut ends: Vec<bool> = (0..=sentence.len()).map(|gap| gap == 0 || !self.opens_sentence).collect();
        for step in &self.steps {
            let mut next = vec![false; ends.len()];
            for (gap, word) in sentence.iter().enumerate() {
                next[gap + 1] = (ends[gap] || step.repeats && next[gap])
                    && (step.tags.contains(&word.tag) || step.forms.contains(&word.form));
            }
            ends.iter_mut().zip(next).for_each(|(end, next)| *end = next || step.is_optional && *end);
        }
        ends.contains(&true)
    }
}

pub(super) struct PatternReader<'a> {
    tags: &'a IndexSet<String>,
    phrases: HashMap<String, Vec<Step>>,
}

impl<'a> PatternReader<'a> {
    pub fn new(tags: &'a IndexSet<String>) -> Self {
        Self { tags, phrases: HashMap::default() }
    }

    /// A line is a pattern, or else it names a phrase for the lines below.
    pub fn read(&mut self, row: &[&str]) -> Result<Option<Pattern>, String> {
        let (opens_sentence, items) = match row {
            [name, "=", items @ ..] if is_name(name) => {
                self.phrases.insert((*name).to_owned(), self.steps(items)?);
                return Ok(None);
            }
            ["^", items @ ..] => (true, items),
            items => (false, items),
        };
        let name = items.join(" ").chars().take(LONGEST_NAME).collect();
        Ok(Some(Pattern { name, opens_sentence, steps: self.steps(items)? }))
    }

    fn steps(&self, items: &[&str]) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        for &item in items {
            match self.phrases.get(item) {
                Some(phrase) => steps.extend_from_slice(phrase),
                None => steps.push(self.step(item)?),
            }
            if steps.len() > MOST_STEPS {
                return Err(format!("a pattern may have {MOST_STEPS} parts, those of its phrases included"));
            }
        }
        if steps.iter().all(|step| step.is_optional) {
            return Err("expected a word or a tag that is not optional".to_owned());
        }
        Ok(steps)
    }

    fn step(&self, item: &str) -> Result<Step, String> {
        let choices = item.strip_suffix(['?', '+']).filter(|rest| !rest.is_empty()).unwrap_or(item);
        let mark = &item[choices.len()..];
        let mut step = Step { is_optional: mark == "?", repeats: mark == "+", ..Step::default() };
        for choice in choices.split('|') {
            match self.tags.get_index_of(choice) {
                Some(tag) => step.tags.push(tag),
                None if is_name(choice) => {
                    return Err(format!(
                        "{choice:?} is no tag of tags.txt, and no phrase from a line above that stands alone"
                    ));
                }
                None if words(choice).len() != 1 => {
                    return Err(format!("expected one word or sign, found {choice:?}"));
                }
                None => step.forms.push(choice.to_lowercase()),
            }
        }
        Ok(step)
    }
}
