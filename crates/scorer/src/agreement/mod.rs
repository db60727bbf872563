//! How far annotation sets agree, where they overlap. `docs/agreement.md` has the rules.

mod annotation;
mod coefficients;
mod overlap;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use annotation::{Annotation, Annotations};
use coefficients::{Alpha, Category, Kappa};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use overlap::{Overlap, Vote};
use serde::Serialize;

use crate::fractions::{Hits, ratio};
use crate::problem::quoted;
use crate::{Answer, Files, Gold, Mark, MarkedItem, Problem, Problems, Scorer};

/// Every two sets are compared, so the work grows with the square of their number.
const MOST_SETS: usize = 100;

/// A value is `None` where it is undefined, as kappa and alpha are when only one category is ever used.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    pub sets: Vec<String>,
    /// How many units two or more sets have.
    pub units: usize,
    /// How many items or tokens `alpha` is over.
    pub items: u64,
    /// Krippendorff's alpha over all the sets.
    pub alpha: Option<f64>,
    /// The means over the pairs for which they are defined.
    pub mean_f1: Option<f64>,
    pub mean_kappa: Option<f64>,
    /// Each two sets that have a unit in common.
    pub pairs: Vec<Pair>,
    pub discrepancies: Vec<Discrepancy>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    pub first: String,
    pub second: String,
    pub units: usize,
    pub items: u64,
    pub f1: Option<f64>,
    pub kappa: Option<f64>,
    pub alpha: Option<f64>,
}

/// A unit on which some sets differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Discrepancy {
    /// As the first of `sets` names it.
    pub file: String,
    pub id: String,
    pub text: Option<String>,
    /// The sets that have the unit.
    pub sets: Vec<String>,
    /// The answers that are not shared by all of those, in the order of the text.
    pub opinions: Vec<Opinion>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Opinion {
    pub answer: Answer,
    /// The sets that give it.
    pub sets: Vec<String>,
}

/// What is added up over the units.
struct Tallies<'a> {
    scorer: &'a Scorer,
    sets: &'a [Annotations],
    pairs: BTreeMap<(usize, usize), PairTallies<'a>>,
    alpha: Alpha<'a>,
}

#[derive(Default)]
struct PairTallies<'a> {
    units: usize,
    hits: Hits,
    kappa: Kappa<'a>,
    alpha: Alpha<'a>,
}

/// Compares named sets of files, each written as this scorer's gold is.
pub fn between(scorer: &Scorer, sets: &[(String, Files)]) -> Result<Agreement, Problems> {
    let mut discrepancies = Vec::new();
    let agreement = streaming(scorer, sets, &mut |discrepancy| discrepancies.push(discrepancy))?;
    Ok(Agreement { discrepancies, ..agreement })
}

/// Like [`between`], but the discrepancies go to `each` and not into the result. That spares most of the memory.
pub fn streaming(
    scorer: &Scorer,
    sets: &[(String, Files)],
    each: &mut dyn FnMut(Discrepancy),
) -> Result<Agreement, Problems> {
    let names: Vec<String> = sets.iter().map(|(name, _)| name.clone()).collect();
    let (golds, mut sets): (Vec<_>, Vec<_>) = read(scorer, sets)?.into_iter().unzip();
    annotation::respell(&mut sets);
    let overlap = Overlap::new(&golds, &sets);
    overlap.check(&names, &sets)?;

    // Units on which every set says the same as on another are one case, and are compared once.
    let mut cases = IndexMap::<Vec<Vote>, usize, RandomState>::default();
    let (mut votes, mut case_of_unit) = (Vec::new(), Vec::new());
    for versions in overlap.shared() {
        votes.clear();
        votes.extend(versions.iter().map(|version| version.vote));
        let case = cases.get_index_of(&votes).unwrap_or_else(|| cases.insert_full(votes.clone(), 0).0);
        cases[case] += 1;
        case_of_unit.push(case);
    }
    let mut tallies = Tallies { scorer, sets: &sets, pairs: BTreeMap::new(), alpha: Alpha::default() };
    let disputes: Vec<Vec<Opinion>> =
        cases.iter().map(|(votes, &units)| opinions(&names, tallies.add(votes, units))).collect();
    let disputed = overlap.shared().zip(&case_of_unit).filter(|&(_, &case)| !disputes[case].is_empty());
    let discrepancies = disputed.map(|(versions, &case)| Discrepancy {
        file: versions[0].file.to_owned(),
        id: versions[0].id.to_owned(),
        text: versions.iter().find_map(|version| version.vote.annotation(&sets).text.clone()),
        sets: versions.iter().map(|version| names[version.vote.set].clone()).collect(),
        opinions: disputes[case].clone(),
    });
    discrepancies.for_each(each);

    let Tallies { pairs, alpha, .. } = tallies;
    let pairs: Vec<Pair> = pairs
        .into_iter()
        .map(|((first, second), tallies)| tallies.finish(&names[first], &names[second]))
        .collect();
    let mean = |value: fn(&Pair) -> Option<f64>| {
        ratio(pairs.iter().filter_map(value).sum(), pairs.iter().filter_map(value).count() as f64)
    };
    Ok(Agreement {
        sets: names,
        units: case_of_unit.len(),
        items: alpha.items,
        alpha: alpha.value(),
        mean_f1: mean(|pair| pair.f1),
        mean_kappa: mean(|pair| pair.kappa),
        pairs,
        discrepancies: Vec::new(),
    })
}

