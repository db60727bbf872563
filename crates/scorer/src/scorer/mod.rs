//! A kind together with the settings that every kind shares.

mod erased;
mod gold;
mod groups;

use std::fmt;
use std::sync::Arc;

use erased::AnyKind;
pub(crate) use erased::{Build, build};
use globset::{GlobBuilder, GlobMatcher};
pub use gold::{ColumnValue, Gold, Prediction};
use groups::Groups;
pub use groups::{Corpus, Folds, Sizes};

use crate::agreement::{Annotation, Annotations};
use crate::files::base_name;
use crate::kind::Restated;
use crate::kinds::KINDS;
use crate::program::Program;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Columns, Files, Formula, MarkedItem, Measure, Outcome, Preset, Problem, Problems, Report, SettingsError,
    Statistics, presets,
};

/// A way to score one subtask. A clone shares it.
#[derive(Clone)]
pub struct Scorer(Arc<Configured>);

#[derive(Clone)]
struct Configured {
    kind: Arc<dyn AnyKind>,
    groups: Arc<Groups>,
    measures: Vec<Measure>,
    files: GlobMatcher,
    signature: String,
}

impl Scorer {
    /// Reads a `preset`, or a `kind` and a `format`, and then options. Options replace the preset's values.
    pub fn from_table(table: &toml::Table) -> Result<Scorer, SettingsError> {
        let mut settings = Settings::new(with_preset(table)?);
        settings.optional::<String>("preset")?;
        if !table.contains_key("preset") && !table.contains_key("kind") {
            let slip = crate::nearest("preset", table.keys().map(String::as_str));
            let message = "a scorer needs a `preset`, or a `kind` and a `format`".to_owned();
            return Err(SettingsError { key: slip.map(str::to_owned), message });
        }
        let kind = settings.choice("kind", KINDS)?(&mut settings)?;

        let (groups, measures) = groups_and_measures(&mut settings, kind.measures())?;
        let kind = groups.apply(kind);

        let pattern = settings.unsigned("files")?.unwrap_or_else(|| kind.default_files().to_owned());
        let glob = GlobBuilder::new(&pattern).case_insensitive(true).build();
        let files =
            glob.map_err(|error| SettingsError::new("files", format!("`files`: {error}")))?.compile_matcher();
        Ok(Scorer(Arc::new(Configured { kind, groups, measures, files, signature: settings.finish()? })))
    }

    /// The organizer's program, for a scorer of that kind.
    pub fn program(&self) -> Option<&Program> {
        self.0.kind.program()
    }

    /// This scorer with its program's files, which become part of the signature. Other kinds have no use for any.
    pub fn with_program(&self, files: &Files) -> Result<Scorer, Problem> {
        let Some(program) = self.program() else { return Ok(self.clone()) };
        let (program, digest) = program.with_files(files)?;
        let signature = self.signature().replacen('|', &format!("|program:#{digest}|"), 1);
        let kind = Arc::new(erased::Erased(program));
        Ok(Scorer(Arc::new(Configured { kind, signature, ..Configured::clone(&self.0) })))
    }

    /// Whether its scores have intervals and tests. A program's have only if it scores each unit.
    pub fn can_resample(&self) -> bool {
        self.program().is_none_or(Program::scores_units)
    }

    pub fn presets() -> impl Iterator<Item = Preset> {
        presets::all()
    }

    /// Every setting that changes a score, and the scorer's version.
    pub fn signature(&self) -> &str {
        &self.0.signature
    }

    /// Never empty. The first is primary.
    pub fn measures(&self) -> &[Measure] {
        &self.0.measures
    }

    /// The primary measure or, if that is whole-set only, its sound twin.
    pub fn splittable_measure(&self) -> &Measure {
        let primary = &self.measures()[0];
        self.measures().iter().find(|measure| Some(measure.name.as_str()) == primary.twin).unwrap_or(primary)
    }

    /// Empty without the setting `corpora`.
    pub fn corpora(&self) -> &[Corpus] {
        &self.0.groups.corpora
    }

    pub fn folds(&self) -> Option<&Folds> {
        self.0.groups.folds.as_ref()
    }

    pub fn sizes(&self) -> Option<&Sizes> {
        self.0.groups.sizes.as_ref()
    }

    /// The pattern behind [`reads`](Self::reads).
    pub fn files(&self) -> &str {
        self.0.files.glob().glob()
    }

    /// Whether the scorer takes this file of a folder or zip, when no subtask says which files to take.
    pub fn reads(&self, file_name: &str) -> bool {
        self.0.files.is_match(base_name(file_name)) || self.0.files.is_match(file_name)
    }

    /// Whether this file must be loaded with the gold although it holds no answers, as a sense inventory must.
    pub fn needs_beside_gold(&self, file_name: &str) -> bool {
        self.0.kind.companions().iter().any(|name| name.eq_ignore_ascii_case(base_name(file_name)))
    }

    /// Markdown that tells participants what to send.
    pub fn describe_format(&self) -> String {
        self.0.kind.describe_format()
    }

    /// Reads training data and writes predictions in this scorer's format, for reference systems.
    pub fn worksheet(&self) -> Result<Worksheet, Problem> {
        let message = "only the scorer of this task knows its format, so no general system can take it";
        self.0.kind.worksheet().ok_or_else(|| Problem::new(message))
    }

