//! Sorting an upload's files into subtasks, and validating them. Admission and the worker share this.

use tallyard_competition::{Bundle, archive};
use tallyard_scorer::{Files, Prediction, Problems};

use crate::error::{Fault, Kind, Refusal, Result};

pub struct Inspection {
    pub parts: Vec<InspectedPart>,
    /// Why files could not be given to subtasks.
    pub problems: Problems,
    pub unpacked_bytes: usize,
    ignored: Vec<String>,
}

pub struct InspectedPart {
    pub subtask: String,
    pub digest: String,
    /// `None` for a subtask that was not to be validated.
    pub prediction: Option<Result<Prediction, Problems>>,
}

impl Inspection {
    /// Validates only the `wanted` subtasks: messages about a round that is not open would show its inputs.
    pub fn of(bundle: &Bundle, phase: &str, files: &Files, only: Option<&str>, wanted: &[String]) -> Self {
        let routing = bundle.route(phase, files, only);
        let parts = routing.parts.into_iter().map(|(subtask, files)| {
            let round = bundle.definition.round(phase, &subtask).filter(|_| wanted.contains(&subtask));
            let prediction = round.map(|round| bundle.gold(round).validate(&files));
            InspectedPart { digest: archive::digest(&files), prediction, subtask }
        });
        let unpacked_bytes = files.iter().map(|(_, content)| content.len()).sum();
        Self { parts: parts.collect(), problems: routing.problems, unpacked_bytes, ignored: routing.ignored }
    }

    pub(super) fn ensure_routed(self) -> Result<Self> {
        if self.problems.is_empty() && !self.parts.is_empty() {
            return Ok(self);
        }
        let detail = "The upload's files could not be matched to subtasks. Nothing was charged.";
        Err(Refusal::new(Kind::Invalid, "invalid_layout", detail).with_problems(&self.problems).into())
    }

    pub(super) fn warnings(&self) -> Vec<Fault> {
        const NAMED: usize = 10;
        let mut warnings: Vec<Fault> = self
            .ignored
            .iter()
            .take(NAMED)
            .map(|file| Fault {
                file: Some(file.clone()),
                ..Fault::new(None, "ignored: it belongs to no subtask of this upload")
            })
            .collect();
        if self.ignored.len() > NAMED {
            warnings.push(Fault::new(None, format!("and {} more ignored", self.ignored.len() - NAMED)));
        }
        for part in &self.parts {
            if let Some(Ok(prediction)) = &part.prediction {
                let subtask = Some(part.subtask.as_str());
                warnings.extend(Fault::list(subtask, prediction.warnings()));
                let omitted = prediction.warnings().omitted();
                warnings.extend(
                    (omitted > 0).then(|| Fault::new(subtask, format!("and {omitted} more warnings"))),
                );
            }
        }
        warnings
    }
}
