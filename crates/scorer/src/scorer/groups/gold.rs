//! Gold whose units are in groups, and a prediction with a folder for each training size.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Groups, Part};
use crate::files::stem;
use crate::formats::table::Items;
use crate::problem::{Findings, quoted};
use crate::scorer::erased::{AnyGold, AnyPrediction};
use crate::{Explanation, Files, Problem, Problems, Statistics, Unit};

pub(super) struct GroupedGold {
    gold: Arc<dyn AnyGold>,
    groups: Arc<Groups>,
    /// For each unit, its places in [`Groups::parts`].
    memberships: Vec<Vec<usize>>,
    /// Each fold that is made of files, with their names.
    fold_files: Vec<(String, Vec<String>)>,
    /// The names of the sizes' folders, from the smallest.
    sizes: Vec<String>,
}

impl GroupedGold {
    pub fn new(gold: Arc<dyn AnyGold>, groups: Arc<Groups>) -> Result<Self, Problems> {
        let units = gold.units();
        let memberships = memberships(&groups.parts, &units);
        check(&groups, &units, &memberships)?;
        let expected = gold.expected_files();
        let folds = groups.parts[groups.corpora.len()..].iter().map(|Part { name, selector }| {
            (
                name.clone(),
                expected.iter().filter(|file| selector.has_file(file)).cloned().collect::<Vec<_>>(),
            )
        });
        let fold_files = folds.filter(|(_, files)| !files.is_empty() && expected.len() > 1).collect();
        let sizes =
            groups.sizes.iter().flat_map(|sizes| &sizes.each).map(|(size, _)| size.to_string()).collect();
        Ok(Self { gold, groups, memberships, fold_files, sizes })
    }

    /// One whole prediction. Some kinds only warn of a missing file, but a missing fold is always refused.
    fn read_run(&self, files: &Files, findings: &mut Findings) -> Box<dyn AnyPrediction> {
        let sent: HashSet<&str> = files.names().filter(|_| !self.fold_files.is_empty()).map(stem).collect();
        for (fold, names) in &self.fold_files {
            if !names.iter().any(|name| sent.contains(stem(name))) {
                let message =
                    format!("the fold `{fold}` is missing; expected its files, such as {}", names[0]);
                findings.errors.push(Problem::new(message));
            }
        }
        self.gold.clone().read_prediction(files, findings)
    }

    fn read_sizes(&self, files: &Files, findings: &mut Findings) -> Vec<Box<dyn AnyPrediction>> {
        let mut folders = vec![Files::default(); self.sizes.len()];
        for (path, bytes) in files.iter() {
            let (folder, name) = path.split_once('/').unwrap_or_default();
            match self.sizes.iter().position(|size| size == folder) {
                Some(position) => folders[position].insert(name, bytes.clone()),
                None => findings.warnings.push_with(|| {
                    Problem::in_file(path, "this file is in no size's folder, so it is ignored")
                }),
            }
        }
        let sizes = || self.sizes.iter().zip(&folders);
        for (size, _) in sizes().filter(|(_, folder)| folder.is_empty()) {
            let example = self.gold.expected_files().into_iter().next().unwrap_or_default();
            let message = format!("the size {size} is missing; expected its files, such as {size}/{example}");
            findings.errors.push(Problem::new(message));
        }
        let present: Vec<_> = sizes().filter(|(_, folder)| !folder.is_empty()).collect();
        let read = present.into_par_iter().map(|(size, folder)| {
            let mut own = Findings::default();
            (size, self.read_run(folder, &mut own), own)
        });
        let report = |(size, run, own): (&String, _, Findings)| {
            findings.errors.extend(own.errors.within(size));
            findings.warnings.extend(own.warnings.within(size));
            run
        };
        read.collect::<Vec<_>>().into_iter().map(report).collect()
    }

    /// `runs` has one for each size, or just one. Everything but the curve is of the last.
    fn statistics(&self, runs: &[&Statistics]) -> Statistics {
        let last = runs[runs.len() - 1];
        let sizes = self.sizes.iter().zip(runs).map(|(size, &run)| (size.as_str(), run));
        let parts = self.groups.parts.iter().map(|part| (part.name.as_str(), last));
        let groups: Vec<_> = parts.chain(sizes).collect();
        let of_every_unit = self.groups.parts.len()..groups.len();
        last.with_groups(&groups, |unit| {
            self.memberships[unit]
                .iter()
                .copied()
                .chain(of_every_unit.clone())
                .map(move |group| (group, unit))
        })
    }
}

