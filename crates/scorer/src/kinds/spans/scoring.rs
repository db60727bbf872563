//! Turns both sides' spans into each unit's statistics.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::measures::{INTERSECTION, IOU, UNION, UNITS};
use super::{CRITERIA, Corpus, Gold, Prediction, Spans};
use crate::Statistics;
use crate::fractions::ratio;
use crate::matching::spans::{Criterion, Item, Sides, Verdict};
use crate::span::{Extent, LabelId, Labels, Span, Text, merged};
use crate::statistics::{ColumnId, StatisticsBuilder};
use crate::tallies::{SlotColumns, Tallies, TallyColumns};

pub(super) fn score(scorer: &Spans, gold: &Gold, prediction: &Prediction) -> Statistics {
    let mut scoring = Scoring::new(scorer, &gold.corpus, &prediction.labels);
    for (index, (document, answers)) in gold.corpus.documents.iter().zip(&prediction.answers).enumerate() {
        let criteria = scorer.criteria(gold.tokens.get(index));
        let text = document.text.as_ref();
        if scorer.scores_sentences(document) {
            for ((_, gold), (_, predicted)) in
                document.by_sentence(&document.spans).zip(document.by_sentence(answers))
            {
                let agreed = scoring.load_differences(gold, predicted);
                scoring.unit(agreed, text, &criteria);
            }
        } else {
            scoring.gold.load(&document.spans);
            scoring.predicted.load(answers);
            scoring.unit(Agreed::default(), text, &criteria);
        }
    }
    scoring.statistics.finish()
}

/// Both sides' labels, in alphabetical order.
pub(super) struct Slots {
    pub names: Vec<String>,
    /// Places in `names`, by [`LabelId`].
    pub gold: Vec<u32>,
    pub predicted: Vec<u32>,
}

impl Slots {
    pub fn new(corpus: &Corpus, predicted: &Labels) -> Self {
        let gold = &corpus.labels;
        // A predicted label that the gold has only in another letter case is that label.
        let mut spellings: HashMap<String, Vec<&str>> = HashMap::default();
        gold.scored().for_each(|(_, name)| spellings.entry(name.to_lowercase()).or_default().push(name));
        if !gold.is_closed() && spellings.values().any(|names| names.len() > 1) {
            // A spelling that only ever continues a chunk is no label of its own.
            let spans = corpus.documents.iter().flat_map(|document| &document.spans);
            let used: HashSet<&str> = spans.map(|span| gold.names()[span.label as usize].as_str()).collect();
            spellings.values_mut().for_each(|names| names.retain(|name| used.contains(name)));
        }
        // So is one that only the prediction has, or a macro average would tell which labels the gold has.
        for (_, name) in predicted.scored() {
            spellings.entry(name.to_lowercase()).or_insert_with(|| vec![name]);
        }
        let respell = |name: &str| match spellings.get(&name.to_lowercase()).map(Vec::as_slice) {
            Some([only]) => (*only).to_owned(),
            _ => name.to_owned(),
        };
        let names = gold.scored().chain(predicted.scored()).map(|(_, name): (LabelId, _)| (respell(name), 0));
        let mut names: BTreeMap<String, u32> = names.collect();
        names.values_mut().zip(0..).for_each(|(slot, position)| *slot = position);
        let slot = |name: &str| names.get(&respell(name)).copied();
        let [gold, predicted] =
            [gold, predicted].map(|side| side.names().iter().map(|name| slot(name).unwrap_or(0)).collect());
        Self { names: names.into_keys().collect(), gold, predicted }
    }
}

/// A span with its label's place in [`Slots`].
type Slotted<'a> = (u32, &'a Span);

/// One side of the current unit. Its lists are reused, so a plain unit allocates nothing.
#[derive(Default)]
struct Side<'a> {
    /// By [`LabelId`].
    slots: Vec<u32>,
    spans: Vec<Slotted<'a>>,
    items: Vec<Item<'a>>,
}

impl<'a> Side<'a> {
    fn slot(&self, span: &Span) -> u32 {
        self.slots[span.label as usize]
    }

