//! An organizer's own scoring program. `docs/scoring/programs.md` has what it is given and what it must write.
//!
//! The other kinds score in [`Prediction::score`](crate::Prediction::score), which cannot fail. A program can,
//! and needs a sandbox, so validation only looks at file names, and [`Program::run`] does the scoring.

mod contract;
mod folder;
mod measures;
mod output;
mod run;
mod scores;
mod units;

use std::time::Duration;

pub use contract::{Contract, Entry};
pub use output::{Failure, Run, details, output_for_team};
pub use run::{RunError, Runner, UnknownRuntime};
use serde::Deserialize;

use self::folder::Folder;
use self::measures::Declared;
use crate::kind::Kind;
use crate::problem::{Findings, quoted};
use crate::settings::Settings;
use crate::{
    Columns, Explanation, Files, Formula, Measure, Problem, Problems, SettingsError, Statistics, Unit,
};

/// The runtime of a scorer that names none.
pub const DEFAULT_RUNTIME: &str = "default";
const USUAL_SECONDS: u32 = 600;

/// What a team may see of its own run, once it may see its full scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub details: bool,
    pub logs: bool,
    pub output: bool,
}

/// The settings of a scoring program and, after [`Scorer::with_program`](crate::Scorer::with_program), its files.
#[derive(Clone)]
pub struct Program {
    /// Where its files are, as written.
    pub place: String,
    pub contract: Contract,
    pub runtime: String,
    pub time_limit: Duration,
    /// The names that an upload must have. Empty if any upload will do.
    pub expects: Vec<String>,
    pub shown: Shown,
    /// Empty where the folder's descriptor has them.
    commands: Vec<String>,
    first_phase: u32,
    measures: Vec<Declared>,
    /// Whether any one measure will do, where otherwise a run needs the primary one.
    allows_partial: bool,
    /// The gold file that lists the units, if the program scores each.
    units: Option<String>,
    folder: Option<Folder>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text in quotes, or a list of such")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn list(found: Option<Self>) -> Vec<String> {
        match found {
            None => Vec::new(),
            Some(Self::One(text)) => vec![text],
            Some(Self::Many(texts)) => texts,
        }
    }
}

impl Program {
    /// Whether it scores each unit, which gives intervals, tests and parts of the gold.
    pub fn scores_units(&self) -> bool {
        self.units.is_some()
    }

    /// The gold file that lists the units.
    pub fn units_file(&self) -> Option<&str> {
        self.units.as_deref()
    }

    /// The program with its files, and a digest of them and of its commands.
    pub(crate) fn with_files(&self, files: &Files) -> Result<(Self, String), Problem> {
        let folder = Folder::find(files, self.contract, &self.commands)?;
        let digest = folder.digest();
        Ok((Self { folder: Some(folder), ..self.clone() }, digest))
    }

    fn read_units(&self, gold: &Files) -> Result<Vec<Unit>, Problems> {
        self.units.as_ref().map_or(Ok(Vec::new()), |name| units::listed(gold, name))
    }
}

fn read_shown(settings: &mut Settings) -> Result<Shown, SettingsError> {
    let mut shown = Shown::default();
    for word in OneOrMany::list(settings.unsigned("show")?) {
        match word.as_str() {
            "details" => shown.details = true,
            "logs" => shown.logs = true,
            "output" => shown.output = true,
            _ => return Err(SettingsError::unknown_value("show", &word, ["details", "logs", "output"])),
        }
    }
    Ok(shown)
}

fn read_expected(settings: &mut Settings) -> Result<Vec<String>, SettingsError> {
    let names = OneOrMany::list(settings.unsigned("expects")?);
    let is_name = |name: &str| name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
    if let Some(name) = names.iter().find(|name| !is_name(name)) {
        let message = format!("`expects`: {} is not a file's name, such as \"run/answer.txt\"", quoted(name));
        return Err(SettingsError::new("expects", message));
    }
    if !names.is_empty() {
        settings.sign("expects", &names);
    }
    Ok(names)
}

