//! One-to-one pairing of the gold and predicted spans of one label in one document.
//!
//! The pairing earns the most credit there is to earn. With full credit that is a maximum
//! matching, which gives up an exact pair only to gain a pair. With half credit an exact pair is
//! worth two others, so no exact pair is given up. Required gold goes before optional gold.
//! Both sides are sorted first, so the order of the input decides nothing.

mod index;
mod search;
#[cfg(test)]
mod tests;

use crate::span::{Extent, Tokens};
use search::Search;

/// When a predicted extent answers a gold one. Each criterion includes the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Criterion<'a> {
    Exact,
    Contains(Option<Slack<'a>>),
    Overlap,
}

/// How many more tokens than the gold span a containing prediction may touch.
#[derive(Clone, Copy)]
pub(crate) struct Slack<'a> {
    pub max_extra: u32,
    pub tokens: &'a Tokens,
}

impl Slack<'_> {
    fn most_tokens(self, gold: &Extent) -> u32 {
        self.tokens.touched_by(gold).saturating_add(self.max_extra)
    }
}

impl Criterion<'_> {
    fn holds(self, gold: &Extent, predicted: &Extent) -> bool {
        match self {
            _ if gold == predicted => true,
            Self::Exact => false,
            Self::Contains(slack) => {
                predicted.contains(gold)
                    && slack.is_none_or(|slack| slack.tokens.touched_by(predicted) <= slack.most_tokens(gold))
            }
            Self::Overlap => predicted.overlaps(gold),
        }
    }

    fn holds_for(self, gold: &Item, predicted: &Item) -> bool {
        gold.extents().any(|gold| predicted.extents().any(|other| self.holds(gold, other)))
    }
}

/// What a pair earns when it meets the criterion without being exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Credit {
    Full,
    Half,
}

/// One thing to find, or one answer. Any of its extents may stand for it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item<'a> {
    first: &'a Extent,
    others: Vec<&'a Extent>,
    end: u32,
    pub optional: bool,
}

impl<'a> Item<'a> {
    pub fn new(mut first: &'a Extent, others: impl IntoIterator<Item = &'a Extent>, optional: bool) -> Self {
        let mut others: Vec<_> = others.into_iter().collect();
        if !others.is_empty() {
            others.push(first);
            others.sort_unstable();
            others.dedup();
            first = others.remove(0);
        }
        let end = others.iter().map(|it| it.end()).fold(first.end(), u32::max);
        Self { first, others, end, optional }
    }

    /// The extent that stands for it: one that its partner has too, or else one that meets the partner.
    pub fn shown(&self, partner: Option<&Item>) -> &'a Extent {
        let fitting = |fits: fn(&Extent, &Extent) -> bool| {
            self.extents().find(|own| partner.is_some_and(|it| it.extents().any(|other| fits(own, other))))
        };
        fitting(Extent::eq).or_else(|| fitting(Extent::overlaps)).unwrap_or(self.first)
    }

    fn extent(&self, index: usize) -> Option<&'a Extent> {
        match index {
            0 => Some(self.first),
            _ => self.others.get(index - 1).copied(),
        }
    }

    fn extents(&self) -> impl Iterator<Item = &'a Extent> {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Correct,
    Partial,
    /// The two overlap but miss the criterion, and nothing better was left for either.
    Incorrect,
}

/// Both sides of one pairing problem, in an order that depends on their content alone.
pub(crate) struct Sides<'a> {
    gold: &'a [Item<'a>],
    predicted: &'a [Item<'a>],
}

impl<'a> Sides<'a> {
    pub fn new<'spans: 'a>(gold: &'a mut [Item<'spans>], predicted: &'a mut [Item<'spans>]) -> Self {
        gold.sort_unstable();
        predicted.sort_unstable();
        Self { gold, predicted }
    }

    /// Calls `paired` with the gold item, the predicted item and the verdict of each pair.
    pub fn pair(&self, criterion: Criterion, credit: Credit, mut paired: impl FnMut(&Item, &Item, Verdict)) {
        for cluster in self.clusters() {
            if cluster.has_a_lone_extent() {
                if let Some((gold, predicted, verdict)) = cluster.best_pair(criterion, credit) {
                    paired(gold, predicted, verdict);
                }
            } else {
                cluster.search(criterion, credit, &mut paired);
            }
        }
    }

    /// Splits the problem wherever no item reaches across. Nearly all real clusters are tiny.
    fn clusters(&self) -> impl Iterator<Item = Self> {
        let (mut gold, mut predicted) = (self.gold, self.predicted);
        std::iter::from_fn(move || {
            let mut reach = gold.first()?.first.start().min(predicted.first()?.first.start()) + 1;
            let (mut gold_count, mut predicted_count) = (0, 0);
            loop {
                let within = |item: &&Item| item.first.start() < reach;
                if let Some(item) = gold.get(gold_count).filter(within) {
                    gold_count += 1;
                    reach = reach.max(item.end);
                } else if let Some(item) = predicted.get(predicted_count).filter(within) {
                    predicted_count += 1;
                    reach = reach.max(item.end);
                } else {
                    return Some(Self {
                        gold: gold.split_off(..gold_count)?,
                        predicted: predicted.split_off(..predicted_count)?,
                    });
                }
            }
        })
    }

    /// Whether there can be one pair at most, and trying every pair takes linear time.
    fn has_a_lone_extent(&self) -> bool {
        let lone = |side: &[Item]| side.len() < 2 && side.iter().all(|item| item.others.is_empty());
        lone(self.gold) || lone(self.predicted)
    }

    fn best_pair(&self, criterion: Criterion, credit: Credit) -> Option<(&Item<'a>, &Item<'a>, Verdict)> {
        let judged = self.gold.iter().flat_map(|gold| {
            self.predicted.iter().filter_map(move |predicted| {
                if criterion.holds_for(gold, predicted) {
                    Some((gold, predicted, credited(gold, predicted, credit)))
                } else {
                    let near = !gold.optional && Criterion::Overlap.holds_for(gold, predicted);
                    near.then_some((gold, predicted, Verdict::Incorrect))
                }
            })
        });
        judged.min_by_key(|(gold, _, verdict)| (*verdict as u8, gold.optional))
    }

    fn search(&self, criterion: Criterion, credit: Credit, paired: &mut impl FnMut(&Item, &Item, Verdict)) {
        let mut search = Search::new(self.gold, self.predicted);
        search.grow_required(Criterion::Exact);
        if matches!(criterion, Criterion::Exact) || credit == Credit::Half {
            search.grow_optional(Criterion::Exact);
        }
        if !matches!(criterion, Criterion::Exact) {
            if credit == Credit::Half {
                search.protect_exact_pairs();
            }
            search.grow_required(criterion);
            search.grow_optional(criterion);
        }
        for (gold, predicted) in search.pairs() {
            paired(gold, predicted, credited(gold, predicted, credit));
        }
        search.set_pairs_aside();
        if !matches!(criterion, Criterion::Overlap) {
            search.grow_required(Criterion::Overlap);
            search.pairs().for_each(|(gold, predicted)| paired(gold, predicted, Verdict::Incorrect));
        }
    }
}

/// The verdict on a pair that meets the criterion.
fn credited(gold: &Item, predicted: &Item, credit: Credit) -> Verdict {
    let shared = |extent| extent == gold.first || gold.others.binary_search(&extent).is_ok();
    if credit == Credit::Full || predicted.extents().any(shared) {
        Verdict::Correct
    } else {
        Verdict::Partial
    }
}
