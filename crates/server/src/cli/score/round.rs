//! Scoring as a round of a competition does, from that competition's folder.

use std::path::Path;

use anyhow::{Context, anyhow};
use tallyard_competition::Bundle;
use tallyard_scorer::{Prediction, Report, Scorer};

use super::inputs::read;

/// `name` is `PHASE/SUBTASK`. Where the round has a public part, the report is on its private part.
pub fn score(name: &str, folder: &Path, sent: &Path) -> anyhow::Result<(Scorer, Prediction, Report)> {
    let bundle = Bundle::load(read(folder)?)
        .map_err(|problems| anyhow!("{} cannot be used:\n{problems}", folder.display()))?;
    let round = name.split_once('/').and_then(|(phase, subtask)| bundle.definition.round(phase, subtask));
    let round = round.with_context(|| {
        let names: Vec<String> =
            bundle.definition.rounds().map(|round| format!("{}/{}", round.phase, round.subtask)).collect();
        format!("there is no round \"{name}\"; the rounds are {}", names.join(", "))
    })?;
    let mut routing = bundle.route(&round.phase, &read(sent)?, Some(&round.subtask));
    let prediction = match routing.parts.pop() {
        Some((_, files)) if routing.problems.is_empty() => bundle.gold(round).validate(&files),
        _ => Err(routing.problems),
    };
    let prediction = prediction
        .map_err(|problems| anyhow!("the prediction {} is refused:\n{problems}", sent.display()))?;
    let (report, _public) = bundle.reports(round, &prediction.score());
    Ok((bundle.subtask(round).scorer.clone(), prediction, report))
}
