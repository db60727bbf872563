//! Turns CodaLab and Codabench bundles into competition folders.
//!
//! Each platform's manifest is read into one plan, from which the folder is written. Nothing is
//! dropped in silence: a key that no reader asked for ends up in the [`Report`]. Where a faithful
//! folder would give answers away, the safe one is written, and the report asks for a decision.
//! Nothing here reads a clock or a disk.

mod codabench;
mod codalab;
mod columns;
mod folder;
mod manifest;
mod names;
mod pages;
mod plan;
mod reading;
mod report;
mod schedule;
mod secrecy;
mod source;

use jiff::Timestamp;
use tallyard_competition::archive::Limits;
use tallyard_scorer::{Files, Problems};

use crate::manifest::{Table, yaml};
use crate::report::Log;
pub use crate::report::{DateReading, Note, Report};
use crate::source::Source;

#[derive(Clone, Debug)]
pub struct Options {
    /// By default, it is made from the title.
    pub slug: Option<String>,
    /// Takes a bundle that runs participants' code, as one whose participants send predictions.
    pub results_only: bool,
    /// Lists the competition as a draft, whatever the bundle says.
    pub draft: bool,
    /// Only for telling that every phase is over.
    pub now: Timestamp,
    /// For all the zips inside the bundle together, and for the folder that is made.
    pub limits: Limits,
}

impl Options {
    pub fn at(now: Timestamp) -> Self {
        Self { slug: None, results_only: false, draft: false, now, limits: Limits::competition() }
    }
}

pub struct Imported {
    pub slug: String,
    /// A competition folder, which is yet to be checked.
    pub files: Files,
    pub report: Report,
}

/// Converts a bundle, or lists all that keeps it from being converted.
pub fn import(bundle: &Files, options: &Options) -> Result<Imported, Problems> {
    let source = Source::open(bundle, options.limits)?;
    let log = Log::new(source.manifest_name());
    let document = yaml::parse(&source.manifest_text(&log)?, &log).ok_or_else(|| log.refusals())?;
    let top = Table::top(&document, &log).ok_or_else(|| log.refusals())?;

    let version = top.get("version");
    let is_second = match version.and_then(|field| Some((field, field.line_of_text()?))) {
        None => top.has("tasks") && top.has("leaderboards"),
        Some((_, number)) if matches!(number.as_str(), "1" | "1.0" | "1.5") => false,
        Some((_, number)) if matches!(number.as_str(), "2" | "2.0") => true,
        Some((field, number)) => {
            field.refuse::<()>(format!("only versions 1, 1.5 and 2 are known, not {number:?}"));
            return Err(log.refusals());
        }
    };
    let read = if is_second { codabench::read } else { codalab::read };
    let plan = read(top, &source, options);
    let mut plan = plan.filter(|_| !log.has_refusals()).ok_or_else(|| log.refusals())?;

    schedule::settle(&mut plan, options.now, &log);
    secrecy::keep_blind_phases_blind(&mut plan.phases, &log);
    secrecy::publish_practice_gold(&mut plan.phases, &log);
    let slug = options.slug.clone().unwrap_or_else(|| names::slug(&plan.title, "competition"));
    let files = folder::write(&plan, &slug, options, &log)?;
    Ok(Imported { slug, files, report: log.into_report(plan.platform) })
}
