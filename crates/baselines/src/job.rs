//! What a system is given.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use tallyard_scorer::worksheet::{Subject, Worksheet};
use tallyard_scorer::{Files, Problem, Problems, Scorer};

use crate::defteval;

/// How far a stage of a long run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

pub struct Job<'a> {
    pub train: Option<&'a Files>,
    pub input: &'a Files,
    /// Tells a general system the task's format.
    pub scorer: Option<&'a Scorer>,
    /// Replaces the English patterns and word lists of definition mining, file by file.
    pub language: Option<&'a Files>,
    pub seed: u64,
    pub progress: &'a dyn Fn(Progress),
}

/// The part of a job that belongs to its scorer's task.
pub(crate) struct Task {
    pub worksheet: Worksheet,
    pub train: Files,
    pub input: Files,
}

impl Job<'_> {
    pub(crate) fn train(&self) -> Result<&Files, Problem> {
        self.train.ok_or_else(|| Problem::new("this system needs training data; give it with --train"))
    }

    /// A generator whose numbers are the same on every platform.
    pub(crate) fn generator(&self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed)
    }

    /// Reports progress as the items are taken.
    pub(crate) fn each<Items: IntoIterator<IntoIter: ExactSizeIterator>>(
        &self,
        stage: &'static str,
        items: Items,
    ) -> impl Iterator<Item = Items::Item> {
        let items = items.into_iter();
        let total = items.len();
        items.enumerate().map(move |(done, item)| {
            (self.progress)(Progress { stage, done: done + 1, total });
            item
        })
    }

    pub(crate) fn scorer(&self) -> Result<&Scorer, Problem> {
        self.scorer.ok_or_else(|| {
            Problem::new("this system needs to know the task's format; give it with --preset or --scorer")
        })
    }

    /// The input files of the scorer's task or, without a scorer, all.
    pub(crate) fn own_input(&self) -> Result<Files, Problem> {
        let Some(scorer) = self.scorer else { return Ok(self.input.clone()) };
        or_lone(scorer, self.input.filter(|name| scorer.reads(name)), self.input, "input")
    }

    pub(crate) fn task(&self) -> Result<Task, Problems> {
        let scorer = self.scorer()?;
        let worksheet = scorer.worksheet()?;
        let own = |files: &Files| files.filter(|name| scorer.reads(name));
        let given = self.train()?;
        let mut train = own(given);
        if train.is_empty() && given.names().any(defteval::is_deft) {
            // The DEFT corpus comes in one format, from which those of its subtasks are cut.
            train = own(&defteval::convert(given)?);
        }
        let train = or_lone(scorer, train, given, "training")?;
        // Queries, and the texts of templates, are in other formats than their answers.
        let input = match (&worksheet, own(self.input)) {
            (Worksheet::Rankings(_), _) => self.input.clone(),
            (Worksheet::Items(items), own) if own.is_empty() && items.subject() == Subject::Document => {
                self.input.clone()
            }
            _ => self.own_input()?,
        };
        Ok(Task { worksheet, train, input })
    }
}

/// A lone file is taken whatever its name.
fn or_lone(scorer: &Scorer, chosen: Files, all: &Files, what: &str) -> Result<Files, Problem> {
    match chosen.is_empty() {
        false => Ok(chosen),
        true if all.len() == 1 => Ok(all.clone()),
        true => Err(Problem::new(format!("no {what} file matches {}", scorer.files()))),
    }
}
