//! `tallyard score`: one prediction against gold, with no server.

pub mod inputs;
mod render;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tallyard_scorer::{Confusion, Counts, Scores, Table};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scorer: inputs::ScorerArgs,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// The right answers: a file, a folder or a zip
    gold: PathBuf,
    /// A system's answers: a file, a folder or a zip
    prediction: PathBuf,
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
    let scorer = args.scorer.load()?;
    let gold = inputs::load_gold(&scorer, &args.gold)?;
    let prediction = inputs::load_prediction(&scorer, &gold, &args.prediction)?;
    let report = scorer.report(&prediction.score(), None);
    let warnings = prediction.warnings().to_string();

    if args.json {
        let output = Output {
            signature: scorer.signature(),
            primary: &scorer.measures()[0].name,
            scores: &report.scores,
            counts: report.counts,
            warnings: warnings.lines().collect(),
            tables: &report.tables,
            confusion: report.confusion.as_ref(),
        };
        print(io::stdout(), &(serde_json::to_string(&output)? + "\n"))?;
    } else {
        print(
            io::stderr(),
            &warnings.lines().flat_map(|line| ["warning: ", line, "\n"]).collect::<String>(),
        )?;
        print(io::stdout(), &render::report(&scorer, &report))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A reader that stops early, as `head` does, is no failure.
pub fn print(mut out: impl Write, text: &str) -> io::Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
