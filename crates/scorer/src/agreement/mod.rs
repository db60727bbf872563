//! How far annotation sets agree, where they overlap. `docs/agreement.md` has the rules.

mod annotation;
mod coefficients;

use std::collections::BTreeMap;

pub(crate) use annotation::{Annotation, Annotations};
use coefficients::{Alpha, Category, Kappa};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::files::stem;
use crate::fractions::{Hits, ratio};
use crate::problem::quoted;
use crate::{Answer, Files, Mark, MarkedItem, Problem, Problems, Scorer, Unit};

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

/// One set's version of a unit.
struct Version<'a> {
    set: usize,
    unit: &'a Unit,
    annotation: &'a Annotation,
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
    let names: Vec<String> = sets.iter().map(|(name, _)| name.clone()).collect();
    let (units, mut annotations): (Vec<_>, Vec<_>) = read(scorer, sets)?.into_iter().unzip();
    annotation::respell(&mut annotations);
    let shared = shared_units(&names, &units, &annotations)?;

    let (mut pairs, mut alpha) = (BTreeMap::<_, PairTallies>::new(), Alpha::default());
    let mut discrepancies = Vec::new();
    for versions in &shared {
        let mut opinions: IndexMap<Answer, IndexSet<usize>> = IndexMap::new();
        for (position, one) in versions.iter().enumerate() {
            for other in &versions[position + 1..] {
                let marked = scorer.compare_annotations(one.annotation, other.annotation);
                let tallies = pairs.entry((one.set, other.set)).or_default();
                tallies.add(one.annotation, other.annotation, &marked, annotations[0].positive.as_deref());
                for item in marked.into_iter().filter(|item| item.mark != Mark::Correct) {
                    for (answer, set) in [item.gold.zip(Some(one.set)), item.predicted.zip(Some(other.set))]
                        .into_iter()
                        .flatten()
                    {
                        opinions.entry(answer).or_default().insert(set);
                    }
                }
            }
        }
        for item in 0..versions.iter().map(|version| version.annotation.items.len()).max().unwrap_or(0) {
            let given = versions.iter().filter_map(|version| version.annotation.items.get(item));
            alpha.add(&mut given.map(category).collect::<Vec<_>>());
        }
        if !opinions.is_empty() {
            discrepancies.push(discrepancy(&names, versions, opinions));
        }
    }

    let pairs: Vec<Pair> = pairs
        .into_iter()
        .map(|((first, second), tallies)| tallies.finish(&names[first], &names[second]))
        .collect();
    let mean = |value: fn(&Pair) -> Option<f64>| {
        ratio(pairs.iter().filter_map(value).sum(), pairs.iter().filter_map(value).count() as f64)
    };
    Ok(Agreement {
        sets: names,
        units: shared.len(),
        items: alpha.items,
        alpha: alpha.value(),
        mean_f1: mean(|pair| pair.f1),
        mean_kappa: mean(|pair| pair.kappa),
        pairs,
        discrepancies,
    })
}

fn read(scorer: &Scorer, sets: &[(String, Files)]) -> Result<Vec<(Vec<Unit>, Annotations)>, Problems> {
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

/// Units are the same if their ids and their files' names are, whatever the extensions. Sets of one file each
/// may name it as they like.
fn shared_units<'a>(
    names: &[String],
    units: &'a [Vec<Unit>],
    annotations: &'a [Annotations],
) -> Result<Vec<Vec<Version<'a>>>, Problems> {
    let are_lone_files = units.iter().all(|units| units.iter().all(|unit| unit.file == units[0].file));
    let mut by_name: IndexMap<(&str, &str), Vec<Version>> = IndexMap::new();
    let mut problems = Problems::default();
    for (set, (units, annotations)) in units.iter().zip(annotations).enumerate() {
        for (unit, annotation) in units.iter().zip(&annotations.units) {
            let is_whole_file = units.len() == 1 || !are_lone_files;
            let id = if is_whole_file && [&unit.file, stem(&unit.file)].contains(&unit.id.as_str()) {
                ""
            } else {
                &unit.id
            };
            let versions =
                by_name.entry((if are_lone_files { "" } else { stem(&unit.file) }, id)).or_default();
            let fault = versions.iter().find_map(|earlier| {
                if earlier.set == set {
                    return Some(format!("is in {} too", earlier.unit.file));
                }
                let differs = !earlier.annotation.lines_up_with(annotation);
                differs.then(|| format!("has other text than in the set {}", quoted(&names[earlier.set])))
            });
            if let Some(fault) = fault {
                let message =
                    format!("in the set {}, the unit {} {fault}", quoted(&names[set]), quoted(&unit.id));
                problems.push(Problem::in_file(&unit.file, message));
            }
            versions.push(Version { set, unit, annotation });
        }
    }
    let shared: Vec<_> = by_name.into_values().filter(|versions| versions.len() > 1).collect();
    if shared.is_empty() {
        problems.push(Problem::new(
            "no two sets have a unit in common; they must use the same file names and ids",
        ));
    }
    problems.into_result(shared)
}

fn category(answer: &Option<Answer>) -> Category<'_> {
    answer.as_ref().map(|answer| answer.label.as_str())
}

impl<'a> PairTallies<'a> {
    fn add(
        &mut self,
        one: &'a Annotation,
        other: &'a Annotation,
        marked: &[MarkedItem],
        positive: Option<&str>,
    ) {
        self.units += 1;
        for (one, other) in one.items.iter().map(category).zip(other.items.iter().map(category)) {
            self.kappa.add(one, other);
            self.alpha.add(&mut [one, other]);
        }
        let counted = |answer: &Option<Answer>| {
            f64::from(
                answer.as_ref().is_some_and(|answer| positive.is_none_or(|label| label == answer.label)),
            )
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

fn discrepancy(
    names: &[String],
    versions: &[Version],
    opinions: IndexMap<Answer, IndexSet<usize>>,
) -> Discrepancy {
    let sets = |has: &dyn Fn(usize) -> bool| {
        versions.iter().filter(|version| has(version.set)).map(|version| names[version.set].clone()).collect()
    };
    let opinions = opinions
        .into_iter()
        .map(|(answer, given)| Opinion { answer, sets: sets(&|set| given.contains(&set)) });
    let mut opinions: Vec<Opinion> = opinions.collect();
    opinions.sort_by_key(|opinion| opinion.answer.ranges.first().map(|range| range.start));
    Discrepancy {
        file: versions[0].unit.file.clone(),
        id: versions[0].unit.id.clone(),
        text: versions.iter().find_map(|version| version.annotation.text.clone()),
        sets: sets(&|_| true),
        opinions,
    }
}
