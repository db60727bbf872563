//! Which characters a span covers.

use std::ops::Range;

/// One or more pieces of text. Pieces that touch are one, so equal sets of characters are equal extents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Extent {
    start: u32,
    end: u32,
    /// Where each gap starts and ends, in order. Empty, and so not allocated, for nearly every span.
    gaps: Box<[(u32, u32)]>,
}

impl Extent {
    /// `None` if the range is empty.
    pub fn new(range: Range<u32>) -> Option<Self> {
        (!range.is_empty()).then(|| Self { start: range.start, end: range.end, gaps: Box::default() })
    }

    /// `None` if there is no character in any piece.
    pub fn from_pieces(pieces: Vec<Range<u32>>) -> Option<Self> {
        let pieces = merged(pieces);
        let gaps = pieces.windows(2).map(|pair| (pair[0].end, pair[1].start)).collect();
        Some(Self { start: pieces.first()?.start, end: pieces.last()?.end, gaps })
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn end(&self) -> u32 {
        self.end
    }

    pub fn is_discontinuous(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Range<u32>> {
        (0..self.gaps.len() + 1).map(|index| self.piece(index))
    }

    fn piece(&self, index: usize) -> Range<u32> {
        let start = index.checked_sub(1).map_or(self.start, |before| self.gaps[before].1);
        start..self.gaps.get(index).map_or(self.end, |gap| gap.0)
    }

    /// The first piece that ends after `offset`, or else the last.
    fn piece_reaching(&self, offset: u32) -> Range<u32> {
        self.piece(self.gaps.partition_point(|gap| gap.0 <= offset))
    }

    pub fn meets(&self, range: &Range<u32>) -> bool {
        let piece = self.piece_reaching(range.start);
        piece.start < range.end && range.start < piece.end
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (fewer, more) = if self.gaps.len() <= other.gaps.len() { (self, other) } else { (other, self) };
        fewer.pieces().any(|piece| more.meets(&piece))
    }

    pub fn contains(&self, other: &Self) -> bool {
        if self.start > other.start || self.end < other.end {
            return false;
        }
        if self.gaps.len() <= other.gaps.len() {
            return !self.gaps.iter().any(|&(start, end)| other.meets(&(start..end)));
        }
        other.pieces().all(|inner| {
            let outer = self.piece_reaching(inner.start);
            outer.start <= inner.start && inner.end <= outer.end
        })
    }
}

/// The same characters as ranges that are in order, apart and not empty.
pub(crate) fn merged(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}