fn read(scorer: &Scorer, sets: &[(String, Files)]) -> Result<Vec<(Gold, Annotations)>, Problems> {
    let names: IndexSet<&String> = sets.iter().map(|(name, _)| name).collect();
    if !(2..=MOST_SETS).contains(&sets.len()) || names.len() < sets.len() {
        let message =
            format!("agreement needs from 2 to {MOST_SETS} annotation sets, each with its own name");
        return Err(Problem::new(message).into());
    }
    let (mut read, mut problems) = (Vec::new(), Problems::default());
    for (name, files) in sets {
        match scorer.annotations(files) {
            Ok(Some(set)) => read.push(set),
            Ok(None) => {
                return Err(Problem::new("agreement is measured on labels, spans and senses only").into());
            }
            Err(found) => {
                problems.push(Problem::new(format!("the set {} cannot be read:", quoted(name))));
                problems.extend(found);
            }
        }
    }
    problems.into_result(read)
}

fn category(answer: &Option<Answer>) -> Category<'_> {
    answer.as_ref().map(|answer| answer.label.as_str())
}

/// The answers that are not shared by all, each with the sets that give it.
type Disputed = IndexMap<Answer, BTreeSet<usize>, RandomState>;

impl Tallies<'_> {
    /// Counts so many units that have these votes.
    fn add(&mut self, votes: &[Vote], units: usize) -> Disputed {
        let sets = self.sets;
        let mut disputed = Disputed::default();
        for (position, first) in votes.iter().enumerate() {
            for second in &votes[position + 1..] {
                let (one, other) = (first.annotation(sets), second.annotation(sets));
                let marked = self.scorer.compare_annotations(one, other);
                let tallies = self.pairs.entry((first.set, second.set)).or_default();
                tallies.add(one, other, &marked, sets[0].positive.as_deref(), units);
                for item in marked.into_iter().filter(|item| item.mark != Mark::Correct) {
                    let sides = [item.gold.zip(Some(first.set)), item.predicted.zip(Some(second.set))];
                    for (answer, set) in sides.into_iter().flatten() {
                        disputed.entry(answer).or_default().insert(set);
                    }
                }
            }
        }
        let items = || votes.iter().map(|vote| &vote.annotation(sets).items);
        for item in 0..items().map(Vec::len).max().unwrap_or(0) {
            let mut given: Vec<_> = items().filter_map(|items| items.get(item)).map(category).collect();
            self.alpha.add(&mut given, units as u64);
        }
        disputed
    }
}

impl<'a> PairTallies<'a> {
    fn add(
        &mut self,
        one: &'a Annotation,
        other: &'a Annotation,
        marked: &[MarkedItem],
        positive: Option<&str>,
        units: usize,
    ) {
        self.units += units;
        for (one, other) in one.items.iter().map(category).zip(other.items.iter().map(category)) {
            self.kappa.add(one, other, units as u64);
            self.alpha.add(&mut [one, other], units as u64);
        }
        let counted = |answer: &Option<Answer>| {
            let is_counted = |answer: &Answer| positive.is_none_or(|label| label == answer.label);
            if answer.as_ref().is_some_and(is_counted) { units as f64 } else { 0.0 }
        };
        for MarkedItem { mark, gold, predicted } in marked {
            let credit = match mark {
                Mark::Correct => 1.0,
                Mark::Partial => 0.5,
                Mark::Wrong | Mark::Missing | Mark::Spurious => 0.0,
            };
            self.hits.correct += credit * counted(gold);
            self.hits.gold += counted(gold);
            self.hits.predicted += counted(predicted);
        }
    }

    fn finish(self, first: &str, second: &str) -> Pair {
        Pair {
            first: first.to_owned(),
            second: second.to_owned(),
            units: self.units,
            items: self.kappa.items,
            f1: (self.hits.gold + self.hits.predicted > 0.0).then(|| self.hits.f1()),
            kappa: self.kappa.value(),
            alpha: self.alpha.value(),
        }
    }
}

fn opinions(names: &[String], disputed: Disputed) -> Vec<Opinion> {
    let opinion = |(answer, sets): (Answer, BTreeSet<usize>)| Opinion {
        answer,
        sets: sets.into_iter().map(|set| names[set].clone()).collect(),
    };
    let mut opinions: Vec<Opinion> = disputed.into_iter().map(opinion).collect();
    opinions.sort_by_key(|opinion| opinion.answer.ranges.first().map(|range| range.start));
    opinions
}
