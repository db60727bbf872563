//! What a kind tells of one annotation set.

use std::hash::Hash;

use foldhash::HashMap;

use crate::formats::rows::same_text;
use crate::span::{Span, Tokens};
use crate::{Answer, MarkedItem};

pub(crate) struct Annotations {
    /// Units without text share theirs, so a million rows of a table have only a few.
    pub distinct: Vec<Annotation>,
    /// For each of the kind's units, the position of its annotation.
    pub units: Vec<usize>,
    /// The only label that F counts, if there is one.
    pub positive: Option<String>,
}

/// What one set says of one unit.
#[derive(Default)]
pub(crate) struct Annotation {
    pub text: Option<String>,
    /// For each item or token, its label if it has one.
    pub items: Vec<Option<Answer>>,
    /// For the kind that F counts spans of: each with its label, and the tokens that they are measured in.
    pub spans: Vec<(String, Span)>,
    pub tokens: Tokens,
}

impl Annotation {
    pub fn of_items(text: Option<String>, items: Vec<Option<Answer>>) -> Self {
        Self { text, items, ..Self::default() }
    }

    /// Offsets need the very same text. Rows may differ in letter case and spacing.
    pub(super) fn lines_up_with(&self, other: &Self) -> bool {
        let Some((one, another)) = self.text.as_deref().zip(other.text.as_deref()) else { return true };
        let has_offsets = !self.spans.is_empty() || !other.spans.is_empty();
        let is_same =
            if has_offsets { one.trim_end() == another.trim_end() } else { same_text(one, another) };
        is_same && self.items.len() == other.items.len()
    }

    /// Compares the labels item by item.
    pub fn compare_items(&self, other: &Self) -> Vec<MarkedItem> {
        let pairs = self.items.iter().cloned().zip(other.items.iter().cloned());
        pairs.filter_map(|(one, other)| MarkedItem::of_labels(one, other)).collect()
    }
}

impl Annotations {
    pub fn of_each(units: impl Iterator<Item = Annotation>) -> Self {
        let distinct: Vec<Annotation> = units.collect();
        Self { units: (0..distinct.len()).collect(), distinct, positive: None }
    }

    /// Annotates only the first of the units that have equal keys. `annotate` is given its position and its key.
    pub fn shared<K: Hash + Eq + Copy>(
        keys: impl Iterator<Item = K>,
        annotate: impl Fn(usize, K) -> Annotation,
    ) -> Self {
        let (mut distinct, mut positions) = (Vec::new(), HashMap::default());
        let position = |(unit, key): (usize, K)| {
            *positions.entry(key).or_insert_with(|| {
                distinct.push(annotate(unit, key));
                distinct.len() - 1
            })
        };
        let units = keys.enumerate().map(position).collect();
        Self { distinct, units, positive: None }
    }

    fn labels(&mut self) -> impl Iterator<Item = &mut String> {
        let labels = self.distinct.iter_mut().flat_map(|unit| {
            let of_items = unit.items.iter_mut().flatten().map(|answer| &mut answer.label);
            of_items.chain(unit.spans.iter_mut().map(|(label, _)| label))
        });
        labels.chain(&mut self.positive)
    }
}

/// Reads `Yes` as an earlier set's `yes`, unless some set tells two labels apart by their case.
pub(super) fn respell(sets: &mut [Annotations]) {
    let mut spellings: HashMap<String, String> = HashMap::default();
    for set in sets.iter_mut().rev() {
        let mut own: HashMap<String, String> = HashMap::default();
        if set
            .labels()
            .any(|label| *own.entry(label.to_lowercase()).or_insert_with(|| label.clone()) != *label)
        {
            return;
        }
        spellings.extend(own);
    }
    for label in sets.iter_mut().flat_map(Annotations::labels) {
        label.clone_from(&spellings[&label.to_lowercase()]);
    }
}
