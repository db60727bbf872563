//! When two candidates are the same sentence.

use unicode_normalization::UnicodeNormalization;

use crate::formats::table::Cell;

const LONGEST: usize = 2_000;

/// A sentence that a system proposes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// As it was written, but with single spaces.
    pub text: String,
    /// The same for every spelling of the sentence.
    pub key: String,
}

impl Candidate {
    pub(super) fn read(cell: Cell<'_>) -> Result<Self, String> {
        let written = cell.text().map_err(|cause| format!("`text`: {cause}"))?;
        // A leading apostrophe only keeps a spreadsheet from running the text.
        let length = written.trim_start_matches('\'').chars().count();
        if length > LONGEST {
            return Err(format!("`text` has {length} characters; the limit is {LONGEST}"));
        }
        let words = written.split(|character: char| character.is_whitespace() || character.is_control());
        let text = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match key(&text) {
            key if key.is_empty() => Err("`text` is empty".to_owned()),
            key => Ok(Self { text, key }),
        }
    }
}

/// The words and signs in lower case, one space apart, without the quotes and full stop around them.
fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    let mut is_in_word = false;
    for character in text.nfkc().flat_map(char::to_lowercase) {
        let continues_word = is_in_word && character.is_alphanumeric();
        is_in_word = character.is_alphanumeric();
        if character.is_whitespace() {
            continue;
        }
        if !continues_word {
            key.push(' ');
        }
        key.push(match character {
            '"' | '\u{2018}'..='\u{201f}' | '«' | '»' => '\'',
            '\u{2010}'..='\u{2015}' => '-',
            'ς' => 'σ',
            other => other,
        });
    }
    key.trim_start_matches([' ', '\'']).trim_end_matches([' ', '\'', '.']).to_owned()
}
