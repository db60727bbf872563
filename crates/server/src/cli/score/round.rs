//! Scoring as a round of a competition does, from that competition's folder.

use std::path::Path;

use anyhow::{Context, anyhow};
use tallyard_competition::Bundle;
use tallyard_scorer::{Problems, Report, Scorer};

use super::inputs::read;
use super::reference::{refused, run, runner};
use crate::cli::programs::ProgramArgs;

/// `name` is `PHASE/SUBTASK`. Where the round has a public part, the report is on its private part.
pub fn score(
    name: &str,
    folder: &Path,
    sent: &Path,
    programs: &ProgramArgs,
) -> anyhow::Result<(Scorer, Problems, Report)> {
    let bundle = Bundle::load(read(folder)?)
        .map_err(|problems| anyhow!("{} cannot be used:\n{problems}", folder.display()))?;
    let round = name.split_once('/').and_then(|(phase, subtask)| bundle.definition.round(phase, subtask));
    let round = round.with_context(|| {
        let names: Vec<String> =
            bundle.definition.rounds().map(|round| format!("{}/{}", round.phase, round.subtask)).collect();
        format!("there is no round \"{name}\"; the rounds are {}", names.join(", "))
    })?;
    let (files, prediction) =
        bundle.admit(round, &read(sent)?).map_err(|problems| refused(sent, &problems))?;
    let scorer = &bundle.subtask(round).scorer;
    let statistics = match scorer.program() {
        Some(program) => {
            let gold = bundle.reference_files(round);
            run(program, &runner(programs)?, bundle.local_entry(round, &gold, &files), sent)?
        }
        None => prediction.score(),
    };
    let (report, _public) = bundle.reports(round, &statistics);
    Ok((scorer.clone(), prediction.warnings().clone(), report))
}
