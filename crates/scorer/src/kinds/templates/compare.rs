//! Compares the fills of two objects.

use super::Templates;
use super::document::{Fill, Object, Slot, Value};
use super::schema::{self, Schema};
use super::text::Text;
use crate::matching::assignment::{Edge, keep_heaviest};
use crate::tallies::Tallies;

/// Its number is in halves of a fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Credit {
    None = 0,
    Half = 1,
    Full = 2,
}

impl Credit {
    fn full_if(agrees: bool) -> Self {
        if agrees { Self::Full } else { Self::None }
    }
}

pub(super) struct SlotScore {
    pub tallies: Tallies,
    /// The key's alternative that was scored.
    pub alternative: usize,
}

pub(super) struct Comparer<'a> {
    pub kind: &'a Templates,
    pub schema: &'a Schema,
    /// Whether a key's target and a response's target are the same thing.
    pub corefer: &'a dyn Fn(usize, usize) -> bool,
    /// Objects that are merely connected earn nothing, whatever their fills.
    pub gives_credit: bool,
}

impl Comparer<'_> {
    /// Each slot that either object fills, with its place in the schema.
    pub fn slots(&self, key: &Object, response: &Object) -> impl Iterator<Item = (usize, SlotScore)> {
        let answered = response.slots.iter().map(|answer| {
            let score = match key.slot(answer.id) {
                Some(slot) => self.slot(slot, answer.fills()),
                None => spurious(answer),
            };
            (answer.id, score)
        });
        let unanswered = key.slots.iter().filter(|slot| response.slot(slot.id).is_none());
        answered.chain(unanswered.map(|slot| (slot.id, missed(slot))))
    }

    /// The pair's tallies, unless its class forbids the pair.
    pub fn pair(&self, key: &Object, response: &Object) -> Option<Tallies> {
        let class = &self.schema.classes[key.class];
        if self.gives_credit && !class.align_on.iter().all(|group| self.are_alike(key, response, group)) {
            return None;
        }
        let (mut total, mut likeness) = (Tallies::default(), 0.0);
        for (id, score) in self.slots(key, response) {
            total += score.tallies;
            if class.threshold > 0.0 {
                likeness += self.schema.slots[id].declared.weight.unwrap_or(1.0) * score.tallies.hits().f1();
            }
        }
        // A sum such as 0.1 + 0.7 must reach 0.8.
        (!self.gives_credit || likeness + 1e-9 >= class.threshold).then_some(total)
    }

    /// Tags play no part, and one shared word is enough for strings.
    fn are_alike(&self, key: &Object, response: &Object, group: &[usize]) -> bool {
        let is_alike = |&id: &usize| {
            let (Some(key), Some(response)) = (key.slot(id), response.slot(id)) else { return false };
            let mut values = key.alternatives.iter().flatten().flat_map(|fill| &fill.values);
            values.any(|value| {
                response.fills().iter().any(|fill| match (value, &fill.values[0]) {
                    (Value::String(key), Value::String(answer)) if key.shares_a_word(answer) => true,
                    (value, answer) => self.value(&self.schema.slots[id], value, answer) > Credit::None,
                })
            })
        };
        group.iter().any(is_alike)
            || group.iter().all(|&id| key.slot(id).is_none() && response.slot(id).is_none())
    }

    /// The alternative with the best F. On a tie, a later one wins if it leaves fewer fills missing
    /// without making any spurious.
    fn slot(&self, key: &Slot, response: &[Fill]) -> SlotScore {
        let rules = &self.schema.slots[key.id];
        let mut best = SlotScore { tallies: self.fills(rules, key.fills(), response), alternative: 0 };
        for (alternative, fills) in key.alternatives.iter().enumerate().skip(1) {
            let tallies = self.fills(rules, fills, response);
            let (f1, best_f1) = (tallies.hits().f1(), best.tallies.hits().f1());
            let fits_better =
                (response.len()..key.alternatives[best.alternative].len()).contains(&fills.len());
            if f1 > best_f1 || f1 == best_f1 && fits_better {
                best = SlotScore { tallies, alternative };
            }
        }
        best
    }

    /// Pairs fills for the most credit, using required ones where there is a choice. Gives each pair's places in
    /// `key` and `response`, and its credit.
    pub fn pair_fills(
        &self,
        rules: &schema::Slot,
        key: &[Fill],
        response: &[Fill],
    ) -> Vec<(usize, usize, Credit)> {
        const CREDIT: i64 = 1 << 20;
        const REQUIRED: i64 = 1 << 10;
        let mut edges = Vec::new();
        for (gold, fill) in key.iter().enumerate().filter(|_| self.gives_credit) {
            for (predicted, answer) in response.iter().enumerate() {
                let credit = self.fill(rules, fill, answer);
                if credit > Credit::None {
                    let preference = i64::from(!fill.optional) * REQUIRED + i64::from(credit == Credit::Full);
                    edges.push(Edge { gold, predicted, weight: credit as i64 * CREDIT + preference });
                }
            }
        }
        keep_heaviest(&mut edges);
        let credit =
            |weight: i64| if weight / CREDIT == Credit::Full as i64 { Credit::Full } else { Credit::Half };
        edges.into_iter().map(|edge| (edge.gold, edge.predicted, credit(edge.weight))).collect()
    }

    /// The fills that earn nothing pair up as incorrect while both sides have some.
    fn fills(&self, rules: &schema::Slot, key: &[Fill], response: &[Fill]) -> Tallies {
        let pairs = self.pair_fills(rules, key, response);
        let correct = pairs.iter().filter(|&&(.., credit)| credit == Credit::Full).count();
        let unfound = required(key) - pairs.iter().filter(|&&(gold, ..)| !key[gold].optional).count();
        let unused = response.len() - pairs.len();
        let incorrect = unused.min(key.len() - pairs.len());
        Tallies {
            cor: correct as f64,
            par: (pairs.len() - correct) as f64,
            inc: incorrect as f64,
            mis: unfound.saturating_sub(unused) as f64,
            spu: (unused - incorrect) as f64,
            non: 0.0,
        }
    }

    fn fill(&self, rules: &schema::Slot, key: &Fill, response: &Fill) -> Credit {
        let values = key.values.iter().map(|value| self.value(rules, value, &response.values[0]));
        let credit = values.max().unwrap_or(Credit::None);
        if credit == Credit::None {
            return credit;
        }
        let tag = match response.tags.first() {
            Some(answer) => key.tags.iter().map(|tag| self.string(tag, answer)).max().unwrap_or(Credit::None),
            None => Credit::full_if(key.tags.is_empty()),
        };
        credit.min(tag.max(self.kind.wrong_tag_credit))
    }

    fn value(&self, rules: &schema::Slot, key: &Value, response: &Value) -> Credit {
        let Some(answer) = response.text() else {
            let targets = key.target().zip(response.target());
            return Credit::full_if(targets.is_some_and(|(key, response)| (self.corefer)(key, response)));
        };
        let is_near = match key {
            Value::Pointer(_) => false,
            Value::String(key) => return self.string(key, answer),
            Value::Symbol(key) | Value::Path(key) if key.plain == answer.plain => return Credit::Full,
            Value::Symbol(key) => {
                rules.ancestors.get(&key.plain).is_some_and(|above| above.contains(&answer.plain))
            }
            Value::Path(key) => key
                .plain
                .split_once(':')
                .is_some_and(|(widest, _)| answer.plain.split(':').next() == Some(widest)),
        };
        if is_near { Credit::Half } else { Credit::None }
    }

    fn string(&self, key: &Text, response: &Text) -> Credit {
        if key.plain == response.plain {
            Credit::Full
        } else if key.accepts_cleaned(response) {
            self.kind.cleaned_credit
        } else {
            Credit::None
        }
    }
}

fn required(fills: &[Fill]) -> usize {
    fills.iter().filter(|fill| !fill.optional).count()
}

/// A key's slot that has no answer costs its smallest alternative.
pub(super) fn missed(key: &Slot) -> SlotScore {
    let sizes = key.alternatives.iter().map(|fills| required(fills)).zip(0..);
    let (smallest, alternative) = sizes.min().unwrap_or_default();
    let missing = if key.optional { 0 } else { smallest };
    SlotScore { tallies: Tallies { mis: missing as f64, ..Tallies::default() }, alternative }
}

pub(super) fn spurious(response: &Slot) -> SlotScore {
    SlotScore {
        tallies: Tallies { spu: response.fills().len() as f64, ..Tallies::default() },
        alternative: 0,
    }
}
