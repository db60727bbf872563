//! Text that is addressed by character, and its tokens.

use std::ops::Range;
use std::sync::OnceLock;

use super::Extent;

/// How many characters lie between two remembered byte positions.
const STRIDE: usize = 32;

#[derive(Debug)]
pub(crate) struct Text {
    text: String,
    length: u32,
    /// The byte position of every [`STRIDE`]th character.
    milestones: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(text: String) -> Self {
        Self { length: text.chars().count() as u32, text, milestones: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// In characters.
    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn is_ascii(&self) -> bool {
        self.text.len() == self.length as usize
    }

    /// As much of the range as the text has.
    pub fn slice(&self, range: Range<u32>) -> &str {
        &self.text[self.byte_position(range.start)..self.byte_position(range.end)]
    }

    fn byte_position(&self, offset: u32) -> usize {
        if offset >= self.length {
            return self.text.len();
        }
        let offset = offset as usize;
        if self.is_ascii() {
            return offset;
        }
        let positions = || self.text.char_indices().step_by(STRIDE).map(|(position, _)| position).collect();
        let milestone = self.milestones.get_or_init(positions)[offset / STRIDE];
        milestone + self.text[milestone..].chars().take(offset % STRIDE).map(char::len_utf8).sum::<usize>()
    }
}

/// The characters that are not white space, each with its offset.
pub(crate) fn visible(text: &str) -> impl Iterator<Item = (u32, char)> {
    (0..).zip(text.chars()).filter(|(_, character)| !character.is_whitespace())
}

/// Where a text's tokens lie, in order.
#[derive(Debug, Default)]
pub(crate) struct Tokens(Vec<Range<u32>>);

impl Tokens {
    /// What white space separates. Chinese and Japanese have none, so each of their characters is a token.
    pub fn of(text: &str) -> Self {
        Self::split(text, char::is_whitespace, |character| {
            matches!(character, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
                | '\u{20000}'..='\u{3ffff}')
        })
    }

    /// The rows of a token file.
    pub fn of_rows(text: &str) -> Self {
        Self::split(text, |character| matches!(character, ' ' | '\n'), |_| false)
    }

    fn split(text: &str, separates: impl Fn(char) -> bool, stands_alone: impl Fn(char) -> bool) -> Self {
        let mut tokens: Vec<Range<u32>> = Vec::new();
        let mut open = false;
        for (offset, character) in (0..).zip(text.chars()) {
            let joins = !separates(character) && !stands_alone(character);
            match tokens.last_mut() {
                Some(token) if open && joins => token.end += 1,
                _ if separates(character) => {}
                _ => tokens.push(offset..offset + 1),
            }
            open = joins;
        }
        Self(tokens)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How many tokens have a character in the extent.
    pub fn touched_by(&self, extent: &Extent) -> u32 {
        self.touched(extent).map(|tokens| tokens.len() as u32).sum()
    }

    /// The places of those tokens, each once.
    pub fn touched(&self, extent: &Extent) -> impl Iterator<Item = Range<usize>> {
        let mut counted_to = 0;
        extent.pieces().map(move |piece| {
            let from = self.0.partition_point(|token| token.end <= piece.start).max(counted_to);
            counted_to = self.0.partition_point(|token| token.start < piece.end);
            from..counted_to
        })
    }

    /// How far a span that ends at `end` can be extended while touching at most `more` further tokens.
    pub fn farthest_end(&self, end: u32, more: u32) -> u32 {
        let next = self.0.partition_point(|token| token.start < end);
        self.0.get(next.saturating_add(more as usize)).map_or(u32::MAX, |token| token.start)
    }
}
