//! `tallyard baseline`: a submission made by a reference system.

pub mod oracle;
mod progress;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tallyard_baselines::{Job, SYSTEMS, System};
use tallyard_scorer::Files;

use self::progress::Display;
use super::folder;
use super::score::inputs::{self, ScorerArgs};
use super::terminal::print;
use crate::text::counted;

#[derive(clap::Args)]
#[command(mut_group("scorer_source", |group| group.required(false)))]
pub struct Args {
    /// The system
    #[arg(value_name = "NAME", value_parser = systems())]
    system: System,
    /// Training data with its answers, or resources such as a wordnet: a file, a folder or a zip
    #[arg(long, value_name = "PATH")]
    train: Option<PathBuf>,
    /// The files to answer: a file, a folder or a zip
    #[arg(long, value_name = "PATH")]
    input: PathBuf,
    /// The folder to write the submission into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// For definition mining: files that replace the English patterns and word lists
    #[arg(long, value_name = "PATH")]
    language: Option<PathBuf>,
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
    let language = args.language.as_deref().map(inputs::read).transpose()?;

    let submission = Display::during(|progress| {
        args.system.run(&Job {
            train: train.as_ref(),
            input: &input,
            scorer: scorer.as_ref(),
            language: language.as_ref(),
            seed: args.seed,
            progress,
        })
    })?;
    write(&args.output, &submission, args.train.iter().chain(&args.language).chain([&args.input]))?;
    print(&format!("Wrote {} to {}\n", counted(submission.len(), "file", "files"), args.output.display()))?;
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

/// `sources` are the paths that were read.
fn write<'a>(
    output: &Path,
    submission: &Files,
    mut sources: impl Iterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    sources.try_for_each(|source| ensure_spared(source, output, submission))?;
    folder::write(output, submission)
}
