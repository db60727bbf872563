//! What an import tells the organizer.

use std::cell::RefCell;
use std::fmt;

use serde::{Deserialize, Serialize};
use tallyard_scorer::{Problem, Problems};

use crate::plan::Platform;

/// Names files, so it is for organizers only.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// "CodaLab" or "Codabench".
    pub platform: String,
    pub dates: Vec<DateReading>,
    /// What the organizer should settle before opening.
    pub decisions: Vec<Note>,
    /// What works differently here.
    pub changes: Vec<Note>,
    pub left_out: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DateReading {
    /// Such as "Test opens".
    pub event: String,
    /// `None` for an end that follows from another date.
    pub written: Option<String>,
    pub understood: String,
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    /// In the manifest.
    pub line: Option<usize>,
    pub message: String,
}

impl Report {
    /// The notes under their headings, without the empty lists.
    pub fn sections(&self) -> Vec<(&'static str, &[Note])> {
        let all = [
            ("To decide", &self.decisions[..]),
            ("Different here", &self.changes[..]),
            ("Not carried over", &self.left_out[..]),
        ];
        all.into_iter().filter(|(_, notes)| !notes.is_empty()).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Dates")?;
        for DateReading { event, written, understood, remarks } in &self.dates {
            let written = written.as_ref().map(|text| format!(", written {text:?}")).unwrap_or_default();
            writeln!(out, "  {event}: {understood}{written}")?;
            remarks.iter().try_for_each(|remark| writeln!(out, "      {remark}"))?;
        }
        for (heading, notes) in self.sections() {
            writeln!(out, "\n{heading}")?;
            for Note { line, message } in notes {
                let line = line.map(|line| format!(" (line {line})")).unwrap_or_default();
                writeln!(out, "  - {message}{line}")?;
            }
        }
        Ok(())
    }
}

/// Collects the report, and the reasons for a refusal. Reading goes on after one, to find them all.
pub(crate) struct Log {
    manifest: String,
    report: RefCell<Report>,
    refusals: RefCell<Problems>,
}

impl Log {
    pub fn new(manifest: &str) -> Self {
        Self { manifest: manifest.to_owned(), report: RefCell::default(), refusals: RefCell::default() }
    }

    pub fn date(&self, reading: DateReading) {
        self.report.borrow_mut().dates.push(reading);
    }

    pub fn decide(&self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.report.borrow_mut().decisions.push(Note { line: line.into(), message: message.into() });
    }

    pub fn changed(&self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.report.borrow_mut().changes.push(Note { line: line.into(), message: message.into() });
    }

    pub fn left_out(&self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.report.borrow_mut().left_out.push(Note { line: line.into(), message: message.into() });
    }

    /// Always `None`, so that a reader can give up on a value and say why in one step.
    pub fn refuse<T>(&self, line: usize, message: impl Into<String>) -> Option<T> {
        let (problem, mut refusals) =
            (Problem::at(&self.manifest, line, message), self.refusals.borrow_mut());
        if !refusals.iter().any(|known| known.message == problem.message) {
            refusals.push(problem);
        }
        None
    }

    pub fn has_refusals(&self) -> bool {
        !self.refusals.borrow().is_empty()
    }

    pub fn refusals(&self) -> Problems {
        self.refusals.take()
    }

    /// Phases repeat their settings, so a note is kept only for its first line.
    pub fn into_report(self, platform: Platform) -> Report {
        let mut report = Report { platform: platform.name().to_owned(), ..self.report.take() };
        for notes in [&mut report.decisions, &mut report.changes, &mut report.left_out] {
            let mut seen = std::collections::HashSet::new();
            notes.sort_by_key(|note| note.line.unwrap_or(usize::MAX));
            notes.retain(|note| seen.insert(note.message.clone()));
        }
        report
    }
}
