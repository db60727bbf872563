//! Senses as questions and answers. The question is the word, which a key file does not give.

use super::format::Format;
use crate::formats::senses::columns::{self, ColumnNames, SenseColumn};
use crate::worksheet::{Example, Items, no_lemmas};
use crate::{Files, Problem, Problems};

const LEMMA: &str = "LEMMA";

impl Items for Format {
    fn lemmas(&self, file: &str, bytes: &[u8]) -> Result<Vec<String>, Problems> {
        let Self::Columns(names) = self else { return Err(no_lemmas()) };
        let names = ColumnNames { word: LEMMA.to_owned(), ..names.clone() };
        let tokens = columns::read(file, bytes, &names, SenseColumn::Optional)?;
        if tokens.iter().all(|token| token.word.is_empty()) {
            return Err(
                Problem::in_file(file, format!("this system needs lemmas, in a column `{LEMMA}`")).into()
            );
        }
        Ok(tokens.iter().map(|token| token.word.to_owned()).collect())
    }

    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let mut examples = Vec::new();
        for (name, bytes) in files.iter() {
            for occurrence in self.read(name, bytes, SenseColumn::Required)?.iter() {
                let example = |answer| Example { question: occurrence.word.to_owned(), answer };
                examples.extend(occurrence.senses().map(str::to_owned).map(example));
            }
        }
        Ok(examples)
    }

    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let mut prediction = Files::default();
        for (name, bytes) in inputs.iter() {
            prediction.insert(name, self.write(&self.read(name, bytes, SenseColumn::Optional)?, answer));
        }
        Ok(prediction)
    }
}
