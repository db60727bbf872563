//! Texts as sequences of numbered words.

use crate::matching::sequences::{Passage, Token};

/// Tokenized texts, stored end to end.
#[derive(Default)]
pub struct Corpus {
    tokens: Vec<Token>,
    sentence_ends: Vec<u32>,
    /// Where each text ends in `tokens` and in `sentence_ends`.
    ends: Vec<(usize, usize)>,
}

impl Corpus {
    /// With room for the words that so much text usually has.
    pub fn for_bytes(bytes: usize) -> Self {
        Self { tokens: Vec::with_capacity(bytes / 5), ..Self::default() }
    }

    #[inline]
    pub fn extend(&mut self, tokens: impl Iterator<Item = Token>) {
        self.tokens.extend(tokens);
    }

    /// Closes a sentence of the open text, unless it has no tokens.
    pub fn end_sentence(&mut self) {
        let (first_token, first_sentence) = self.start_of(self.ends.len());
        let end = (self.tokens.len() - first_token) as u32;
        if end > self.sentence_ends[first_sentence..].last().copied().unwrap_or(0) {
            self.sentence_ends.push(end);
        }
    }

    /// Closes the open text and returns its index.
    pub fn end_text(&mut self) -> usize {
        self.end_sentence();
        self.ends.push((self.tokens.len(), self.sentence_ends.len()));
        self.ends.len() - 1
    }

    pub fn text(&self, index: usize) -> Passage<'_> {
        let (start, end) = (self.start_of(index), self.ends[index]);
        Passage { tokens: &self.tokens[start.0..end.0], sentence_ends: &self.sentence_ends[start.1..end.1] }
    }

    fn start_of(&self, index: usize) -> (usize, usize) {
        index.checked_sub(1).map_or((0, 0), |before| self.ends[before])
    }
}
