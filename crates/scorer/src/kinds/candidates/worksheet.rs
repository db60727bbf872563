//! Candidates as questions and answers. The question is a sentence, and the answer `yes` or `no`.

use super::judgements::label;
use super::{Candidate, Judgements, SOURCE, TEXT};
use crate::formats::table::{read_rows, write_pairs};
use crate::worksheet::{Example, Items, Subject};
use crate::{Files, Problem, Problems};

/// The sentences of tables with a `text` column. A row that could not be proposed is left out.
pub fn read_sentences(inputs: &Files) -> Result<Vec<String>, Problems> {
    let (mut sentences, mut problems) = (Vec::new(), Problems::default());
    for (name, bytes) in inputs.iter() {
        read_rows(name, bytes, &[TEXT], &mut problems, |row| {
            sentences.extend(Candidate::read(row.get(0)).ok().map(|candidate| candidate.text));
            Ok(())
        });
    }
    if sentences.is_empty() && problems.is_empty() {
        problems.push(Problem::new("the inputs have no sentences"));
    }
    problems.into_result(sentences)
}

/// A prediction of sentences, each with the source that found it. It has the name of the first input.
pub fn write_proposal(inputs: &Files, rows: &[[&str; 2]]) -> Files {
    let mut prediction = Files::default();
    write_pairs(&mut prediction, inputs.names().next().unwrap_or_default(), [TEXT, SOURCE], rows);
    prediction
}

pub(super) struct Sentences {
    pub most: usize,
}

impl Items for Sentences {
    fn subject(&self) -> Subject {
        Subject::Candidate
    }

    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let mut examples = Vec::new();
        for name in files.names() {
            let judged = Judgements::read(&files.filter(|other| other == name), "")?.by_key.into_values();
            examples
                .extend(judged.map(|it| Example { question: it.text, answer: label(it.is_accepted).into() }));
        }
        Ok(examples)
    }

    /// A prediction cannot be empty, so it has the first sentence if every answer is `no`.
    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let sentences = read_sentences(inputs)?;
        let accepted = sentences.iter().filter(|sentence| answer(sentence) == label(true)).take(self.most);
        let mut rows: Vec<_> = accepted.map(|sentence| [sentence.as_str(), "baseline"]).collect();
        if rows.is_empty() {
            rows.push([&sentences[0], "baseline"]);
        }
        Ok(write_proposal(inputs, &rows))
    }
}
