//! Senses as questions and answers. The question is the word, which a key file does not give.

use super::format::Format;
use crate::formats::senses::columns::SenseColumn;
use crate::worksheet::{Example, Items};
use crate::{Files, Problems};

impl Items for Format {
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
