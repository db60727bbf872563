//! From what a program wrote to its scores, or to why it has none.

use bytes::Bytes;

use super::{Program, measures, scores, units};
use crate::problem::quoted;
use crate::statistics::StatisticsBuilder;
use crate::{Files, Statistics};

/// What a program writes here is shown to the team, and makes the run a failure.
const REASON_FILE: &str = "failure_reason.txt";
const LONGEST_REASON: usize = 2_000;
pub(super) const LONGEST_LINE: usize = 300;
const DETAILS_FILE: &str = "detailed_results.html";
const CHECK_FILES: &str = "Check that your files have the names and the form that the competition asks for.";

/// Why a run gave no scores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// For the team: the program's own words for it, or else words that depend on nothing that it wrote.
    pub reason: String,
    /// For organizers. It may quote the program's output.
    pub cause: String,
}

/// All that came of scoring one entry. The logs and the output may hold gold.
pub struct Run {
    pub result: Result<Statistics, Failure>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub output: Files,
    pub elapsed: std::time::Duration,
}

impl Failure {
    pub(super) fn of_program(cause: impl ToString) -> Self {
        let reason = format!("The scoring program could not score this entry. {CHECK_FILES}");
        Self { reason, cause: cause.to_string() }
    }

    /// The failure that a program has reported in its own words, if any.
    pub(super) fn reported_in(output: &Files) -> Option<Self> {
        let text = String::from_utf8_lossy(output.get(REASON_FILE)?);
        let reason = printable(text.trim(), LONGEST_REASON);
        (!reason.is_empty()).then(|| Self { reason, cause: format!("the program wrote {REASON_FILE}") })
    }
}

impl Run {
    /// The statistics, or all that an organizer needs to see why there are none.
    pub fn into_statistics(self) -> Result<Statistics, String> {
        const QUOTED_LINES: usize = 12;
        let log = String::from_utf8_lossy(if self.stderr.is_empty() { &self.stdout } else { &self.stderr });
        self.result.map_err(|Failure { reason, cause }| {
            let lines: Vec<&str> = log.lines().collect();
            let last = lines[lines.len().saturating_sub(QUOTED_LINES)..].iter();
            let quoted: String =
                last.map(|line| format!("\n  | {}", printable(line, LONGEST_LINE))).collect();
            format!("{cause}{quoted}\n  A team would be told: {reason}")
        })
    }
}

/// The page of detailed results among a program's output.
pub fn details(output: &Files) -> Option<&Bytes> {
    let is_page =
        |name: &str, bytes: &Bytes| name.ends_with(".html") && !bytes.is_empty() && !is_private(name);
    let pages = output.iter().filter(|(name, bytes)| is_page(name, bytes));
    pages.min_by_key(|(name, _)| (*name != DETAILS_FILE, name.contains('/'))).map(|(_, bytes)| bytes)
}

/// The output that a team may be given. Scores reach it only by the leaderboard's rules.
pub fn output_for_team(output: &Files) -> Files {
    output.filter(|name| !is_private(name) && !["scores.json", "scores.txt", units::FILE].contains(&name))
}

/// A program's text, cut short, and without what could steer a terminal.
pub(super) fn printable(text: &str, longest: usize) -> String {
    text.chars().filter(|&c| c == '\n' || c == '\t' || !c.is_control()).take(longest).collect()
}

fn is_private(name: &str) -> bool {
    name.starts_with("private/")
}

impl Program {
    /// Reads the output folder of a run that ended well.
    pub fn read_output(&self, gold: &Files, output: &Files) -> Result<Statistics, Failure> {
        if let Some(failure) = Failure::reported_in(output) {
            return Err(failure);
        }
        let file = self.contract.score_files().into_iter().find_map(|name| output.entry(name));
        let (name, bytes) =
            file.ok_or_else(|| Failure::of_program("it wrote no scores.json or scores.txt"))?;
        let written = scores::read(name, bytes).map_err(Failure::of_program)?;
        let value = |name: &str| written.get(name).or_else(|| written.get(name.trim())).copied().flatten();
        let values = measures::values(&self.measures, value);

        let primary = values[0];
        let is_partial = self.allows_partial && !self.scores_units() && values.iter().any(Option::is_some);
        if primary.is_none() && !is_partial {
            let lacking =
                self.measures.iter().zip(&values).filter(|(it, value)| value.is_none() && !it.is_computed());
            let lacking: Vec<String> = lacking.take(20).map(|(measure, _)| quoted(&measure.name)).collect();
            let found: Vec<String> = written.keys().take(20).map(|name| quoted(name)).collect();
            let found = if found.is_empty() { "nothing".to_owned() } else { found.join(", ") };
            return Err(Failure {
                reason: format!("The scoring program gave this entry no main score. {CHECK_FILES}"),
                cause: format!("{name} has no finite number for {}; it names {found}", lacking.join(", ")),
            });
        }
        let mut builder = StatisticsBuilder::default();
        for (measure, value) in self.measures.iter().zip(values) {
            builder.whole_set(&measure.name, value);
        }
        if let Some(primary) = primary.filter(|_| self.scores_units()) {
            let units = self.read_units(gold).map_err(Failure::of_program)?;
            units::add(&mut builder, &units, output, primary).map_err(Failure::of_program)?;
        }
        Ok(builder.finish())
    }
}
