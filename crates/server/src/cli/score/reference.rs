//! Gold that predictions are scored against, by a built-in scorer or by a program.

use std::path::Path;

use anyhow::{Context, anyhow};
use tallyard_competition::layout;
use tallyard_scorer::program::{Entry, Program, Runner};
use tallyard_scorer::{Files, Gold, Problems, Scorer, Statistics};

use super::inputs::read;
use crate::cli::programs::ProgramArgs;

pub struct Reference {
    pub scorer: Scorer,
    pub gold: Gold,
    files: Files,
    runner: Option<Runner>,
}

pub struct Scored {
    pub statistics: Statistics,
    pub warnings: Problems,
}

impl Reference {
    /// An empty folder is the gold of a program that needs none.
    pub fn load(scorer: Scorer, path: &Path, programs: &ProgramArgs) -> anyhow::Result<Self> {
        let is_empty =
            scorer.program().is_some() && path.read_dir().is_ok_and(|mut files| files.next().is_none());
        let files = if is_empty { Files::default() } else { layout::gold_for(&scorer, &read(path)?) };
        let gold = scorer.load_gold(&files);
        let gold =
            gold.map_err(|problems| anyhow!("the gold {} cannot be used:\n{problems}", path.display()))?;
        let runner = scorer.program().map(|_| runner(programs)).transpose()?;
        Ok(Self { scorer, gold, files, runner })
    }

    pub fn score(&self, path: &Path) -> anyhow::Result<Scored> {
        let files = layout::prediction_for(&self.scorer, &self.gold, &read(path)?);
        let prediction = self.gold.validate(&files).map_err(|problems| refused(path, &problems))?;
        let statistics = match self.scorer.program().zip(self.runner.as_ref()) {
            Some((program, runner)) => run(program, runner, Entry::local(&self.files, &files), path)?,
            None => prediction.score(),
        };
        Ok(Scored { statistics, warnings: prediction.warnings().clone() })
    }
}

pub fn refused(path: &Path, problems: &Problems) -> anyhow::Error {
    anyhow!("the prediction {} is refused:\n{problems}", path.display())
}

pub fn runner(programs: &ProgramArgs) -> anyhow::Result<Runner> {
    programs.runner().map_err(anyhow::Error::msg)
}

pub fn run(program: &Program, runner: &Runner, entry: Entry<'_>, sent: &Path) -> anyhow::Result<Statistics> {
    runner
        .runtime(&program.runtime)
        .map_err(|unknown| anyhow!("{unknown}; add one with --runtime NAME=FOLDER"))?;
    let statistics = program.run(runner, entry, None)?.into_statistics().map_err(anyhow::Error::msg);
    statistics.with_context(|| format!("the scoring program failed on {}", sent.display()))
}
