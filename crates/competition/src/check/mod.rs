//! What would spoil a campaign although its folder loads: faulty gold, stale inputs and leaks.

mod leaks;
mod overlap;
mod release;

use std::collections::HashSet;

use jiff::Timestamp;
use tallyard_scorer::{Problem, Problems};

pub use self::release::exposed_by_release;
use crate::bundle::located;
use crate::wording::quoted;
use crate::{Bundle, Round};

/// One team's later deadline for a round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extension {
    pub phase: String,
    pub subtask: String,
    pub closes: Timestamp,
}

/// Errors block a save; warnings do not. Both may quote gold, so they are for organizers only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    pub errors: Problems,
    pub warnings: Problems,
}

/// Checks a competition with the extensions granted so far, or about to be. The result does not
/// depend on today's date.
pub fn check(bundle: &Bundle, extensions: &[Extension]) -> Findings {
    // Leaks first: they must not be the ones that a long list omits.
    let mut findings = leaks::find(bundle, extensions);
    let (mut golds, mut pairs) = (HashSet::new(), HashSet::new());
    for round in bundle.definition.rounds() {
        if golds.insert((&round.subtask, &round.gold)) {
            check_best_score(bundle, round, &mut findings);
        }
        if let Some(inputs) = &round.inputs
            && pairs.insert((&round.subtask, &round.gold, inputs))
        {
            check_inputs(bundle, round, inputs, &mut findings);
        }
    }
    for subtask in &bundle.definition.subtasks {
        if !golds.iter().any(|(id, _)| **id == subtask.id) {
            let message =
                format!("subtask {} is in no phase, so nobody can submit to it", quoted(&subtask.id));
            findings.warnings.push(Problem::in_file(crate::DEFINITION_FILE, message));
        }
    }
    findings
}

fn check_best_score(bundle: &Bundle, round: &Round, findings: &mut Findings) {
    let statistics = match bundle.gold(round).score_itself() {
        Ok(statistics) => statistics,
        Err(problems) => return findings.errors.extend(located(bundle.files(), &round.gold, &problems)),
    };
    let scorer = &bundle.subtask(round).scorer;
    let primary = &scorer.measures()[0];
    let perfect = if primary.higher_is_better { 1.0 } else { 0.0 };
    let outcome = match scorer.report(&statistics, None).scores.get(&primary.name) {
        Some(best) if (best - perfect).abs() < 1e-9 => return,
        Some(best) => {
            format!("can reach only {best:.4}, not {perfect}; look for labels that the gold never uses")
        }
        None => "is undefined even for a perfect prediction, so nobody could be ranked".to_owned(),
    };
    let message = format!("subtask {}: `{}` {outcome}", quoted(&round.subtask), primary.name);
    findings.warnings.push(Problem::in_file(&round.gold, message));
}

fn check_inputs(bundle: &Bundle, round: &Round, place: &str, findings: &mut Findings) {
    let inputs = bundle.inputs(round);
    if inputs.is_empty() {
        let message = format!(
            "{} offers no inputs, because nothing in {} matches the subtask's `files`, {}",
            named(round),
            quoted(place),
            quoted(bundle.subtask(round).files.as_str()),
        );
        findings.warnings.push(bundle.definition.problem_at_setting(round, "inputs", message));
    } else {
        findings.errors.extend(located(bundle.files(), place, &bundle.gold(round).check_inputs(&inputs)));
    }
}

fn named(round: &Round) -> String {
    format!("round {}/{}", round.phase, round.subtask)
}
