//! The answer that the same item most often had in the training data, or else the majority's.

use tallyard_scorer::worksheet::Worksheet;
use tallyard_scorer::{Files, Problems};

use crate::gazetteer::Gazetteer;
use crate::job::Task;
use crate::{Job, System, majority};

pub(crate) const SYSTEM: System = System {
    name: "memorise",
    summary: "What the training data says of the same item (a gazetteer for spans); needs a scorer",
    run,
};

fn run(job: &Job) -> Result<Files, Problems> {
    let Task { worksheet, train, input } = job.task()?;
    match worksheet {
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
    }
}

/// The whole question, and then its cells from the longest, since training data may have other columns.
fn keys(question: &str) -> Vec<String> {
    let mut keys: Vec<_> = question.split('\t').chain([question]).map(str::to_lowercase).collect();
    keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
    keys.dedup();
    keys
}
