//! `tallyard score`: one prediction against gold, with no server.

pub mod inputs;
pub mod reference;
mod render;
mod round;

use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tallyard_scorer::{Confusion, Counts, Scores, Table};

use self::reference::{Reference, Scored};
use crate::cli::programs::ProgramArgs;
use crate::cli::terminal::{print, print_json, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scorer: inputs::ScorerArgs,
    /// Score as this round does; GOLD is then the competition's folder
    #[arg(long, value_name = "PHASE/SUBTASK", group = "scorer_source", conflicts_with = "settings")]
    round: Option<String>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// The right answers: a file, a folder or a zip
    gold: PathBuf,
    /// A system's answers: a file, a folder or a zip
    prediction: PathBuf,
    #[command(flatten)]
    programs: ProgramArgs,
}

#[derive(Serialize)]
struct Output<'a> {
    signature: &'a str,
    primary: &'a str,
    scores: &'a Scores,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    warnings: Vec<&'a str>,
    tables: &'a [Table],
    #[serde(skip_serializing_if = "Option::is_none")]
    confusion: Option<&'a Confusion>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (scorer, warnings, report) = match &args.round {
        Some(name) => round::score(name, &args.gold, &args.prediction, &args.programs)?,
        None => {
            let reference = Reference::load(args.scorer.load()?, &args.gold, &args.programs)?;
            let Scored { statistics, warnings } = reference.score(&args.prediction)?;
            let report = reference.scorer.report(&statistics, None);
            (reference.scorer, warnings, report)
        }
    };
    let warnings = warnings.to_string();

    if args.json {
        let output = Output {
            signature: scorer.signature(),
            primary: report.scores.iter().next().map_or("", |(name, _)| name),
            scores: &report.scores,
            counts: report.counts,
            warnings: warnings.lines().collect(),
            tables: &report.tables,
            confusion: report.confusion.as_ref(),
        };
        print_json(&output)?;
    } else {
        warn(warnings.lines())?;
        print(&render::report(&scorer, &report))?;
    }
    Ok(ExitCode::SUCCESS)
}
