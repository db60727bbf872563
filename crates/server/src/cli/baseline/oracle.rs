//! `tallyard oracle`: training labels and a bound for sentence extraction. It writes no submission.

use std::path::PathBuf;
use std::process::ExitCode;

use tallyard_baselines::Oracle;
use tallyard_scorer::RougeVariant;

use super::progress::Display;
use crate::cli::score::inputs;
use crate::cli::terminal::{aligned, print};

#[derive(clap::Args)]
pub struct Args {
    /// Tables with `id`, `term`, and a `paper` with a sentence on each line
    #[arg(long, value_name = "PATH")]
    input: PathBuf,
    /// Tables with `id` and the reference `text` [default: the input]
    #[arg(long, value_name = "PATH")]
    references: Option<PathBuf>,
    /// The folder to write the labels into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// The measure that a sentence must raise
    #[arg(long, value_enum, default_value = "rouge2", ignore_case = true)]
    measure: Measure,
    /// Write no labels for a query that does not end above this score, from 0 to 1
    #[arg(long, value_name = "SCORE", value_parser = parse_threshold)]
    threshold: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Measure {
    Rouge1,
    Rouge2,
    #[value(name = "rougeL")]
    RougeL,
}

fn parse_threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("expected a number from 0 to 1")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let papers = inputs::read(&args.input)?;
    let references = args.references.as_deref().map(inputs::read).transpose()?;
    let variant = match args.measure {
        Measure::Rouge1 => RougeVariant::N(1),
        Measure::Rouge2 => RougeVariant::N(2),
        Measure::RougeL => RougeVariant::L,
    };
    let oracle = Oracle { variant, threshold: args.threshold };
    let run =
        Display::during(|progress| oracle.run(&papers, references.as_ref().unwrap_or(&papers), progress))?;
    super::write(&args.output, &run.labels, args.references.iter().chain([&args.input]))?;
    let bounds = run.bounds.map(|(variant, bound)| vec![variant.to_string(), format!("{bound:.4}")]);
    print(&format!(
        "Wrote the labels of {} of {} queries to {}\n\
         The oracle reads the references, so its scores are a bound for extraction, and no baseline:\n{}",
        run.kept,
        run.queries,
        args.output.display(),
        aligned(&bounds)
    ))?;
    Ok(ExitCode::SUCCESS)
}
