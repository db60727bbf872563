//! Answers drawn from the training data, as often as they occur there.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use tallyard_scorer::worksheet::{Mark, Passage, Worksheet};
use tallyard_scorer::{Files, Problems};

use crate::job::Task;
use crate::majority::{RANKING_DEPTH, by_popularity, no_answers};
use crate::text::tokens;
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "random", summary: "Training answers drawn at random; needs a scorer", run };

fn run(job: &Job) -> Result<Files, Problems> {
    let Task { worksheet, train, input } = job.task()?;
    let mut generator = job.generator();
    match worksheet {
        Worksheet::Items(items) => {
            let examples = items.examples(&train)?;
            if examples.is_empty() {
                return Err(no_answers().into());
            }
            items.answer(&input, &mut |_| examples[generator.random_range(..examples.len())].answer.clone())
        }
        Worksheet::Passages(passages) => {
            let examples = passages.examples(&train)?;
            let spans = SpanDistribution::of(&examples);
            passages.mark(&input, &mut |text| spans.draw(text, &mut generator))
        }
        Worksheet::Rankings(rankings) => {
            let (examples, collection) = (rankings.examples(&train)?, rankings.collection(&input)?);
            let documents = by_popularity(&examples, &collection)?;
            rankings.rank(&input, &mut |_| documents.sample(&mut generator, RANKING_DEPTH).copied().collect())
        }
    }
}

struct SpanDistribution<'a> {
    /// The label and the number of tokens of every training span.
    spans: Vec<(&'a str, usize)>,
    /// The chance that a span starts at a token.
    rate: f64,
}

impl<'a> SpanDistribution<'a> {
    fn of(passages: &'a [Passage]) -> Self {
        let (mut spans, mut token_count) = (Vec::new(), 0);
        for Passage { text, marks } in passages {
            token_count += tokens(text).len();
            let length = |mark: &Mark| tokens(&text[mark.range.clone()]).len().max(1);
            spans.extend(marks.iter().map(|mark| (mark.label.as_str(), length(mark))));
        }
        Self { rate: (spans.len() as f64 / token_count.max(1) as f64).min(1.0), spans }
    }

    fn draw(&self, text: &str, generator: &mut impl Rng) -> Vec<Mark> {
        let (tokens, mut marks, mut position) = (tokens(text), Vec::new(), 0);
        while position < tokens.len() {
            let mut last = position;
            if generator.random_bool(self.rate)
                && let Some(&(label, length)) = self.spans.choose(generator)
            {
                last = (position + length).min(tokens.len()) - 1;
                marks.push(Mark { range: tokens[position].start..tokens[last].end, label: label.to_owned() });
            }
            position = last + 1;
        }
        marks
    }
}
