//! Text as tokens.

use std::ops::Range;

/// Runs of letters and digits, and each other visible character, as ranges of bytes.
pub(crate) fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let mut in_word = false;
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        match tokens.last_mut() {
            Some(word) if in_word && character.is_alphanumeric() => word.end = end,
            _ if character.is_whitespace() => {}
            _ => tokens.push(start..end),
        }
        in_word = character.is_alphanumeric();
    }
    tokens
}

pub(crate) fn words(text: &str) -> Vec<&str> {
    tokens(text).into_iter().map(|token| &text[token]).collect()
}
