//! From an upload to a round's scores. The server and `tallyard score --round` both go this way.

use tallyard_scorer::{Files, Prediction, Problems, Report, Statistics};

use crate::layout::{self, Routing, Target};
use crate::{Bundle, Round};

impl Bundle {
    /// Sorts an upload's files into a phase's subtasks, or takes `only` one subtask's. A round of active
    /// learning takes files only where it is named.
    pub fn route(&self, phase: &str, files: &Files, only: Option<&str>) -> Routing {
        let rounds = self.definition.rounds().filter(|round| round.phase == phase);
        let targets: Vec<Target<'_>> = rounds
            .filter(|round| round.active.is_none() || only == Some(&round.subtask))
            .map(|round| Target { subtask: self.subtask(round), gold: self.gold(round) })
            .collect();
        layout::route(files, &targets, only)
    }

    /// The files of an upload that is meant for this round alone, and their validation.
    pub fn admit(&self, round: &Round, upload: &Files) -> Result<(Files, Prediction), Problems> {
        let mut routing = self.route(&round.phase, upload, Some(&round.subtask));
        match routing.parts.pop() {
            Some((_, files)) if routing.problems.is_empty() => {
                self.gold(round).validate(&files).map(|prediction| (files, prediction))
            }
            _ => Err(routing.problems),
        }
    }

    /// What a round's program finds as its reference data.
    pub fn reference_files(&self, round: &Round) -> Files {
        layout::gold_as_given(&self.subtask(round).scorer, self.gold_files(round))
    }

    /// The official report and, where the gold is split, that on its public part.
    pub fn reports(&self, round: &Round, statistics: &Statistics) -> (Report, Option<Report>) {
        let report = |weights: Option<&[f64]>| {
            let report = self.subtask(round).scorer.report(statistics, weights);
            let scores =
                self.measures(round).iter().map(|measure| (&measure.name, report.scores.get(&measure.name)));
            // A team names its own sources, so a row for each would give single judgements away.
            let tables = if self.gold(round).judgements().is_some() { Vec::new() } else { report.tables };
            Report { scores: scores.collect(), tables, ..report }
        };
        let split = self.split(round);
        (
            report(split.map(|split| &*split.private)),
            split.map(|split| report(Some(&split.public)).without_absent_labels()),
        )
    }
}
