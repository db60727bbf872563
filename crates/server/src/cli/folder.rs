//! `tallyard init` and `tallyard check`: a competition's folder, with no server.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use tallyard_competition::{Bundle, Findings, score_solutions};
use tallyard_scorer::{Files, Problems};

use super::programs::ProgramArgs;
use super::score::inputs;
use super::terminal::print;
use crate::text::counted;

#[derive(clap::Args)]
pub struct InitArgs {
    /// The scorer, such as classification, conll or rouge; an unknown name lists them all
    #[arg(long, value_name = "NAME", default_value = "classification")]
    preset: String,
    /// A new or empty folder, whose name becomes the competition's address
    #[arg(default_value = ".")]
    dir: PathBuf,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// The competition's folder, or a zip of it
    #[arg(default_value = ".")]
    pub(super) dir: PathBuf,
    #[command(flatten)]
    pub(super) programs: ProgramArgs,
}

pub fn init(InitArgs { preset, dir }: InitArgs) -> anyhow::Result<ExitCode> {
    let name = std::path::absolute(&dir)?.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = if words.is_empty() { "my-task".to_owned() } else { words.join("-") };
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    write_new(&dir, &tallyard_competition::starter(&preset, &slug, today)?)?;
    let dir = dir.to_string_lossy();
    let quoted = shlex::try_quote(&dir)?;
    print(&format!(
        "Wrote the competition \"{slug}\" to {dir}.\n\
         Put your own data in place of the examples, edit competition.toml, and then run:\n  \
         tallyard check {quoted}\n  tallyard push {quoted}\n"
    ))?;
    Ok(ExitCode::SUCCESS)
}

pub fn check(CheckArgs { dir, programs }: CheckArgs) -> anyhow::Result<ExitCode> {
    let (mut text, findings) = match Bundle::load(inputs::read(&dir)?) {
        Ok(bundle) => {
            let mut findings = tallyard_competition::check(&bundle, &[]);
            (rounds(&bundle) + &solutions(&bundle, &programs, &mut findings), findings)
        }
        Err(errors) => (String::new(), Findings { errors, warnings: Problems::default() }),
    };
    for (severity, problems) in [("warning", &findings.warnings), ("error", &findings.errors)] {
        text.extend(problems.to_string().lines().map(|line| format!("{severity}: {line}\n")));
    }
    let errors = counted(findings.errors.total(), "error", "errors");
    print(&format!("{text}{errors}, {}\n", counted(findings.warnings.total(), "warning", "warnings")))?;
    Ok(if findings.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What each solution scores. Those that fail become warnings.
fn solutions(bundle: &Bundle, programs: &ProgramArgs, findings: &mut Findings) -> String {
    let has_programs = bundle.definition.subtasks.iter().any(|subtask| subtask.program.is_some());
    let runner = if has_programs { programs.runner() } else { Err(String::new()) };
    let tests = score_solutions(bundle, runner.as_ref().map_err(String::as_str));
    findings.warnings.extend(tests.warnings);
    let lines = tests.scores.iter().filter_map(|(round, scores)| {
        let (measure, value) = scores.iter().next()?;
        Some(format!("{round}: the solution scores {measure} = {:.4}\n", value?))
    });
    lines.collect()
}

/// Each round's window as it was understood, so that a wrong date is seen before it matters.
fn rounds(bundle: &Bundle) -> String {
    let definition = &bundle.definition;
    let lines = definition.rounds().map(|round| {
        let closes = round.window.closes.map(|closes| format!(" until {}", definition.zone.format(closes)));
        let opens = definition.zone.format(round.window.opens);
        format!("{}/{}: from {opens}{}\n", round.phase, round.subtask, closes.unwrap_or_default())
    });
    lines.collect()
}

/// Writes files into a folder, unless that would overwrite any.
pub(super) fn write_new(dir: &Path, files: &Files) -> anyhow::Result<()> {
    if let Some(path) = files.names().map(|name| dir.join(name)).find(|path| path.exists()) {
        bail!("{} exists, so nothing was written; name a new folder", path.display());
    }
    write(dir, files)
}

pub(super) fn write(dir: &Path, files: &Files) -> anyhow::Result<()> {
    for (name, content) in files.iter() {
        let path = dir.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| std::fs::write(&path, content))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
