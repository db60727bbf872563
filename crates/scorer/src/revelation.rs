//! Decides whether a column of some file holds the gold's answers.

/// How one column compares with the gold, on the items for which it has a value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Agreement {
    /// Items with the most common answer are counted apart, since a constant column gets them all right.
    common: Share,
    others: Share,
}

#[derive(Clone, Copy, Default)]
struct Share {
    equal: usize,
    compared: usize,
}

impl Agreement {
    pub fn add(&mut self, answer_is_common: bool, equal: bool) {
        let share = if answer_is_common { &mut self.common } else { &mut self.others };
        share.compared += 1;
        share.equal += usize::from(equal);
    }

    /// Nine in ten are enough, because an earlier edition of the gold gives it away too.
    pub fn reveals(self, gold_items: usize) -> bool {
        const BEYOND_CHANCE: usize = 20;
        let nearly_all = |share: Share| share.equal * 10 >= share.compared * 9;
        self.others.compared > 0
            && self.common.compared + self.others.compared >= gold_items.min(BEYOND_CHANCE)
            && nearly_all(self.common)
            && nearly_all(self.others)
    }
}

/// The most frequent value, and the least of them in a tie.
pub(crate) fn most_common<T: Ord + std::hash::Hash>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut counts = foldhash::HashMap::<T, usize>::default();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().map(|(value, count)| (std::cmp::Reverse(count), value)).min().map(|(_, value)| value)
}
