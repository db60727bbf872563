//! `tallyard baseline`: a submission made by a reference system.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use tallyard_baselines::{Job, Progress, SYSTEMS, System};
use tallyard_scorer::Files;

use super::score::inputs::{self, ScorerArgs};

#[derive(clap::Args)]
#[command(mut_group("scorer_source", |group| group.required(false)))]
pub struct Args {
    /// The system
    #[arg(value_name = "NAME", value_parser = systems())]
    system: System,
    /// Training data with its answers: a file, a folder or a zip
    #[arg(long, value_name = "PATH")]
    train: Option<PathBuf>,
    /// The files to answer: a file, a folder or a zip
    #[arg(long, value_name = "PATH")]
    input: PathBuf,
    /// The folder to write the submission into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// The same seed always gives the same submission
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    scorer: ScorerArgs,
}

fn systems() -> impl TypedValueParser<Value = System> {
    let names = SYSTEMS.iter().map(|system| PossibleValue::new(system.name).help(system.summary));
    PossibleValuesParser::new(names).try_map(|name| System::named(&name).ok_or("unknown system"))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scorer = args.scorer.load_if_given()?;
    let train = args.train.as_deref().map(inputs::read).transpose()?;
    let input = inputs::read(&args.input)?;

    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}")?);
    let progress = |Progress { stage, done, total }| {
        bar.set_message(stage);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        // A log has no bar, and gets a line for each stage.
        if bar.is_hidden() && done == 1 {
            eprintln!("{stage}");
        }
    };
    let job = Job {
        train: train.as_ref(),
        input: &input,
        scorer: scorer.as_ref(),
        seed: args.seed,
        progress: &progress,
    };
    let submission = args.system.run(&job);
    bar.finish_and_clear();

    let submission = submission?;
    for source in args.train.iter().chain([&args.input]) {
        ensure_spared(source, &args.output, &submission)?;
    }
    write(&args.output, &submission)?;
    let files = if submission.len() == 1 { "file" } else { "files" };
    println!("Wrote {} {files} to {}", submission.len(), args.output.display());
    Ok(ExitCode::SUCCESS)
}

/// Predictions have the names of their inputs, so the wrong folder would destroy those.
fn ensure_spared(source: &Path, output: &Path, submission: &Files) -> anyhow::Result<()> {
    // A pipe has no place on the disk.
    let Ok(source) = source.canonicalize() else { return Ok(()) };
    for target in submission.names().map(|name| output.join(name)) {
        if target.canonicalize().is_ok_and(|existing| existing.starts_with(&source)) {
            bail!("{} is among the files that were read; choose another --output", target.display());
        }
    }
    Ok(())
}

fn write(output: &Path, submission: &Files) -> anyhow::Result<()> {
    for (name, bytes) in submission.iter() {
        let path = output.join(name);
        let written = std::fs::create_dir_all(path.parent().unwrap_or(output))
            .and_then(|()| std::fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