impl Kind for Program {
    type Gold = Vec<Unit>;
    type Prediction = ();

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        for key in ["corpora", "folds", "sizes"] {
            if settings.unsigned::<toml::Value>(key)?.is_some() {
                let message = format!("a program has no `{key}`; have it write a measure for each");
                return Err(SettingsError::new(key, message));
            }
        }
        let place = settings.unsigned::<String>("program")?.filter(|place| !place.trim().is_empty());
        let missing = || SettingsError::new("program", "`program` is missing; add program = \"scoring\"");
        let contracts = [("codabench", Contract::Codabench), ("codalab", Contract::CodaLab)];
        let contract = settings.choice("contract", &contracts)?;
        let seconds = settings.unsigned("time_limit")?.unwrap_or(USUAL_SECONDS);
        if seconds == 0 {
            return Err(SettingsError::new("time_limit", "`time_limit` must be 1 second or more"));
        }
        Ok(Self {
            contract,
            runtime: settings.get("runtime", DEFAULT_RUNTIME.to_owned())?,
            time_limit: Duration::from_secs(seconds.into()),
            expects: read_expected(settings)?,
            shown: read_shown(settings)?,
            commands: OneOrMany::list(settings.unsigned("command")?),
            first_phase: settings.optional("first_phase")?.unwrap_or(1),
            measures: measures::read(settings)?,
            allows_partial: settings.optional("partial")?.unwrap_or(false),
            units: settings.optional("units")?,
            folder: None,
            place: place.ok_or_else(missing)?,
        })
    }

    fn program(&self) -> Option<&Program> {
        Some(self)
    }

    fn measures(&self) -> Vec<Measure> {
        let described = self.measures.iter().enumerate().map(|(position, declared)| Measure {
            whole_set_only: position > 0 || !self.scores_units(),
            ..declared.measure()
        });
        described.collect()
    }

    fn default_files(&self) -> &'static str {
        "*"
    }

    fn describe_format(&self) -> String {
        let wanted = match &self.expects[..] {
            [] => {
                "Send a zip of your files, or one bare file, as the competition's pages describe.".to_owned()
            }
            [name] => format!("Send the file `{name}`, bare or in a zip."),
            names => format!("Send a zip with these files: `{}`.", names.join("`, `")),
        };
        format!(
            "{wanted}\n\nThe organizers' own program scores it. What is in your files is checked only when that \
             program runs, so a dry run cannot tell whether they are right. If the program fails, you are told \
             why, and the entry is not charged.\n"
        )
    }

    fn load_gold(&self, files: &Files) -> Result<Vec<Unit>, Problems> {
        self.read_units(files)
    }

    fn units(&self, gold: &Vec<Unit>) -> Vec<Unit> {
        gold.clone()
    }

    fn expected_files(&self, _gold: &Vec<Unit>) -> Vec<String> {
        self.expects.clone()
    }

    fn read_prediction(&self, _gold: &Vec<Unit>, files: &Files, findings: &mut Findings) {
        for name in self.expects.iter().filter(|name| files.get(name).is_none()) {
            findings.errors.push(Problem::in_file(name, "this file is missing"));
        }
    }

    fn score(&self, gold: &Vec<Unit>, (): &()) -> Statistics {
        Statistics::blank(gold.len())
    }

    fn explain(&self, _gold: &Vec<Unit>, (): &(), _unit: usize) -> Explanation {
        Explanation::default()
    }

    /// A program's scores have no known best, so no unit can be called right or wrong.
    fn credits(&self, _statistics: &Statistics) -> Vec<f64> {
        Vec::new()
    }

    fn score_itself(&self, _gold: &Vec<Unit>) -> Result<Statistics, Problems> {
        Err(Problem::new("only the program knows what a perfect prediction is; give a `solution`").into())
    }

    fn sample_prediction(&self, _gold: &Vec<Unit>) -> Files {
        Files::default()
    }

    fn formula(&self, _measure: &str, columns: &Columns) -> Option<Formula> {
        Some(units::formula(columns))
    }
}
