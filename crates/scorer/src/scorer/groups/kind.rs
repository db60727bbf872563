//! A kind with the measures of its groups.

use std::sync::Arc;

use super::gold::GroupedGold;
use super::{Derived, Groups, Sizes, Summary};
use crate::agreement::{Annotation, Annotations};
use crate::fractions::ratio;
use crate::kind::Restated;
use crate::scorer::erased::{AnyGold, AnyKind};
use crate::statistics::MEMBERS;
use crate::worksheet::Worksheet;
use crate::{Columns, Files, Formula, Gold, MarkedItem, Measure, Problems, Report, Statistics};

pub(super) struct Grouped {
    pub kind: Arc<dyn AnyKind>,
    pub groups: Arc<Groups>,
}

impl Summary {
    /// `values` has one for each group that has any weight.
    fn of(&self, mut values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
        if let Self::Area(sizes) = self {
            let (mut area, mut before) = (0.0, values.next()??);
            for step in sizes.windows(2) {
                let value = values.next()??;
                area += (step[1] - step[0]) * (before + value) / 2.0;
                before = value;
            }
            return ratio(area, sizes[sizes.len() - 1] - sizes[0]);
        }
        // Welford's method needs one pass, and gives a lone value back exactly.
        let (mut count, mut mean, mut squares) = (0.0, 0.0, 0.0_f64);
        for value in values {
            let deviation = value? - mean;
            count += 1.0;
            mean += deviation / count;
            squares += deviation * (value? - mean);
        }
        match self {
            Self::Spread => (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()),
            _ => (count > 0.0).then_some(mean),
        }
    }
}

impl Grouped {
    fn derived(&self, measure: &str) -> Option<&Derived> {
        self.groups.derived.iter().find(|derived| derived.measure.name == measure)
    }
}

impl AnyKind for Grouped {
    fn measures(&self) -> Vec<Measure> {
        self.kind.measures().into_iter().chain(self.groups.measures()).collect()
    }

    fn default_files(&self) -> &'static str {
        self.kind.default_files()
    }

    fn companions(&self) -> &'static [&'static str] {
        self.kind.companions()
    }

    fn describe_format(&self) -> String {
        let listed = |names: Vec<String>| format!("`{}`", names.join("`, `"));
        let mut paragraphs = vec![self.kind.describe_format().trim_end().to_owned()];
        if let Some(folds) = &self.groups.folds {
            paragraphs.push(format!(
                "This is a cross-validation. Predict each fold with a system that was trained on the others, and \
                 send all the folds in one upload, in the folders that the inputs have. The folds are {}.",
                listed(folds.each.iter().map(|(name, _)| name.clone()).collect())
            ));
        }
        paragraphs.extend(self.groups.sizes.as_ref().map(Sizes::describe_upload));
        if !self.groups.corpora.is_empty() {
            let names = listed(self.groups.corpora.iter().map(|corpus| corpus.name.clone()).collect());
            paragraphs.push(format!("These corpora are scored apart as well as together: {names}."));
        }
        paragraphs.join("\n\n") + "\n"
    }

    fn worksheet(&self) -> Option<Worksheet> {
        self.kind.worksheet()
    }

    fn yes_and_no(&self) -> Option<[&str; 2]> {
        self.kind.yes_and_no()
    }

    fn load_gold(self: Arc<Self>, files: &Files) -> Result<Arc<dyn AnyGold>, Problems> {
        Ok(Arc::new(GroupedGold::new(self.kind.clone().load_gold(files)?, self.groups.clone())?))
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let Some(derived) = self.derived(measure) else { return self.kind.formula(measure, columns) };
        let views =
            derived.groups.iter().map(|group| columns.of_group(group)).filter(|view| !view.is_empty());
        let groups = views.map(|view| Some((view.find("", MEMBERS), self.kind.formula(&derived.of, &view)?)));
        let groups: Vec<_> = groups.collect::<Option<_>>()?;
        let summary = derived.summary.clone();
        Some(Box::new(move |totals| {
            let present = groups.iter().filter(|(members, _)| members.of(totals) > 0.0);
            summary.of(present.map(|(_, formula)| formula(totals)))
        }))
    }

    fn measure_units(&self, measure: &str, statistics: &Statistics, weights: Option<&[f64]>) -> Option<f64> {
        let Some(derived) = self.derived(measure) else {
            return self.kind.measure_units(measure, statistics, weights);
        };
        let weight = |unit: usize| weights.map_or(1.0, |weights| weights[unit]);
        let units: Vec<usize> = (0..statistics.unit_count()).filter(|&unit| weight(unit) > 0.0).collect();
        let values = derived.groups.iter().filter_map(|group| {
            let (statistics, places) = statistics.of_group(group, &units);
            let weights: Vec<f64> = places.iter().map(|&place| weight(units[place])).collect();
            (!places.is_empty()).then(|| self.kind.measure_units(&derived.of, &statistics, Some(&weights)))
        });
        derived.summary.of(values)
    }

    /// Each group is restated by itself, and its rows go back to their places.
    fn restate(&self, measure: &str, statistics: &Statistics, units: &[usize]) -> Option<Restated> {
        let Some(derived) = self.derived(measure) else {
            return self.kind.restate(measure, statistics, units);
        };
        let (mut groups, mut formulas) = (Vec::new(), Vec::new());
        let mut rows = vec![Vec::new(); units.len()];
        for group in &derived.groups {
            let (own, places) = statistics.of_group(group, units);
            if places.is_empty() {
                continue;
            }
            let restated = self.kind.restate(&derived.of, &own, &(0..places.len()).collect::<Vec<_>>())?;
            places.iter().enumerate().for_each(|(row, &place)| rows[place].push((groups.len(), row)));
            groups.push((group.as_str(), restated.statistics));
            formulas.extend(restated.of_weights.map(|formula| (places, formula)));
        }
        let groups: Vec<_> = groups.iter().map(|(name, statistics)| (*name, statistics)).collect();
        let statistics =
            Statistics::blank(units.len()).with_groups(&groups, |unit| rows[unit].iter().copied());
        let (summary, needs_weights) = (derived.summary.clone(), !formulas.is_empty());
        let of_weights: Formula = Box::new(move |weights| {
            summary.of(formulas.iter().filter_map(|(places, formula)| {
                let weights: Vec<f64> = places.iter().map(|&place| weights[place]).collect();
                weights.iter().any(|&weight| weight > 0.0).then(|| formula(&weights))
            }))
        });
        Some(Restated { statistics, of_weights: needs_weights.then_some(of_weights) })
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        self.kind.details(columns, totals)
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        self.kind.credits(statistics)
    }

    /// An annotation set need not cover the groups.
    fn annotations(self: Arc<Self>, files: &Files) -> Result<Option<(Gold, Annotations)>, Problems> {
        self.kind.clone().annotations(files)
    }

    fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem> {
        self.kind.compare_annotations(one, other)
    }
}
