//! Corpora, folds and training sizes, for any kind. `docs/scoring/groups.md` has the rules.
//!
//! The statistics keep their units and the kind's columns, and gain a copy of those columns for each group.
//! A group's measure is the kind's formula over its copy, so it works under any weights. A scorer without
//! groups never enters this module.

mod gold;
mod kind;
mod selector;

use std::sync::Arc;

use selector::{Selector, numbered};

use super::erased::AnyKind;
use crate::problem::quoted;
use crate::settings::Settings;
use crate::{Column, Measure, Row, Scores, SettingsError, Table};

const MOST_GROUPS: usize = 1_000;
/// How many of the kind's measures each corpus gets.
const MAIN_MEASURES: usize = 3;

/// A part of the gold that is also scored by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corpus {
    pub name: String,
    /// Such as `f1@news`, `precision@news` and `recall@news`.
    pub measures: Vec<String>,
}

/// The names of the measures of a cross-validation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    /// Each fold's name and its measure, such as `f1@fold1`.
    pub each: Vec<(String, String)>,
    /// The kind's own measure, such as `f1`.
    pub pooled: String,
    pub mean: String,
    /// The sample standard deviation.
    pub spread: String,
}

/// The names of the measures of a learning curve.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// Each size and its measure, such as `f1@50`, from the smallest.
    pub each: Vec<(u64, String)>,
    /// The kind's measure that the curve plots, such as `f1`.
    pub measure: String,
    pub area: String,
}

impl Sizes {
    /// The paragraph of a scorer's format that asks for the whole curve at once.
    pub fn describe_upload(&self) -> String {
        let folders: Vec<String> = self.each.iter().map(|(size, _)| format!("`{size}/`")).collect();
        format!(
            "This is a learning curve of `{}`. Send one zip with a folder for each training size: {}. \
             Each folder holds a whole prediction, under the file names of the sample.",
            self.measure,
            folders.join(", ")
        )
    }
}

struct Part {
    name: String,
    selector: Selector,
}

/// One of the kind's measures over some groups, and what is made of the values.
struct Derived {
    measure: Measure,
    of: String,
    groups: Vec<String>,
    summary: Summary,
}

#[derive(Clone)]
enum Summary {
    Mean,
    Spread,
    /// With each group's size.
    Area(Vec<f64>),
}

#[derive(Default)]
pub(super) struct Groups {
    pub corpora: Vec<Corpus>,
    pub folds: Option<Folds>,
    pub sizes: Option<Sizes>,
    /// The corpora, then the folds.
    parts: Vec<Part>,
    main: Vec<Measure>,
    derived: Vec<Derived>,
}

impl Groups {
    /// `measures` are the kind's, with the one that folds and sizes follow first.
    pub fn from_settings(settings: &mut Settings, measures: &[Measure]) -> Result<Self, SettingsError> {
        let (corpora, folds) = (read_parts(settings, "corpora")?, read_parts(settings, "folds")?);
        let sizes = read_sizes(settings)?;
        if corpora.is_empty() && folds.is_empty() && sizes.is_empty() {
            return Ok(Self::default());
        }
        let main = measures.iter().filter(|measure| !measure.whole_set_only).take(MAIN_MEASURES);
        let mut groups = Self { main: main.cloned().collect(), ..Self::default() };
        let mut taken: foldhash::HashSet<String> = measures.iter().map(|it| it.name.clone()).collect();
        let mut check_names = |groups: &Self, from: usize, key: &str| {
            let mut names = groups.derived[from..].iter().map(|derived| &derived.measure.name);
            match names.find(|name| !taken.insert((*name).clone())) {
                Some(name) => {
                    Err(SettingsError::new(key, format!("`{key}`: two measures would be named `{name}`")))
                }
                None => Ok(groups.derived.len()),
            }
        };
        groups.add_sizes(&sizes);
        let checked = check_names(&groups, 0, "sizes")?;
        groups.add_folds(&folds);
        let checked = check_names(&groups, checked, "folds")?;
        groups.add_corpora(&corpora);
        check_names(&groups, checked, "corpora")?;
        groups.parts = corpora.into_iter().chain(folds).collect();
        Ok(groups)
    }

