//! Rankings as questions and answers. The question is a query's id, and the answer one relevant document.

use indexmap::IndexSet;

use crate::formats::{plain, trec};
use crate::worksheet::{Example, Items};
use crate::{Files, Problems};

pub(super) struct Queries;

impl Items for Queries {
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let (mut examples, mut problems) = (Vec::new(), Problems::default());
        for (name, bytes) in files.iter() {
            trec::read_judgments(name, &plain::decode(name, bytes)?, &mut problems, |entry| {
                if entry.value > 0 {
                    examples.push(Example {
                        question: entry.query.to_owned(),
                        answer: entry.document.to_owned(),
                    });
                }
            });
        }
        problems.into_result(examples)
    }

    /// Each line of an input starts with a query's id.
    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let mut prediction = Files::default();
        for (name, bytes) in inputs.iter() {
            let text = plain::decode(name, bytes)?;
            let queries: IndexSet<_> =
                plain::lines(&text).filter_map(|(_, line)| line.split_whitespace().next()).collect();
            let run =
                queries.into_iter().map(|query| format!("{query} Q0 {} 1 1.0 baseline\n", answer(query)));
            prediction.insert(name, run.collect::<String>());
        }
        Ok(prediction)
    }
}