    fn load(&mut self, spans: &'a [Span]) {
        self.spans.extend(spans.iter().map(|span| (self.slots[span.label as usize], span)));
    }

    fn sort(&mut self) {
        self.spans.sort_unstable_by_key(|&(slot, span)| (slot, &span.extent));
    }
}

/// The exact pairs of a unit that were settled beforehand.
#[derive(Default)]
struct Agreed {
    pairs: u32,
    characters: u64,
}

struct Scoring<'a> {
    scorer: &'a Spans,
    statistics: StatisticsBuilder,
    slots: Vec<SlotColumns>,
    criteria: [TallyColumns; 3],
    character_columns: [ColumnId; 4],
    gold: Side<'a>,
    predicted: Side<'a>,
    characters: Characters,
}

impl<'a> Scoring<'a> {
    fn new(scorer: &'a Spans, gold: &Corpus, predicted: &Labels) -> Self {
        let Slots { names, gold, predicted } = Slots::new(gold, predicted);
        let mut statistics = StatisticsBuilder::default();
        Self {
            scorer,
            criteria: CRITERIA.map(|criterion| TallyColumns::new(&mut statistics, "", criterion)),
            character_columns: [UNITS, IOU, INTERSECTION, UNION].map(|tally| statistics.column("", tally)),
            slots: names.iter().map(|name| SlotColumns::new(&mut statistics, name)).collect(),
            statistics,
            gold: Side { slots: gold, ..Side::default() },
            predicted: Side { slots: predicted, ..Side::default() },
            characters: Characters::default(),
        }
    }

    /// A sentence's chunks are in order and apart, so an exact pair has no rival and needs no search.
    fn load_differences(&mut self, mut gold: &'a [Span], mut predicted: &'a [Span]) -> Agreed {
        let mut agreed = Agreed::default();
        while let ([one, more_gold @ ..], [other, more_predicted @ ..]) = (gold, predicted) {
            let slots = (self.gold.slot(one), self.predicted.slot(other));
            let ends = (one.extent.end(), other.extent.end());
            if slots.0 == slots.1 && ends.0 == ends.1 && one.extent.start() == other.extent.start() {
                self.slots[slots.0 as usize]
                    .add(&mut self.statistics, Tallies { cor: 1.0, ..Tallies::default() });
                agreed.pairs += 1;
                agreed.characters += u64::from(ends.0 - one.extent.start());
                (gold, predicted) = (more_gold, more_predicted);
            } else if ends.0 <= ends.1 {
                self.gold.spans.push((slots.0, one));
                gold = more_gold;
            } else {
                self.predicted.spans.push((slots.1, other));
                predicted = more_predicted;
            }
        }
        self.gold.load(gold);
        self.predicted.load(predicted);
        agreed
    }

    /// Scores the spans that were loaded, and ends the unit.
    fn unit(&mut self, agreed: Agreed, text: Option<&Text>, criteria: &[Criterion; 3]) {
        self.gold.sort();
        self.predicted.sort();
        let (mut gold, mut predicted) = (&self.gold.spans[..], &self.predicted.spans[..]);
        let mut totals = [Tallies { cor: f64::from(agreed.pairs), ..Tallies::default() }; 3];
        let (mut intersection, mut union) = (agreed.characters, agreed.characters);
        while let Some(slot) = gold.first().into_iter().chain(predicted.first()).map(|&(slot, _)| slot).min()
        {
            let (gold, predicted) = (take_slot(&mut gold, slot), take_slot(&mut predicted, slot));
            self.gold.items.clear();
            self.predicted.items.clear();
            self.scorer.count.gold(gold, text, &mut self.gold.items);
            self.scorer.count.predicted(predicted, text, &mut self.predicted.items);
            let tallies = tally(self.scorer, &mut self.gold.items, &mut self.predicted.items, criteria);
            self.slots[slot as usize].add(&mut self.statistics, tallies[self.scorer.criterion]);
            totals.iter_mut().zip(tallies).for_each(|(total, tallies)| *total += tallies);
            let (shared, either) = self.characters.compare(gold, predicted);
            intersection += shared;
            union += either;
        }
        for (columns, total) in self.criteria.iter().zip(totals) {
            columns.add(&mut self.statistics, total);
        }
        let (intersection, union) = (intersection as f64, union as f64);
        let values = [1.0, ratio(intersection, union).unwrap_or(1.0), intersection, union];
        for (column, value) in self.character_columns.into_iter().zip(values) {
            self.statistics.add(column, value);
        }
        self.statistics.end_unit();
        self.gold.spans.clear();
        self.predicted.spans.clear();
    }
}

