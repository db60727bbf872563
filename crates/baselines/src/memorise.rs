//! The answer that the same item most often had in the training data, or else the majority's.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use tallyard_scorer::worksheet::{Example, Subject, Worksheet};
use tallyard_scorer::{Files, Problems};

use crate::gazetteer::Gazetteer;
use crate::job::Task;
use crate::text::words;
use crate::{Job, System, majority};

pub(crate) const SYSTEM: System = System {
    name: "memorise",
    summary: "What the training data says of the same item (a gazetteer for spans); needs a scorer",
    run,
};

fn run(job: &Job) -> Result<Files, Problems> {
    let Task { worksheet, train, input } = job.task()?;
    match worksheet {
        Worksheet::Items(items) if items.subject() == Subject::Document => {
            let examples = items.examples(&train)?;
            let (unseen, quotations) = (majority::answer(&examples)?, Quotations::of(&examples));
            items.answer(&input, &mut |text| quotations.answer(text).unwrap_or(unseen).to_owned())
        }
        Worksheet::Items(items) => {
            let examples = items.examples(&train)?;
            let unseen = majority::answer(&examples)?;
            let memory = majority::most_frequent_by_key(examples.iter().flat_map(|example| {
                keys(&example.question).into_iter().map(move |key| (key, example.answer.as_str()))
            }));
            items.answer(&input, &mut |question| {
                keys(question).iter().find_map(|key| memory.get(key).copied()).unwrap_or(unseen).to_owned()
            })
        }
        Worksheet::Passages(passages) => {
            let examples = passages.examples(&train)?;
            let gazetteer = Gazetteer::learn(&examples);
            passages.mark(&input, &mut |text| gazetteer.find(text))
        }
        Worksheet::Rankings(rankings) => {
            let (examples, collection) = (rankings.examples(&train)?, rankings.collection(&input)?);
            let popular = majority::by_popularity(&examples, &collection)?;
            let known: HashSet<&str> = popular.iter().copied().collect();
            let mut relevant = HashMap::<&str, Vec<&str>>::default();
            for Example { question, answer } in
                examples.iter().filter(|it| known.contains(it.answer.as_str()))
            {
                relevant.entry(question).or_default().push(answer);
            }
            rankings.rank(&input, &mut |query| {
                let own = relevant.get(query).into_iter().flatten();
                let both: IndexSet<_> = own.chain(popular.iter().take(majority::RANKING_DEPTH)).collect();
                both.into_iter().take(majority::RANKING_DEPTH).copied().collect()
            })
        }
    }
}

/// The whole question, and then its cells from the longest, since training data may have other columns.
fn keys(question: &str) -> Vec<String> {
    let mut keys: Vec<_> = question.split('\t').chain([question]).map(str::to_lowercase).collect();
    keys.sort_by_key(|key| Reverse(key.len()));
    keys.dedup();
    keys
}

/// The different strings that each training document's answer quotes, and that answer.
struct Quotations<'a>(Vec<(HashSet<String>, &'a str)>);

impl<'a> Quotations<'a> {
    fn of(examples: &'a [Example]) -> Self {
        let strings = |question: &str| question.split('\t').filter(|it| !it.is_empty()).map(spaced).collect();
        Self(examples.iter().map(|example| (strings(&example.question), example.answer.as_str())).collect())
    }

    /// The answer with most strings in the text, of those that have at least half of theirs there.
    fn answer(&self, text: &str) -> Option<&'a str> {
        let text = spaced(text);
        let matches = self.0.iter().filter_map(|(strings, answer)| {
            let found = strings.iter().filter(|string| text.contains(*string)).count();
            (found > 0 && 2 * found >= strings.len()).then_some((found, Reverse(strings.len()), *answer))
        });
        matches.rev().max_by_key(|&(found, fewest, _)| (found, fewest)).map(|(.., answer)| answer)
    }
}

/// With a space around each token, so that a search finds only whole ones.
fn spaced(text: &str) -> String {
    format!(" {} ", words(&text.to_lowercase()).join(" "))
}
