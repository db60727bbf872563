//! The sentences of a paper that define a term.
//!
//! The extractor is a linear model on the signals of SummaRuNNer (Nallapati, Zhai and Zhou 2017), not that network.

use foldhash::HashSet;
use tallyard_scorer::worksheet::{Worksheet, read_table};
use tallyard_scorer::{Files, Problem, Problems, RougeOptions, RougeVariant, rouge};

use crate::gazetteer::words;
use crate::learning::{Features, Logistic, Schedule};
use crate::{Job, System};

pub(crate) const SYSTEM: System = System {
    name: "extractor",
    summary: "A linear model that picks the sentences that define a term; needs a scorer",
    run,
};

pub(crate) const FIRST_MENTION: System = System {
    name: "first-mention",
    summary: "The first sentence that holds the term; needs a scorer",
    run: first_mention,
};

const SCHEDULE: Schedule = Schedule { stage: "Learning definitions", passes: 30 };
/// A training query is dropped if the oracle's ROUGE stays below this: its paper hardly holds the definition.
const WEAKEST_EXAMPLE: f64 = 0.1;

struct Query {
    term: String,
    sentences: Vec<String>,
}

fn first_mention(job: &Job) -> Result<Files, Problems> {
    answer(job, |Query { term, sentences }| {
        Vec::from_iter(sentences.iter().position(|it| it.to_lowercase().contains(&term.to_lowercase())))
    })
}

fn run(job: &Job) -> Result<Files, Problems> {
    let (train, mut examples) = (job.train()?, Vec::new());
    for (name, bytes) in train.iter().filter(|(name, bytes)| train.len() == 1 || has_papers(name, bytes)) {
        for [term, paper, reference] in read_table(name, bytes, ["term", "paper", "text"])? {
            let query = Query::new(term, &paper);
            let Some(labels) = query.oracle(&reference) else { continue };
            for position in 0..query.sentences.len() {
                let earlier = &labels[..labels.partition_point(|&label| label < position)];
                examples.push((query.features(position, earlier), labels.contains(&position)));
            }
        }
    }
    if examples.is_empty() {
        return Err(
            Problem::new("no training table has a `term`, and a `paper` that holds its `text`").into()
        );
    }
    let model = Logistic::train(job, SCHEDULE, examples.into_iter());
    answer(job, |query| {
        let (mut chosen, mut likeliest) = (Vec::new(), (0.0, None));
        for position in 0..query.sentences.len() {
            let probability = model.probability(&query.features(position, &chosen));
            if probability > 0.5 {
                chosen.push(position);
            }
            if probability > likeliest.0 {
                likeliest = (probability, Some(position));
            }
        }
        if chosen.is_empty() { Vec::from_iter(likeliest.1) } else { chosen }
    })
}

fn has_papers(name: &str, bytes: &[u8]) -> bool {
    read_table(name, bytes, ["paper"]).is_ok()
}

/// A table of papers gets the chosen sentences' text, and a table of sentences gets `I` or `O`.
fn answer(job: &Job, choose: impl Fn(&Query) -> Vec<usize>) -> Result<Files, Problems> {
    let scorer = job.scorer()?;
    let Worksheet::Items(items) = scorer.worksheet()? else {
        return Err(Problem::new("this system answers tables, and the scorer's task has none").into());
    };
    let mut answers = Vec::new();
    let input = job.input.filter(|name| job.input.len() == 1 || scorer.reads(name));
    for (name, bytes) in input.iter() {
        if let Ok(rows) = read_table(name, bytes, ["query", "term", "sentence"]) {
            for rows in rows.chunk_by(|one, next| one[0] == next[0]) {
                let sentences = rows.iter().map(|[.., sentence]| sentence.clone()).collect();
                let chosen = choose(&Query { term: rows[0][1].clone(), sentences });
                answers.extend(
                    (0..rows.len()).map(|row| if chosen.contains(&row) { "I" } else { "O" }.to_owned()),
                );
            }
        } else {
            for [term, paper] in read_table(name, bytes, ["term", "paper"])? {
                let query = Query::new(term, &paper);
                answers.push(query.text(&choose(&query)));
            }
        }
    }
    let mut answers = answers.into_iter();
    items.answer(&input, &mut |_| answers.next().unwrap_or_default())
}

impl Query {
    /// A paper has a sentence on each line.
    fn new(term: String, paper: &str) -> Self {
        Self {
            term,
            sentences: paper.lines().filter(|it| !it.trim().is_empty()).map(str::to_owned).collect(),
        }
    }

    fn text(&self, chosen: &[usize]) -> String {
        chosen.iter().map(|&position| self.sentences[position].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// One pass in the paper's order, keeping each sentence that raises ROUGE-2 F against the reference.
    fn oracle(&self, reference: &str) -> Option<Vec<usize>> {
        let (mut chosen, mut best) = (Vec::new(), 0.0);
        for position in 0..self.sentences.len() {
            chosen.push(position);
            let score = rouge(RougeVariant::N(2), reference, &self.text(&chosen), RougeOptions::default()).f1;
            if score > best {
                best = score;
            } else {
                chosen.pop();
            }
        }
        (best >= WEAKEST_EXAMPLE).then_some(chosen)
    }

    fn features(&self, position: usize, chosen: &[usize]) -> Features {
        let (term, sentence) = (self.term.to_lowercase(), self.sentences[position].to_lowercase());
        let others = self.sentences.iter().enumerate().filter(|(other, _)| *other != position);
        let paper: String = others.flat_map(|(_, other)| [other.as_str(), "\n"]).collect();
        let likeness = quarters_shared(&term, &sentence);
        let mut features = Features::default();
        features.add("likeness", likeness);
        features.add("salience", quarters_shared(&sentence, &paper));
        features.add("novelty", (quarters_shared(&sentence, &self.text(chosen)), chosen.is_empty()));
        features.add("position", 4 * position / self.sentences.len());
        let content = words(&sentence);
        content.iter().for_each(|word| features.add("word", (word, likeness == 4)));
        features.add("opening", (content.first(), chosen.last().is_some_and(|last| last + 1 == position)));
        if let Some((before, after)) = sentence.split_once(&term) {
            let (before, after) = (words(before), words(after));
            features.add("term's place", before.len().min(2));
            for width in 1..=2 {
                features.add("before", &before[before.len().saturating_sub(width)..]);
                features.add("after", &after[..width.min(after.len())]);
            }
        }
        features
    }
}

/// How many quarters of a text's character trigrams are also in another text.
fn quarters_shared(text: &str, other: &str) -> usize {
    let trigrams = |text: &str| -> HashSet<[char; 3]> {
        let letters: Vec<char> = text.to_lowercase().chars().collect();
        letters.windows(3).map(|three| [three[0], three[1], three[2]]).collect()
    };
    let own = trigrams(text);
    4 * own.intersection(&trigrams(other)).count() / own.len().max(1)
}
