//! The most frequent answer of the training data, for every item.

use std::hash::Hash;

use indexmap::IndexMap;
use tallyard_scorer::worksheet::{Example, Worksheet};
use tallyard_scorer::{Files, Problem, Problems};

use crate::job::Task;
use crate::{Job, System};

pub(crate) const SYSTEM: System =
    System { name: "majority", summary: "The most frequent training answer; needs a scorer", run };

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
    }
}

pub(crate) fn answer(examples: &[Example]) -> Result<&str, Problem> {
    most_frequent(examples.iter().map(|example| example.answer.as_str())).ok_or_else(no_answers)
}

pub(crate) fn no_answers() -> Problem {
    Problem::new("the training data has no answers to learn from")
}

/// The earliest wins a tie.
pub(crate) fn most_frequent<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut counts = IndexMap::<T, usize>::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

/// The most frequent value of each key.
pub(crate) fn most_frequent_by_key<K: Hash + Eq, V: Hash + Eq>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> foldhash::HashMap<K, V> {
    let mut groups = foldhash::HashMap::<K, Vec<V>>::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups.into_iter().filter_map(|(key, values)| Some((key, most_frequent(values)?))).collect()
}
