//! Aligns one document's objects, a class at a time, and tallies the result.

use foldhash::{HashMap, HashSet};

use super::compare::{Comparer, SlotScore, missed, spurious};
use super::document::{Document, Object};
use super::schema::Schema;
use super::{Alignment, Templates};
use crate::matching::assignment::{Edge, keep_heaviest};
use crate::tallies::Tallies;

/// For each object of the key, its partner in the response.
type Partners = Vec<Option<usize>>;

/// How often an alignment is redone in the light of the pointers that it settled.
const MOST_REVISIONS: usize = 3;

pub(super) struct Aligner<'a> {
    pub kind: &'a Templates,
    pub schema: &'a Schema,
    pub key: &'a Document,
    pub response: &'a Document,
}

/// One slot of a pair of objects, or of an object without a partner.
pub(super) struct Compared {
    pub slot: usize,
    pub score: SlotScore,
    /// The objects' places in their documents.
    pub key: Option<usize>,
    pub response: Option<usize>,
}

impl Aligner<'_> {
    /// Calls `record` with a slot's place in the schema and some of its tallies.
    pub fn score(&self, mut record: impl FnMut(usize, Tallies)) {
        self.compare(|_, compared| record(compared.slot, compared.score.tallies));
    }

    /// Calls `record` with each slot that is scored, and with what compared its fills.
    pub fn compare(&self, record: impl FnMut(&Comparer, Compared)) {
        let classes = self.classes_with_targets_first();
        let mut partners = self.align(&classes, None);
        if self.kind.alignment == Alignment::Optimal && self.key.has_pointers() {
            let mut best = self.merit(&partners);
            for _ in 0..MOST_REVISIONS {
                let revised = self.align(&classes, Some(&partners));
                let merit = self.merit(&revised);
                if merit <= best {
                    break;
                }
                (partners, best) = (revised, merit);
            }
        }
        self.tally(&partners, self.kind.connects_leftovers, record);
    }

    fn comparer<'a>(&'a self, corefer: &'a dyn Fn(usize, usize) -> bool, gives_credit: bool) -> Comparer<'a> {
        Comparer { kind: self.kind, schema: self.schema, corefer, gives_credit }
    }

    fn merit(&self, partners: &Partners) -> (i64, i64) {
        let mut total = Tallies::default();
        self.tally(partners, false, |_, compared| total += compared.score.tallies);
        (halves(total), -total.pos() as i64)
    }

    /// The key's classes, each after those that it points to, as far as cycles allow.
    fn classes_with_targets_first(&self) -> Vec<usize> {
        let objects = &self.key.objects;
        let (mut order, mut entered) = (Vec::new(), HashSet::default());
        let mut pending: Vec<(usize, bool)> =
            objects.iter().rev().map(|object| (object.class, false)).collect();
        while let Some((class, is_ready)) = pending.pop() {
            if is_ready {
                order.push(class);
            } else if entered.insert(class) {
                let targets = objects[self.key.of_class(class)].iter().flat_map(Object::targets);
                let mut targets: Vec<_> = targets.map(|target| (objects[target].class, false)).collect();
                targets.sort_unstable();
                pending.push((class, true));
                pending.extend(targets);
            }
        }
        order
    }

    fn align(&self, classes: &[usize], earlier: Option<&Partners>) -> Partners {
        let (key, response) = (&self.key.objects, &self.response.objects);
        let mut partners = earlier.cloned().unwrap_or_else(|| vec![None; key.len()]);
        let mut is_settled = vec![earlier.is_some(); key.len()];
        let support = earlier.map(|earlier| self.support(earlier)).unwrap_or_default();
        for &class in classes {
            // A pointer within a cycle has the benefit of the doubt until its target is aligned.
            let corefer = |gold: usize, predicted: usize| {
                if is_settled[gold] {
                    partners[gold] == Some(predicted)
                } else {
                    key[gold].class == response[predicted].class
                }
            };
            let comparer = self.comparer(&corefer, true);
            let mut edges = Vec::new();
            for (gold_rank, gold) in self.key.of_class(class).enumerate() {
                let cost_alone = cost_alone(&key[gold]);
                for (predicted_rank, predicted) in self.response.of_class(class).enumerate() {
                    let Some(tallies) = comparer.pair(&key[gold], &response[predicted]) else { continue };
                    let are_empty = tallies.pos() + tallies.act() == 0.0;
                    if halves(tallies) == 0 && !are_empty {
                        continue;
                    }
                    let weight = match self.kind.alignment {
                        Alignment::GreedyByF => percent(tallies.hits().f1()),
                        Alignment::GreedyByRecall => percent(tallies.hits().recall()),
                        Alignment::Optimal => optimal_weight(
                            halves(tallies),
                            (cost_alone - tallies.pos()) as i64,
                            support.get(&(gold, predicted)).copied().unwrap_or(0),
                            gold_rank == predicted_rank,
                        ),
                    };
                    edges.push(Edge { gold, predicted, weight });
                }
            }
            if self.kind.alignment == Alignment::Optimal {
                keep_heaviest(&mut edges)
            } else {
                keep_greedily(&mut edges)
            }
            partners[self.key.of_class(class)].fill(None);
            is_settled[self.key.of_class(class)].fill(true);
            edges.iter().for_each(|edge| partners[edge.gold] = Some(edge.predicted));
        }
        partners
    }

    /// For each pair of targets, how many pointers of aligned objects would be right if the two aligned.
    fn support(&self, partners: &Partners) -> HashMap<(usize, usize), i64> {
        let mut support = HashMap::default();
        for (key, partner) in self.key.objects.iter().zip(partners) {
            let answers = partner.iter().flat_map(|&partner| &self.response.objects[partner].slots);
            for (slot, answer) in answers.filter_map(|answer| Some((key.slot(answer.id)?, answer))) {
                for gold in slot.targets() {
                    answer
                        .targets()
                        .for_each(|predicted| *support.entry((gold, predicted)).or_default() += 1);
                }
            }
        }
        support
    }

    fn tally(&self, aligned: &Partners, connects: bool, mut record: impl FnMut(&Comparer, Compared)) {
        let corefer = |gold: usize, predicted: usize| aligned[gold] == Some(predicted);
        let is_dropped = self.dropped(aligned, &self.comparer(&corefer, true));
        let partners = if connects { &self.connect(aligned, &is_dropped) } else { aligned };
        for (gold, key) in self.key.objects.iter().enumerate().filter(|&(gold, _)| !is_dropped[gold]) {
            let comparer = self.comparer(&corefer, aligned[gold].is_some());
            let mut record = |slot, score| {
                record(&comparer, Compared { slot, score, key: Some(gold), response: partners[gold] })
            };
            let Some(response) = partners[gold].map(|partner| &self.response.objects[partner]) else {
                key.slots.iter().for_each(|slot| record(slot.id, missed(slot)));
                continue;
            };
            for (id, score) in comparer.slots(key, response) {
                record(id, score);
            }
            // Learned slots come from other documents too, which may be in the gold's private part.
            for &id in &self.schema.classes[key.class].slots {
                if response.slot(id).is_none()
                    && key.slot(id).map_or(self.schema.is_declared, |slot| missed(slot).tallies.mis == 0.0)
                {
                    record(
                        id,
                        SlotScore { tallies: Tallies { non: 1.0, ..Tallies::default() }, alternative: 0 },
                    );
                }
            }
        }
        let is_taken = self.taken(partners);
        let comparer = self.comparer(&corefer, false);
        for (place, response) in
            self.response.objects.iter().enumerate().filter(|&(place, _)| !is_taken[place])
        {
            for slot in &response.slots {
                record(
                    &comparer,
                    Compared { slot: slot.id, score: spurious(slot), key: None, response: Some(place) },
                );
            }
        }
    }

    fn taken(&self, partners: &Partners) -> Vec<bool> {
        let mut is_taken = vec![false; self.response.objects.len()];
        partners.iter().flatten().for_each(|&partner| is_taken[partner] = true);
        is_taken
    }

    /// The key's unaligned objects that cost nothing: optional ones, and those that are reached through an
    /// optional pointer or a losing alternative and by no required pointer.
    fn dropped(&self, partners: &Partners, comparer: &Comparer) -> Vec<bool> {
        let key = &self.key.objects;
        let mut is_dropped: Vec<bool> =
            key.iter().zip(partners).map(|(object, partner)| object.optional && partner.is_none()).collect();
        if !self.key.has_pointers() {
            return is_dropped;
        }
        let no_answer = Object::default();
        let mut required_targets = vec![Vec::new(); key.len()];
        let mut is_excused = vec![false; key.len()];
        for (source, object) in key.iter().enumerate() {
            let response = partners[source].map_or(&no_answer, |partner| &self.response.objects[partner]);
            let scored =
                comparer.slots(object, response).filter_map(|(id, score)| Some((object.slot(id)?, score)));
            for (slot, score) in scored {
                for (alternative, fills) in slot.alternatives.iter().enumerate() {
                    for fill in fills {
                        let counts = alternative == score.alternative && !slot.optional && !fill.optional;
                        let found = fill.targets().find(|&target| partners[target].is_some());
                        let needed = found.or(fill.targets().next()).filter(|_| counts);
                        fill.targets().for_each(|target| is_excused[target] |= needed != Some(target));
                        required_targets[source]
                            .extend(needed.filter(|&target| target != source && !is_dropped[source]));
                    }
                }
            }
        }
        let mut demands = vec![0; key.len()];
        required_targets.iter().flatten().for_each(|&target| demands[target] += 1);
        let mut candidates: Vec<usize> = (0..key.len()).filter(|&object| is_excused[object]).collect();
        while let Some(object) = candidates.pop() {
            if partners[object].is_none() && demands[object] == 0 && !is_dropped[object] {
                is_dropped[object] = true;
                required_targets[object].iter().for_each(|&target| demands[target] -= 1);
                candidates.extend(&required_targets[object]);
            }
        }
        is_dropped
    }

    /// Pairs what is left of each class, which turns missing and spurious fills into incorrect ones.
    fn connect(&self, aligned: &Partners, is_dropped: &[bool]) -> Partners {
        let comparer = self.comparer(&|_, _| false, false);
        let is_taken = self.taken(aligned);
        let mut edges = Vec::new();
        for (gold, key) in self.key.objects.iter().enumerate() {
            let is_left = aligned[gold].is_none() && !is_dropped[gold];
            for predicted in
                self.response.of_class(key.class).filter(|&predicted| is_left && !is_taken[predicted])
            {
                let tallies = comparer.pair(key, &self.response.objects[predicted]).unwrap_or_default();
                if tallies.inc > 0.0 {
                    let weight = optimal_weight(
                        tallies.inc as i64,
                        (cost_alone(key) - tallies.pos()) as i64,
                        0,
                        false,
                    );
                    edges.push(Edge { gold, predicted, weight });
                }
            }
        }
        keep_heaviest(&mut edges);
        let mut partners = aligned.clone();
        edges.iter().for_each(|edge| partners[edge.gold] = Some(edge.predicted));
        partners
    }
}

