//! From a stream of tags to spans.

use std::ops::Range;

use super::Conll;
use crate::formats::spans::chunks::{Chunker, Tag};
use crate::formats::spans::lines::Word;
use crate::formats::spans::odometer::Odometer;
use crate::formats::spans::{Place, Reading};
use crate::span::{Extent, Span};

/// Makes the spans of one document after another from their tags.
pub(super) struct Marker<'a> {
    format: &'a Conll,
    pub chunker: Chunker,
    pub odometer: Odometer,
    spans: Vec<Span>,
    /// Tags that were read before, by a hash of their packed words.
    recent: [(u128, Tag); 256],
}

impl<'a> Marker<'a> {
    pub fn new(format: &'a Conll, is_ascii: bool) -> Self {
        Self {
            format,
            chunker: Chunker::new(format.strict.then_some(format.scheme)),
            odometer: Odometer::new(is_ascii),
            spans: Vec::new(),
            recent: [(0, Tag::OUTSIDE); 256],
        }
    }

    #[inline(always)]
    pub fn tag(&mut self, word: Word, place: Place, reading: &mut Reading) -> Tag {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let Some(packed) = word.packed() else {
            return self.format.tag(word.as_str(), place, reading).unwrap_or(Tag::OUTSIDE);
        };
        let folded = (packed ^ packed >> 64) as u64;
        let recent = &mut self.recent[((folded ^ folded >> 29).wrapping_mul(GOLDEN_RATIO) >> 56) as usize];
        if recent.0 != packed {
            let Some(tag) = self.format.tag(word.as_str(), place, reading) else { return Tag::OUTSIDE };
            *recent = (packed, tag);
        }
        recent.1
    }

    #[inline(always)]
    pub fn push(&mut self, tag: Tag, token: Range<usize>, text: &[u8], reading: &Reading) {
        if let Some((label, chunk)) = self.chunker.push(tag, token)
            && reading.labels.is_scored(label)
        {
            let start = self.odometer.offset(text, chunk.start);
            if let Some(extent) = Extent::new(start..self.odometer.offset(text, chunk.end)) {
                self.spans.push(Span::new(label, extent));
            }
        }
    }

    pub fn end_sentence(&mut self, text: &[u8], reading: &Reading) {
        self.push(Tag::OUTSIDE, 0..0, text, reading);
    }

    pub fn end_document(&mut self) -> Vec<Span> {
        self.odometer.reset();
        std::mem::take(&mut self.spans)
    }
}
