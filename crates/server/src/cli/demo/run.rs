//! A reference system's predictions, made as a participant would make them: from what is given, never from gold.

use anyhow::{Context, ensure};
use serde::Deserialize;
use tallyard_baselines::{Job, System};
use tallyard_competition::{Bundle, Round, archive};
use tallyard_scorer::{Files, Scorer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub phase: String,
    /// Without any, all of the phase that the run can enter.
    #[serde(default)]
    subtasks: Vec<String>,
    #[serde(default)]
    pub track: String,
    #[serde(default)]
    pub days_ago: u32,
    pub system: String,
    /// The system that chooses documents. A run with one plays active learning, and nothing else.
    pub sampling: Option<String>,
    /// Trains on the public files whose names contain one of these. Without any, on all of them.
    #[serde(default)]
    train: Vec<String>,
    #[serde(default)]
    seed: u64,
}

impl Run {
    pub fn description(&self) -> String {
        let data = match &self.sampling {
            Some(sampling) => format!("the choices of {sampling}"),
            None if self.train.is_empty() => "all the data".to_owned(),
            None => self.train.join(" and "),
        };
        format!("The {} system, trained on {data}", self.system)
    }

    /// A baseline enters a round of active learning only by naming it, and sends its whole curve.
    pub fn only_subtask(&self) -> Option<String> {
        self.subtasks.first().filter(|_| self.subtasks.len() == 1).cloned()
    }

    pub fn rounds<'a>(&self, bundle: &'a Bundle) -> anyhow::Result<Vec<&'a Round>> {
        let phase = bundle.definition.phase(&self.phase);
        let phase = phase.with_context(|| format!("there is no phase {}", self.phase))?;
        let is_entered = |round: &&Round| match self.subtasks.is_empty() {
            true => round.active.is_some() == self.sampling.is_some(),
            false => self.subtasks.contains(&round.subtask),
        };
        let rounds: Vec<_> = phase.rounds.iter().filter(is_entered).collect();
        ensure!(rounds.len() >= self.subtasks.len().max(1), "the run cannot enter all of its subtasks");
        Ok(rounds)
    }

    /// A zip with a folder for each subtask.
    pub fn submission(&self, bundle: &Bundle) -> anyhow::Result<Vec<u8>> {
        let is_wanted =
            |name: &str| self.train.is_empty() || self.train.iter().any(|part| name.contains(part.as_str()));
        let train = bundle.public_files().filter(is_wanted);
        let mut submission = Files::default();
        for round in self.rounds(bundle)? {
            let scorer = &bundle.subtask(round).scorer;
            for (train, input) in folds(scorer, &train, &bundle.inputs(round))? {
                for (folder, train) in sizes(scorer, train)? {
                    for (name, bytes) in self.apply(&self.system, scorer, &train, &input)?.iter() {
                        submission.insert(format!("{}/{folder}{name}", round.subtask), bytes.clone());
                    }
                }
            }
        }
        Ok(archive::write_zip(&submission))
    }

    pub fn apply(
        &self,
        system: &str,
        scorer: &Scorer,
        train: &Files,
        input: &Files,
    ) -> anyhow::Result<Files> {
        let system = System::named(system).with_context(|| format!("there is no system {system}"))?;
        let job = Job {
            train: Some(train),
            input,
            scorer: Some(scorer),
            language: None,
            seed: self.seed,
            progress: &|_| {},
        };
        Ok(system.run(&job)?)
    }
}

/// The training files and the inputs of each fold, which is a file or a folder of the fold's name.
fn folds(scorer: &Scorer, train: &Files, input: &Files) -> anyhow::Result<Vec<(Files, Files)>> {
    let Some(folds) = scorer.folds() else { return Ok(vec![(train.clone(), input.clone())]) };
    let split = |fold: &str| {
        let is_in_fold = |name: &str| name.split(['/', '.']).any(|part| part == fold);
        let others = train.filter(|name| !is_in_fold(name));
        ensure!(
            others.len() < train.len(),
            "no training file is named after {fold}, so none can be held out"
        );
        Ok((others, input.filter(is_in_fold)))
    };
    folds.each.iter().map(|(fold, _)| split(fold)).collect()
}

/// The folder of each point of a learning curve, and its training files: the first by name.
fn sizes(scorer: &Scorer, train: Files) -> anyhow::Result<Vec<(String, Files)>> {
    let Some(sizes) = scorer.sizes() else { return Ok(vec![(String::new(), train)]) };
    let subset = |size: u64| {
        let size = usize::try_from(size)?;
        ensure!(size <= train.len(), "there are fewer than {size} training files");
        let first = train.iter().take(size).map(|(name, bytes)| (name.to_owned(), bytes.clone()));
        Ok((format!("{size}/"), first.collect::<Files>()))
    };
    sizes.each.iter().map(|(size, _)| subset(*size)).collect()
}
