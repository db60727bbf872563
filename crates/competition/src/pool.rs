//! Active learning: the documents whose labels a team may ask for, and its predictions at each size.

use std::collections::{BTreeMap, BTreeSet};

use tallyard_scorer::{Files, Gold, Problem, Problems};

use crate::{Bundle, Round, layout, paths};

/// What an active-learning round offers. A document is the files that differ only in their extension.
pub struct Pool<'a> {
    /// The training sizes, from the smallest, which is that of the seed set.
    pub sizes: Vec<usize>,
    labelled: Files,
    documents: BTreeSet<String>,
    gold: &'a Gold,
}

fn document_of(path: &str) -> &str {
    path.strip_suffix(paths::extension(path)).and_then(|rest| rest.strip_suffix('.')).unwrap_or(path)
}

impl<'a> Pool<'a> {
    /// `None` unless the round is one of active learning.
    pub fn of(bundle: &'a Bundle, round: &Round) -> Option<Self> {
        let sizes = bundle
            .subtask(round)
            .scorer
            .sizes()?
            .each
            .iter()
            .filter_map(|(size, _)| usize::try_from(*size).ok());
        let labelled = bundle.gold_files(&round.as_pool()?);
        let documents = labelled.names().map(|name| document_of(name).to_owned()).collect();
        Some(Self { sizes: sizes.collect(), labelled, documents, gold: bundle.gold(round) })
    }

    /// By name.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = &str> {
        self.documents.iter().map(String::as_str)
    }

    /// What every team starts with: the first documents by name.
    pub fn seed(&self) -> impl Iterator<Item = &str> {
        self.documents().take(self.sizes[0])
    }

    /// The document that a team means, with or without an extension.
    pub fn find(&self, typed: &str) -> Option<&str> {
        self.documents.get(typed).or_else(|| self.documents.get(document_of(typed))).map(String::as_str)
    }

    pub fn labels(&self, documents: &BTreeSet<String>) -> Files {
        self.labelled.filter(|name| documents.contains(document_of(name)))
    }

    /// Validates the prediction for one size. Returns its files, inside that size's folder, and its warnings.
    pub fn check_step(&self, size: usize, upload: &Files) -> Result<(Files, Problems), Problems> {
        let folder = format!("{size}/");
        let expected = self.gold.expected_files();
        let expected: Vec<String> =
            expected.iter().filter_map(|name| name.strip_prefix(&folder)).map(str::to_owned).collect();
        let found = layout::named(upload, &expected);
        let step: Files =
            found.iter().map(|(name, bytes)| (format!("{folder}{name}"), bytes.clone())).collect();
        // The scorer takes only whole curves, so the sample stands in for the other sizes.
        let others = self.gold.sample_prediction().filter(|name| !name.starts_with(&folder));
        let own = |problems: &Problems| -> Problems {
            let as_sent = |problem: &Problem| match &problem.file {
                Some(file) => {
                    let name = Some(file.strip_prefix(&folder)?).filter(|name| !name.is_empty());
                    Some(Problem { file: name.map(str::to_owned), ..problem.clone() })
                }
                None => Some(problem.clone()),
            };
            problems.iter().filter_map(as_sent).collect()
        };
        match self.gold.validate(&curve([&others, &step])) {
            Ok(prediction) => Ok((step, own(prediction.warnings()))),
            Err(problems) => Err(Some(own(&problems)).filter(|own| !own.is_empty()).unwrap_or(problems)),
        }
    }
}

/// One upload made of the steps' files.
pub fn curve<'a>(steps: impl IntoIterator<Item = &'a Files>) -> Files {
    let files: BTreeMap<&str, _> = steps.into_iter().flat_map(Files::iter).collect();
    files.into_iter().map(|(name, bytes)| (name.to_owned(), bytes.clone())).collect()
}