fn memberships(parts: &[Part], units: &[Unit]) -> Vec<Vec<usize>> {
    let mut memberships = Vec::with_capacity(units.len());
    for units in units.chunk_by(|one, next| one.file == next.file) {
        let has_file: Vec<bool> = parts.iter().map(|part| part.selector.has_file(&units[0].file)).collect();
        memberships.extend(units.iter().map(|unit| {
            let has_id = |part: &Part| part.selector.id_prefixes().iter().any(|it| unit.id.starts_with(it));
            (0..parts.len()).filter(|&part| has_file[part] || has_id(&parts[part])).collect()
        }));
    }
    memberships
}

/// Folds must divide the gold. A phase's gold may lack some corpora, but to lack them all is a mistake.
fn check(groups: &Groups, units: &[Unit], memberships: &[Vec<usize>]) -> Result<(), Problems> {
    let (mut problems, first_fold) = (Problems::default(), groups.corpora.len());
    let used: HashSet<usize> = memberships.iter().flatten().copied().collect();
    let example =
        units.first().map(|unit| format!("the file {} with the id {}", quoted(&unit.file), quoted(&unit.id)));
    let example = example.unwrap_or_default();
    if first_fold > 0 && used.iter().all(|&part| part >= first_fold) {
        problems
            .push(Problem::new(format!("none of the `corpora` matches any of the gold, such as {example}")));
    }
    for fold in (first_fold..groups.parts.len()).filter(|fold| !used.contains(fold)) {
        let name = &groups.parts[fold].name;
        problems.push(Problem::new(format!("the fold `{name}` matches none of the gold, such as {example}")));
    }
    let mut reported = None;
    for (unit, parts) in units.iter().zip(memberships).filter(|_| groups.folds.is_some()) {
        let place = match parts[parts.partition_point(|&part| part < first_fold)..] {
            [_] => continue,
            [] => "none of the `folds`".to_owned(),
            [one, other, ..] => {
                format!("the folds `{}` and `{}`", groups.parts[one].name, groups.parts[other].name)
            }
        };
        if reported.replace(&unit.file) != Some(&unit.file) {
            problems
                .push(Problem::in_file(&unit.file, format!("the item {} is in {place}", quoted(&unit.id))));
        }
    }
    problems.into_result(())
}

impl AnyGold for GroupedGold {
    fn units(&self) -> Vec<Unit> {
        self.gold.units()
    }

    fn table_items(&self) -> Option<&Items> {
        self.gold.table_items()
    }

    fn expected_files(&self) -> Vec<String> {
        let names = self.gold.expected_files();
        if self.sizes.is_empty() {
            return names;
        }
        self.sizes.iter().flat_map(|size| names.iter().map(move |name| format!("{size}/{name}"))).collect()
    }

    fn read_prediction(self: Arc<Self>, files: &Files, findings: &mut Findings) -> Box<dyn AnyPrediction> {
        let runs = match self.sizes.is_empty() {
            true => vec![self.read_run(files, findings)],
            false => self.read_sizes(files, findings),
        };
        Box::new(Runs { gold: self, runs })
    }

    fn score_itself(&self) -> Result<Statistics, Problems> {
        let best = self.gold.score_itself()?;
        Ok(self.statistics(&vec![&best; self.sizes.len().max(1)]))
    }

    fn sample_prediction(&self) -> Files {
        let sample = self.gold.sample_prediction();
        if self.sizes.is_empty() {
            return sample;
        }
        let folders = self.sizes.iter().flat_map(|size| sample.iter().map(move |file| (size, file)));
        folders.map(|(size, (name, bytes))| (format!("{size}/{name}"), bytes.clone())).collect()
    }

    fn check_inputs(&self, inputs: &Files) -> Problems {
        self.gold.check_inputs(inputs)
    }

    fn revealed_by(&self, files: &Files) -> Vec<String> {
        self.gold.revealed_by(files)
    }
}

struct Runs {
    gold: Arc<GroupedGold>,
    /// One for each size, or just one.
    runs: Vec<Box<dyn AnyPrediction>>,
}

impl AnyPrediction for Runs {
    fn score(&self) -> Statistics {
        let runs: Vec<Statistics> = self.runs.par_iter().map(|run| run.score()).collect();
        self.gold.statistics(&runs.iter().collect::<Vec<_>>())
    }

    fn explain(&self, unit: usize) -> Explanation {
        self.runs[self.runs.len() - 1].explain(unit)
    }
}
