//! From what a program wrote to its scores, or to why it has none.

use bytes::Bytes;

use super::scores::{Score, Written};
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
        let values =
            measures::values(&self.measures, |name: &str| score(&written, name)?.as_ref().ok().copied());

        let primary = values[0];
        let is_partial = self.allows_partial && !self.scores_units() && values.iter().any(Option::is_some);
        if primary.is_none() && !is_partial {
            let lacking =
                self.measures.iter().zip(&values).filter(|(it, value)| value.is_none() && !it.is_computed());
            let lacking = lacking.map(|(measure, _)| measure.name.as_str());
            return Err(Failure {
                reason: format!("The scoring program gave this entry no main score. {CHECK_FILES}"),
                cause: format!("{name} has no finite number for {}", faults(&written, lacking)),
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

fn score<'a>(written: &'a Written, measure: &str) -> Option<&'a Score> {
    written.get(measure).or_else(|| written.get(measure.trim()))
}

/// What was written for each of these measures, and what to do about it.
fn faults<'a>(written: &Written, measures: impl Iterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let found = |measure| score(written, measure)?.as_ref().err();
    let measures: Vec<&str> = measures.take(LISTED).collect();
    let fault = |&measure: &&'a str| match found(measure) {
        Some(text) => format!("{} (found {})", quoted(measure), quoted(text)),
        None => format!("{} (missing)", quoted(measure)),
    };
    let mut message = measures.iter().map(fault).collect::<Vec<_>>().join(", ");
    if measures.iter().any(|&measure| found(measure).is_some()) {
        message += "; a score must be a plain number, such as 0.85";
    }
    if measures.iter().any(|&measure| found(measure).is_none()) {
        let names: Vec<String> = written.keys().take(LISTED).map(|name| quoted(name)).collect();
        message +=
            &format!("; it names {}", if names.is_empty() { "nothing".to_owned() } else { names.join(", ") });
    }
    message
}
