//! Words as small numbers, and texts as sequences of them.

use std::ops::Range;

use foldhash::HashMap;

use crate::matching::sequences::{Passage, Token};

const PACKED_BYTES: usize = size_of::<u128>();

/// Numbers words in the order in which they are first seen.
#[derive(Clone, Default)]
pub struct Vocabulary {
    /// Nearly every word fits in two integers with its length, which spares a pointer and a
    /// comparison of bytes on each look-up.
    short: HashMap<(u64, u64), Token>,
    long: HashMap<Box<[u8]>, Token>,
}

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    /// The number of `text[word]`. The text around the word lets it be read in one load.
    #[inline]
    pub fn token(&mut self, text: &[u8], word: Range<usize>) -> Token {
        let length = word.len();
        if length >= PACKED_BYTES {
            return self.long_token(&text[word]);
        }
        let bytes = match text[word.start..].first_chunk() {
            Some(bytes) => *bytes,
            None => {
                let mut padded = [0; PACKED_BYTES];
                padded[..length].copy_from_slice(&text[word]);
                padded
            }
        };
        let packed = u128::from_le_bytes(bytes) & WORD_MASKS[length];
        let key = (packed as u64, (packed >> 64) as u64 | (length as u64) << 56);
        match self.short.get(&key) {
            Some(&token) => token,
            None => self.add_short(key),
        }
    }

    #[cold]
    fn add_short(&mut self, key: (u64, u64)) -> Token {
        let token = self.len() as Token;
        self.short.insert(key, token);
        token
    }

    fn long_token(&mut self, word: &[u8]) -> Token {
        if let Some(&token) = self.long.get(word) {
            return token;
        }
        let token = self.len() as Token;
        self.long.insert(word.into(), token);
        token
    }
}

const WORD_MASKS: [u128; PACKED_BYTES] = {
    let mut masks = [0; PACKED_BYTES];
    let mut length = 0;
    while length < PACKED_BYTES {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// Tokenized texts, stored end to end.
#[derive(Default)]
pub struct Corpus {
    tokens: Vec<Token>,
    sentence_ends: Vec<u32>,
    /// Where each text ends in `tokens` and in `sentence_ends`.
    ends: Vec<(usize, usize)>,
}

impl Corpus {
    #[inline]
    pub fn push(&mut self, token: Token) {
        self.tokens.push(token);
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
