//! Splits a token file into lines and words.
//!
//! Words are a few bytes long, so a loop over each would spend its time on mispredicted branches. The
//! separators of 64 bytes are found at once, and short words are compared and copied as one number.

use std::ops::Range;

/// Tokens may hold any white space outside ASCII, such as a no-break space.
const LAST_SEPARATOR: u8 = b' ';

/// How many bytes of a word fit one number.
const SHORT: usize = size_of::<u128>();

/// A word that is not empty, by its place in the file.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    source: &'a str,
    start: usize,
    end: usize,
}

#[inline]
fn window(bytes: &[u8], start: usize) -> Option<&[u8; SHORT]> {
    bytes.get(start..)?.first_chunk()
}

impl<'a> Word<'a> {
    /// Stands for a token that is white space. It is ASCII, since offsets in an ASCII file are counted in bytes.
    pub const SPACE: Self = Self { source: "_", start: 0, end: 1 };

    pub fn is_indented(self) -> bool {
        self.source[..self.start].ends_with([' ', '\t'])
    }

    fn unquoted(self) -> Option<Self> {
        let inner = self.as_str().strip_prefix('"')?.strip_suffix('"')?;
        (!inner.is_empty()).then(|| Self { start: self.start + 1, end: self.end - 1, ..self })
    }

    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        &self.source[self.start..self.end]
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    pub fn first_byte(self) -> u8 {
        self.source.as_bytes()[self.start]
    }

    #[inline(always)]
    fn pack(self, window: Option<&[u8; SHORT]>) -> Option<u128> {
        Some(u128::from_le_bytes(*window?) << (8 * SHORT.checked_sub(self.length())?))
    }

    /// A number that no other word has, and never 0. `None` for a long word, and near the end of the file.
    #[inline(always)]
    pub fn packed(self) -> Option<u128> {
        self.pack(window(self.source.as_bytes(), self.start))
    }

    #[inline(always)]
    pub fn is_prefix_of(self, bytes: &[u8]) -> bool {
        match (self.packed(), self.pack(window(bytes, 0))) {
            (Some(word), Some(other)) => word == other,
            _ => bytes.starts_with(self.as_str().as_bytes()),
        }
    }

    /// Returns where it was put.
    #[inline(always)]
    pub fn append_to(self, bytes: &mut Vec<u8>) -> Range<usize> {
        let place = bytes.len()..bytes.len() + self.length();
        match window(self.source.as_bytes(), self.start).filter(|_| self.length() <= SHORT) {
            Some(window) => bytes.extend_from_slice(window),
            None => bytes.extend_from_slice(self.as_str().as_bytes()),
        }
        bytes.truncate(place.end);
        place
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub first: Word<'a>,
    pub last: Word<'a>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn has_one_column(self) -> bool {
        self.first.start == self.last.start
    }

    /// The word at this position from 0.
    pub fn column(self, position: usize) -> Option<Word<'a>> {
        let (source, word) = (self.first.source, self.words().nth(position)?);
        let start = word.as_ptr().addr() - source.as_ptr().addr();
        Some(Word { source, start, end: start + word.len() })
    }

    /// Quotes around the token are markup only if the tag has them too.
    pub fn unquoted(self) -> Self {
        let first = self.first.unquoted().unwrap_or(self.first);
        self.last.unquoted().map_or(self, |last| Self { first, last })
    }

    /// Only for a row as [`Lines`] gives it.
    #[inline(always)]
    pub fn words(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.first.source[self.first.start..self.last.end].split_ascii_whitespace()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Blank,
    DocumentStart,
    Comment,
    Row(Row<'a>),
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn of(row: Row<'a>) -> Self {
        match row.first.first_byte() {
            b'-' if row.first.as_str().eq_ignore_ascii_case("-DOCSTART-") => Self::DocumentStart,
            b'-' if row.first.as_str() == "-X-" => Self::Blank,
            // CoNLL-U's `# key = value`, whose value may end in something like a tag.
            b'#' if row.first.length() == 1 && row.words().nth(2) == Some("=") => Self::Comment,
            _ => Self::Row(row),
        }
    }
}

/// Every line with its number from 1, and then a blank one. Lines end in LF, CRLF or CR.
pub(super) struct Lines<'a> {
    source: &'a str,
    number: usize,
    /// The position after the latest separator.
    position: usize,
    /// The end of the current block, and a bit for each of its separators that is still to come.
    block_end: usize,
    separators: u64,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, number: 0, position: 0, block_end: 0, separators: 0 }
    }

    /// Everything past the end of the file is a separator.
    #[inline(always)]
    fn next_separator(&mut self) -> usize {
        while self.separators == 0 {
            let rest = self.source.as_bytes().get(self.block_end..).unwrap_or_default();
            self.block_end += 64;
            self.separators = match rest.first_chunk() {
                Some(block) => separators(block),
                None => separators(&std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))),
            };
        }
        let position = self.block_end - 64 + self.separators.trailing_zeros() as usize;
        self.separators &= self.separators - 1;
        position
    }
}

#[inline]
fn separators(block: &[u8; 64]) -> u64 {
    // Moves the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte <= LAST_SEPARATOR);
    }
    let mut bits = 0;
    for (position, &eight) in flags.as_chunks().0.iter().enumerate() {
        bits |= u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56 << (8 * position);
    }
    bits
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, Line<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (source, bytes) = (self.source, self.source.as_bytes());
        if self.position > bytes.len() + 1 {
            return None;
        }
        self.number += 1;
        let nothing = Word { source, start: 0, end: 0 };
        let mut row = Row { first: nothing, last: nothing };
        loop {
            let end = self.next_separator();
            let start = std::mem::replace(&mut self.position, end + 1);
            if start < end {
                row.last = Word { source, start, end };
                if row.first.end == 0 {
                    row.first = row.last;
                }
            }
            match bytes.get(end) {
                None | Some(b'\n') => break,
                Some(b'\r') if bytes.get(end + 1) != Some(&b'\n') => break,
                _ => {}
            }
        }
        Some((self.number, if row.first.end == 0 { Line::Blank } else { Line::of(row) }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Line, Lines};
    use crate::formats::plain;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn blocks_give_the_rows_of_plain_splitting(source in "([ab\u{a0}é]{0,20}[ \t\r\n]{0,3}){0,20}") {
            let expected = plain::lines(&source).filter_map(|(number, line)| {
                let words = || line.split_ascii_whitespace();
                Some((number, words().next()?.into(), words().next_back()?))
            });
            let found = Lines::new(&source).filter_map(|(number, line)| {
                let Line::Row(row) = line else { return None };
                let mut copy = Vec::new();
                row.first.append_to(&mut copy);
                Some((number, copy, row.last.as_str()))
            });
            prop_assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<(_, Vec<u8>, _)>>());
        }
    }
}
