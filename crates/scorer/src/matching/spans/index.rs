//! Finds a prediction that answers a gold extent, and removes it, in logarithmic time.
//!
//! The pairs that could be made are never listed: 100,000 spans that all overlap have ten billion.

use std::ops::Range;

use super::Criterion;
use crate::span::Extent;

/// The least start and the fewest tokens among some extents, or the most that a query allows.
#[derive(Clone, Copy)]
struct Bounds {
    start: u32,
    tokens: u32,
}

impl Bounds {
    const EMPTY: Self = Self { start: u32::MAX, tokens: u32::MAX };

    fn least(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), tokens: self.tokens.min(other.tokens) }
    }
}

/// Predicted extents in order of their ends, under a binary tree of [`Bounds`].
pub(super) struct Index<'a> {
    /// Each extent with the item that it belongs to.
    entries: Vec<(&'a Extent, usize)>,
    /// Node 1 is the root, and the second half holds the leaves.
    tree: Vec<Bounds>,
}

fn order(extent: &Extent) -> (bool, u32, &Extent) {
    (extent.is_discontinuous(), extent.end(), extent)
}

impl<'a> Index<'a> {
    pub fn new(mut entries: Vec<(&'a Extent, usize)>, criterion: Criterion) -> Self {
        if entries.is_empty() {
            return Self { entries, tree: Vec::new() };
        }
        entries.sort_unstable_by_key(|&(extent, item)| (order(extent), item));
        let leaves = entries.len().next_power_of_two();
        let mut tree = vec![Bounds::EMPTY; 2 * leaves];
        for (leaf, (extent, _)) in tree[leaves..].iter_mut().zip(&entries) {
            let tokens = match criterion {
                Criterion::Contains(Some(slack)) => slack.tokens.touched_by(extent),
                _ => 0,
            };
            *leaf = Bounds { start: extent.start(), tokens };
        }
        for node in (1..leaves).rev() {
            tree[node] = tree[2 * node].least(tree[2 * node + 1]);
        }
        Self { entries, tree }
    }

    /// Removes an extent that answers `gold`, and returns its item. It takes the one that ends
    /// first, which is of the least use to the gold further on.
    pub fn take(&mut self, gold: &Extent, criterion: Criterion) -> Option<usize> {
        if self.tree.get(1)?.start >= gold.end() {
            return None;
        }
        let anywhere = |start| Bounds { start, tokens: u32::MAX };
        let position = match criterion {
            Criterion::Exact => {
                let from = self.entries.partition_point(|(it, _)| order(it) < order(gold));
                let to = self.entries.partition_point(|(it, _)| order(it) <= order(gold));
                self.find(from..to, anywhere(gold.start()), &|_| true)
            }
            Criterion::Contains(slack) => {
                let bounds = Bounds {
                    start: gold.start(),
                    tokens: slack.map_or(u32::MAX, |slack| slack.most_tokens(gold)),
                };
                let last_end =
                    slack.map_or(u32::MAX, |slack| slack.tokens.farthest_end(gold.end(), slack.max_extra));
                self.find_by_end(gold.end(), last_end, bounds, &|it| it.contains(gold))
            }
            Criterion::Overlap => gold.pieces().find_map(|piece| {
                let bounds = anywhere(piece.end - 1);
                self.find_by_end(piece.start + 1, u32::MAX, bounds, &|it| it.meets(&piece))
            }),
        }?;
        self.remove(position);
        Some(self.entries[position].1)
    }

    /// `last_end` binds continuous extents only: one more piece may lie any distance away.
    fn find_by_end(
        &self,
        first_end: u32,
        last_end: u32,
        bounds: Bounds,
        accept: &impl Fn(&Extent) -> bool,
    ) -> Option<usize> {
        [(false, last_end), (true, u32::MAX)].into_iter().find_map(|(gaps, last_end)| {
            let key = |extent: &Extent| (extent.is_discontinuous(), extent.end());
            let from = self.entries.partition_point(|(it, _)| key(it) < (gaps, first_end));
            let to = self.entries.partition_point(|(it, _)| key(it) <= (gaps, last_end));
            self.find(from..to, bounds, accept)
        })
    }

    /// The first position in `range` whose extent is within `bounds` and is accepted. Only a
    /// discontinuous extent can pass the one and fail the other, and validation limits those.
    fn find(&self, range: Range<usize>, bounds: Bounds, accept: &impl Fn(&Extent) -> bool) -> Option<usize> {
        let leaves = self.tree.len() / 2;
        let (mut position, mut height) = (range.start, range.start.trailing_zeros().min(leaves.ilog2()));
        while position < range.end {
            let least = self.tree[(leaves + position) >> height];
            let promising = least.start <= bounds.start && least.tokens <= bounds.tokens;
            if promising && height > 0 {
                height -= 1;
            } else if promising && accept(self.entries[position].0) {
                return Some(position);
            } else {
                position += 1 << height;
                height = position.trailing_zeros();
            }
        }
        None
    }

    fn remove(&mut self, position: usize) {
        let mut node = self.tree.len() / 2 + position;
        self.tree[node] = Bounds::EMPTY;
        while node > 1 {
            node /= 2;
            self.tree[node] = self.tree[2 * node].least(self.tree[2 * node + 1]);
        }
    }
}