fn halves(tallies: Tallies) -> i64 {
    (2.0 * tallies.cor + tallies.par) as i64
}

/// What an object adds to POS if it finds no partner.
fn cost_alone(key: &Object) -> f64 {
    if key.optional { 0.0 } else { key.slots.iter().map(|slot| missed(slot).tallies.mis).sum() }
}

/// Four aims in falling order of importance. The limits on a document keep each one's sum within its bits.
fn optimal_weight(gain: i64, possible_saved: i64, support: i64, same_rank: bool) -> i64 {
    (gain << 44) + (possible_saved << 27) + (support.min(30) << 12) + 1 + i64::from(same_rank)
}

/// The old scorers rank pairs by whole percentages.
fn percent(fraction: f64) -> i64 {
    (100.0 * fraction).round() as i64
}

/// Heaviest first. Ties keep the key's order, then the response's.
fn keep_greedily(edges: &mut Vec<Edge>) {
    edges.sort_by_key(|edge| std::cmp::Reverse(edge.weight));
    let (mut gold, mut predicted) = (HashSet::default(), HashSet::default());
    edges.retain(|edge| {
        let is_free = !gold.contains(&edge.gold) && !predicted.contains(&edge.predicted);
        is_free && gold.insert(edge.gold) && predicted.insert(edge.predicted)
    });
}