fn take_slot<'a, 'b>(spans: &mut &'a [Slotted<'b>], slot: u32) -> &'a [Slotted<'b>] {
    let (taken, rest) = spans.split_at(spans.iter().take_while(|&&(other, _)| other == slot).count());
    *spans = rest;
    taken
}

/// One label's tallies under each criterion.
fn tally<'a>(
    scorer: &Spans,
    gold: &mut [Item<'a>],
    predicted: &mut [Item<'a>],
    criteria: &[Criterion; 3],
) -> [Tallies; 3] {
    if gold == predicted {
        return [Tallies { cor: gold.len() as f64, ..Tallies::default() }; 3];
    }
    let optional = gold.iter().filter(|item| item.optional).count();
    let (mis, spu, non) = ((gold.len() - optional) as f64, predicted.len() as f64, optional as f64);
    let unpaired = Tallies { mis, spu, non, ..Tallies::default() };
    if gold.is_empty() || predicted.is_empty() {
        return [unpaired; 3];
    }
    let sides = Sides::new(gold, predicted);
    criteria.map(|criterion| {
        let mut tallies = unpaired;
        sides.pair(criterion, scorer.credit, |gold, _, verdict| {
            *if gold.optional { &mut tallies.non } else { &mut tallies.mis } -= 1.0;
            tallies.spu -= 1.0;
            match verdict {
                Verdict::Correct => tallies.cor += 1.0,
                Verdict::Partial => tallies.par += 1.0,
                Verdict::Incorrect => tallies.inc += 1.0,
            }
        });
        tallies
    })
}

/// Counts the characters of one label's spans.
#[derive(Default)]
struct Characters {
    ranges: Vec<Range<u32>>,
}

impl Characters {
    /// The sizes of the intersection and of the union. A gold span stands as whichever of its alternatives was
    /// predicted, and an optional one counts only where the prediction covers it.
    fn compare(&mut self, gold: &[Slotted], predicted: &[Slotted]) -> (u64, u64) {
        let is_predicted =
            |extent: &&Extent| predicted.binary_search_by_key(extent, |(_, span)| &span.extent).is_ok();
        let chosen = || {
            gold.iter().map(|(_, span)| match span.alternatives.is_empty() {
                true => (&span.extent, span.optional),
                false => (span.extents().find(is_predicted).unwrap_or(&span.extent), span.optional),
            })
        };
        let all = || chosen().map(|(extent, _)| extent);
        let answers = || predicted.iter().map(|(_, span)| &span.extent);
        if all().eq(answers()) {
            let size = self.size(answers());
            return (size, size);
        }
        let either = self.size(all().chain(answers()));
        let apart = gold.is_empty() || predicted.is_empty();
        let intersection = if apart { 0 } else { self.size(all()) + self.size(answers()) - either };
        if chosen().all(|(_, optional)| !optional) {
            return (intersection, either);
        }
        let required = chosen().filter(|(_, optional)| !optional).map(|(extent, _)| extent);
        (intersection, self.size(required.chain(answers())))
    }

    fn size<'a>(&mut self, extents: impl Iterator<Item = &'a Extent>) -> u64 {
        self.ranges.clear();
        extents.for_each(|extent| self.ranges.extend(extent.pieces()));
        self.ranges = merged(std::mem::take(&mut self.ranges));
        self.ranges.iter().map(|range| range.len() as u64).sum()
    }
}