    /// The labels for "yes" and "no", if the task is to choose between two such.
    pub fn yes_and_no(&self) -> Option<[&str; 2]> {
        self.0.kind.yes_and_no()
    }

    /// Parses all of `files`, whatever their names.
    pub fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        self.check_has_gold(files)?;
        self.0.kind.clone().load_gold(files).map(Gold::new)
    }

    fn check_has_gold(&self, files: &Files) -> Result<(), Problem> {
        match self.program().is_none() && files.names().all(|name| self.needs_beside_gold(name)) {
            true => Err(Problem::new(format!("there is no gold file; expected {}", self.files()))),
            false => Ok(()),
        }
    }

    pub(crate) fn annotations(&self, files: &Files) -> Result<Option<(Gold, Annotations)>, Problems> {
        self.check_has_gold(files)?;
        self.0.kind.clone().annotations(files)
    }

    pub(crate) fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem> {
        self.0.kind.compare_annotations(one, other)
    }

    /// Scores a weighted set of units. `None` is the whole set.
    ///
    /// # Panics
    /// If there is not exactly one weight for each unit.
    pub fn report(&self, statistics: &Statistics, weights: Option<&[f64]>) -> Report {
        let totals = statistics.totals(weights);
        let value = |measure| self.value(measure, statistics, weights, &totals);
        let scores = self.measures().iter().map(|measure| (&measure.name, value(measure))).collect();
        let mut report = Report { scores, ..self.0.kind.details(statistics.columns(), &totals) };
        report.tables.extend(self.0.groups.tables(&report.scores));
        report
    }

    /// How the prediction fared on each unit, in the order of [`Gold::units`]. Like an explanation, it tells of
    /// the gold.
    pub fn outcomes(&self, statistics: &Statistics) -> Vec<Outcome> {
        self.0.kind.credits(statistics).into_iter().map(|credit| Outcome { credit }).collect()
    }

    /// `totals` are those of `statistics` under `weights`.
    pub(crate) fn value(
        &self,
        measure: &Measure,
        statistics: &Statistics,
        weights: Option<&[f64]>,
        totals: &[f64],
    ) -> Option<f64> {
        // On the whole set, a program's own number stands, however it was rounded.
        if measure.whole_set_only || (weights.is_none() && self.program().is_some()) {
            return statistics.whole_set(&measure.name).filter(|_| weights.is_none());
        }
        match self.0.kind.formula(&measure.name, statistics.columns()) {
            Some(formula) => formula(totals),
            None => self.0.kind.measure_units(&measure.name, statistics, weights),
        }
    }

    pub(crate) fn restate(
        &self,
        measure: &Measure,
        statistics: &Statistics,
        units: &[usize],
    ) -> Option<Restated> {
        self.0.kind.restate(&measure.name, statistics, units)
    }

    /// One measure as a fast function of totals over `columns`, for resampling. `None` if the measure is
    /// unknown, is whole-set only, or needs the units themselves.
    pub fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let measure = self.measures().iter().find(|known| known.name == measure && !known.whole_set_only)?;
        self.0.kind.formula(&measure.name, columns)
    }
}

/// The groups, and the kind's measures with theirs, primary first.
fn groups_and_measures(
    settings: &mut Settings,
    mut measures: Vec<Measure>,
) -> Result<(Arc<Groups>, Vec<Measure>), SettingsError> {
    let put_first = |measures: &mut [Measure], name: &str| {
        let position = measures.iter().position(|measure| measure.name == name);
        position.map(|position| measures[..=position].rotate_right(1)).is_some()
    };
    let primary = settings.unsigned::<String>("primary")?;
    let is_the_kinds = primary.as_ref().is_none_or(|primary| put_first(&mut measures, primary));
    // Groups follow the measure that the primary one is made of: `recall` for `recall@mean`.
    if !is_the_kinds && let Some((followed, _)) = primary.as_ref().and_then(|name| name.rsplit_once('@')) {
        put_first(&mut measures, followed);
    }
    let groups = Groups::from_settings(settings, &measures)?;
    measures.extend(groups.measures());
    let area = groups.sizes.as_ref().filter(|_| is_the_kinds).map(|sizes| &sizes.area);
    if let Some(primary) = area.or(primary.as_ref())
        && !put_first(&mut measures, primary)
    {
        let names = measures.iter().map(|measure| measure.name.as_str());
        return Err(SettingsError::unknown_value("primary", primary, names));
    }
    settings.sign("primary", &measures[0].name);
    Ok((Arc::new(groups), measures))
}

fn with_preset(table: &toml::Table) -> Result<toml::Table, SettingsError> {
    let Some(name) = table.get("preset") else { return Ok(table.clone()) };
    if table.contains_key("kind") {
        return Err(SettingsError::new("kind", "give a `preset` or a `kind`, not both"));
    }
    let name =
        name.as_str().ok_or_else(|| SettingsError::new("preset", "`preset` must be a name in quotes"))?;
    let mut merged = presets::table(name)?;
    merged.extend(table.clone());
    Ok(merged)
}

impl fmt::Debug for Scorer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Scorer").field(&self.signature()).finish()
    }
}
