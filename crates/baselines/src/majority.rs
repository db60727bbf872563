//! The most frequent answer of the training data, for every item.

use std::cmp::Reverse;
use std::hash::Hash;

use indexmap::IndexMap;
use tallyard_scorer::worksheet::{Example, Worksheet};
use tallyard_scorer::{Files, Problem, Problems};

use crate::job::Task;
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "majority", summary: "The most frequent training answer; needs a scorer", run };

/// How many documents a query gets.
pub(crate) const RANKING_DEPTH: usize = 100;

fn run(job: &Job) -> Result<Files, Problems> {
    let Task { worksheet, train, input } = job.task()?;
    match worksheet {
        Worksheet::Items(items) => {
            let examples = items.examples(&train)?;
            let answer = answer(&examples)?;
            items.answer(&input, &mut |_| answer.to_owned())
        }
        // Most of any text is outside all spans.
        Worksheet::Passages(passages) => passages.mark(&input, &mut |_| Vec::new()),
        Worksheet::Rankings(rankings) => {
            let (examples, collection) = (rankings.examples(&train)?, rankings.collection(&input)?);
            let mut documents = by_popularity(&examples, &collection)?;
            documents.truncate(RANKING_DEPTH);
            rankings.rank(&input, &mut |_| documents.clone())
        }
    }
}

/// The collection, or else the training data's documents. Those that were relevant most often come first.
pub(crate) fn by_popularity<'a>(
    examples: &'a [Example],
    collection: &'a [String],
) -> Result<Vec<&'a str>, Problem> {
    if examples.is_empty() {
        return Err(no_answers());
    }
    let counts = counts(examples.iter().map(|example| example.answer.as_str()));
    let mut documents: Vec<&str> = match collection {
        [] => counts.keys().copied().collect(),
        listed => listed.iter().map(String::as_str).collect(),
    };
    documents.sort_by_cached_key(|document| Reverse(counts.get(document).copied()));
    Ok(documents)
}

pub(crate) fn answer(examples: &[Example]) -> Result<&str, Problem> {
    most_frequent(examples.iter().map(|example| example.answer.as_str())).ok_or_else(no_answers)
}

pub(crate) fn no_answers() -> Problem {
    Problem::new("the training data has no answers to learn from")
}

/// How often each value occurs, in the order of their first occurrences.
pub(crate) fn counts<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> IndexMap<T, usize> {
    let mut counts = IndexMap::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

/// The earliest wins a tie.
pub(crate) fn most_frequent<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    counts(values).into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

/// The most frequent value of each key.
pub(crate) fn most_frequent_by_key<K: Hash + Eq, V: Hash + Eq>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> foldhash::HashMap<K, V> {
    let mut groups = foldhash::HashMap::<K, Vec<V>>::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups.into_iter().filter_map(|(key, values)| Some((key, most_frequent(values)?))).collect()
}
