//! The sentences of a paper that define a term.

pub(crate) mod first_mention;
mod oracle;
pub(crate) mod tagger;

pub use oracle::{Oracle, OracleRun};
use tallyard_scorer::worksheet::{Worksheet, has_column, read_table};
use tallyard_scorer::{Files, Problem, Problems};

use crate::Job;

const INSIDE: &str = "I";
const OUTSIDE: &str = "O";

struct Query {
    term: String,
    sentences: Vec<String>,
}

impl Query {
    /// A paper has a sentence on each line.
    fn new(term: String, paper: &str) -> Self {
        Self {
            term,
            sentences: paper.lines().filter(|it| !it.trim().is_empty()).map(str::to_owned).collect(),
        }
    }

    /// The queries of a table of sentences, whose columns start with `query`, `term` and `sentence`, and the
    /// rows of each.
    fn of_rows<const WIDTH: usize>(rows: &[[String; WIDTH]]) -> Vec<(Self, &[[String; WIDTH]])> {
        let query = |rows: &[[String; WIDTH]]| Self {
            term: rows[0][1].clone(),
            sentences: rows.iter().map(|row| row[2].clone()).collect(),
        };
        rows.chunk_by(|one, next| one[0] == next[0]).map(|rows| (query(rows), rows)).collect()
    }

    fn text(&self, chosen: &[usize]) -> String {
        chosen.iter().map(|&position| self.sentences[position].as_str()).collect::<Vec<_>>().join("\n")
    }

    fn labels(&self, chosen: &[usize]) -> impl Iterator<Item = &'static str> {
        (0..self.sentences.len()).map(|position| if chosen.contains(&position) { INSIDE } else { OUTSIDE })
    }
}

/// A table of papers gets the chosen sentences' text, and a table of sentences gets `I` or `O`.
fn answer(job: &Job, choose: impl Fn(&Query) -> Vec<usize>) -> Result<Files, Problems> {
    const STAGE: &str = "Choosing sentences";
    let scorer = job.scorer()?;
    let Worksheet::Items(items) = scorer.worksheet()? else {
        return Err(Problem::new("this system answers tables, and the scorer's task has none").into());
    };
    let mut answers = Vec::new();
    let input = job.own_input()?;
    for (name, bytes) in input.iter() {
        if has_column(name, bytes, "sentence") {
            let rows = read_table(name, bytes, ["query", "term", "sentence"])?;
            for (query, _) in job.each(STAGE, Query::of_rows(&rows)) {
                answers.extend(query.labels(&choose(&query)).map(str::to_owned));
            }
        } else {
            for [term, paper] in job.each(STAGE, read_table(name, bytes, ["term", "paper"])?) {
                let query = Query::new(term, &paper);
                answers.push(query.text(&choose(&query)));
            }
        }
    }
    let mut answers = answers.into_iter();
    items.answer(&input, &mut |_| answers.next().unwrap_or_default())
}