    /// The kind, with these groups if there are any.
    pub fn apply(self: &Arc<Self>, kind: Arc<dyn AnyKind>) -> Arc<dyn AnyKind> {
        if self.derived.is_empty() { kind } else { Arc::new(kind::Grouped { kind, groups: self.clone() }) }
    }

    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        self.derived.iter().map(|derived| derived.measure.clone())
    }

    fn add_corpora(&mut self, corpora: &[Part]) {
        for Part { name, .. } in corpora {
            let measures =
                (0..self.main.len()).map(|main| self.add_group(main, name, "on the corpus")).collect();
            self.corpora.push(Corpus { name: name.clone(), measures });
        }
    }

    fn add_folds(&mut self, folds: &[Part]) {
        if folds.is_empty() {
            return;
        }
        let names: Vec<String> = folds.iter().map(|fold| fold.name.clone()).collect();
        let mean = self.add(0, "mean", "averaged over the folds", &names, Summary::Mean);
        let spread =
            self.add(0, "spread", "as its standard deviation over the folds", &names, Summary::Spread);
        let each = names.iter().map(|name| (name.clone(), self.add_group(0, name, "on the fold"))).collect();
        self.folds = Some(Folds { each, pooled: self.main[0].name.clone(), mean, spread });
    }

    fn add_sizes(&mut self, sizes: &[u64]) {
        if sizes.is_empty() {
            return;
        }
        let names: Vec<String> = sizes.iter().map(u64::to_string).collect();
        let summary = Summary::Area(sizes.iter().map(|&size| size as f64).collect());
        let how = "as the area under its learning curve, divided by the range of the sizes";
        let area = self.add(0, "area", how, &names, summary);
        let points = sizes.iter().zip(&names);
        let each =
            points.map(|(&size, name)| (size, self.add_group(0, name, "at the training size"))).collect();
        self.sizes = Some(Sizes { each, measure: self.main[0].name.clone(), area });
    }

    fn add_group(&mut self, main: usize, group: &str, how: &str) -> String {
        self.add(main, group, &format!("{how} `{group}`"), &[group.to_owned()], Summary::Mean)
    }

    /// Adds a measure, and returns its name.
    fn add(&mut self, main: usize, suffix: &str, how: &str, groups: &[String], summary: Summary) -> String {
        let Measure { name: of, higher_is_better, .. } = &self.main[main];
        let name = format!("{of}@{suffix}");
        let measure = Measure {
            higher_is_better: *higher_is_better && !matches!(summary, Summary::Spread),
            ..Measure::new(&name, format!("`{of}` {how}"), "Undefined for a group without units")
        };
        self.derived.push(Derived { measure, of: of.clone(), groups: groups.to_vec(), summary });
        name
    }

    /// A table shows fractions, so errors such as `rmse` stay among the scores alone.
    pub fn tables(&self, scores: &Scores) -> Vec<Table> {
        let table = |title: &str, width: usize, rows: Vec<(String, Vec<&String>)>| {
            let shown: Vec<usize> = (0..width).filter(|&main| self.main[main].higher_is_better).collect();
            let row = |(label, names): (String, Vec<&String>)| Row {
                label,
                values: shown.iter().map(|&main| scores.get(names[main])).collect(),
            };
            let columns: Vec<_> = shown.iter().map(|&main| Column::fraction(&self.main[main].name)).collect();
            let rows = rows.into_iter().map(row).collect();
            (!shown.is_empty()).then(|| Table { title: title.to_owned(), columns, rows })
        };
        let mut tables = Vec::new();
        if let Some(Sizes { each, area, .. }) = &self.sizes {
            let rows = each.iter().map(|(size, measure)| (size.to_string(), vec![measure]));
            tables.extend(table(
                "By training size",
                1,
                rows.chain([("area".to_owned(), vec![area])]).collect(),
            ));
        }
        if let Some(Folds { each, pooled, mean, spread }) = &self.folds {
            let rows = each.iter().map(|(name, measure)| (name.as_str(), measure));
            let rows = rows.chain([("pooled", pooled), ("mean", mean), ("spread", spread)]);
            let rows = rows.map(|(name, measure)| (name.to_owned(), vec![measure]));
            tables.extend(table("By fold", 1, rows.collect()));
        }
        if !self.corpora.is_empty() {
            let rows =
                self.corpora.iter().map(|corpus| (corpus.name.clone(), corpus.measures.iter().collect()));
            let pooled = ("pooled".to_owned(), self.main.iter().map(|measure| &measure.name).collect());
            tables.extend(table("By corpus", self.main.len(), rows.chain([pooled]).collect()));
        }
        tables
    }
}

/// A table of selectors, a list of names, or a number of folds.
fn read_parts(settings: &mut Settings, key: &'static str) -> Result<Vec<Part>, SettingsError> {
    let Some(value) = settings.unsigned::<toml::Value>(key)? else { return Ok(Vec::new()) };
    let fault = |cause: String| SettingsError::new(key, format!("`{key}`: {cause}"));
    let (fewest, or_number) = if key == "folds" { (2, ", or their number") } else { (1, "") };
    let malformed =
        || fault(format!("expected a table of names and patterns, or a list of names{or_number}"));
    let mut stated: Vec<(String, Option<&toml::Value>)> = match &value {
        toml::Value::Table(table) => table.iter().map(|(name, rule)| (name.clone(), Some(rule))).collect(),
        toml::Value::Array(names) => {
            let named = names.iter().map(|name| Some((name.as_str()?.to_owned(), None)));
            named.collect::<Option<_>>().ok_or_else(malformed)?
        }
        toml::Value::Integer(count) if key == "folds" => {
            (1..=*count).take(MOST_GROUPS + 1).map(|number| (format!("fold{number}"), None)).collect()
        }
        _ => return Err(malformed()),
    };
    if !(fewest..=MOST_GROUPS).contains(&stated.len()) {
        return Err(fault(format!("expected from {fewest} to {MOST_GROUPS} of them")));
    }
    stated.sort_by(|(one, _), (other, _)| numbered(one).cmp(&numbered(other)));
    settings.sign(key, &stated);
    let part = |(name, rule): (String, Option<&toml::Value>)| {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter)) {
            return Err(fault(format!(
                "the name {} must be letters, digits, `-`, `_` and `.`",
                quoted(&name)
            )));
        }
        let selector = rule.map_or_else(|| Ok(Selector::named(&name)), Selector::parse);
        Ok(Part { selector: selector.map_err(|cause| fault(format!("in `{name}`, {cause}")))?, name })
    };
    stated.into_iter().map(part).collect()
}

fn read_sizes(settings: &mut Settings) -> Result<Vec<u64>, SettingsError> {
    const MOST_SIZES: usize = 100;
    let Some(mut sizes) = settings.unsigned::<Vec<u64>>("sizes")? else { return Ok(Vec::new()) };
    sizes.sort_unstable();
    if !(2..=MOST_SIZES).contains(&sizes.len()) || sizes.windows(2).any(|pair| pair[0] == pair[1]) {
        let message = format!("`sizes` needs from 2 to {MOST_SIZES} different numbers");
        return Err(SettingsError::new("sizes", message));
    }
    settings.sign("sizes", &sizes);
    Ok(sizes)
}
