//! What would spoil a campaign although its folder loads: faulty gold, stale inputs and leaks.

mod leaks;
mod overlap;
mod program_copies;
mod release;
mod solutions;

use std::collections::HashSet;

use jiff::Timestamp;
use tallyard_scorer::{Problem, Problems};

pub use self::program_copies::copies_are_answers;
pub use self::release::exposed_by_release;
pub use self::solutions::{SelfTests, score_solutions};
use crate::bundle::located;
use crate::wording::quoted;
use crate::{Bundle, Pool, Round, Subtask};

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
        // Judgements may be yet to come, so their best score says nothing. A program's is unknown.
        let has_best = bundle.gold(round).judgements().is_none() && bundle.subtask(round).program.is_none();
        if golds.insert((&round.subtask, &round.gold)) && has_best {
            check_best_score(bundle, round, &mut findings);
        }
        if let Some(inputs) = &round.inputs
            && pairs.insert((&round.subtask, &round.gold, inputs))
        {
            check_inputs(bundle, round, inputs, &mut findings);
        }
    }
    for round in bundle.definition.rounds() {
        if let Some(pool) = round.as_pool() {
            check_pool(bundle, round, &pool, &mut findings);
        }
        if let Some(official) = &round.follows {
            let closes =
                bundle.definition.round(official, &round.subtask).and_then(|official| official.window.closes);
            if closes.is_none_or(|closes| closes > round.window.opens) {
                let message = format!(
                    "{} must follow a phase that has its subtask, and closes before it opens",
                    named(round)
                );
                findings.errors.push(bundle.definition.problem_at_setting(round, "follows", message));
            }
        }
    }
    for subtask in &bundle.definition.subtasks {
        let shows_runs = subtask.scorer.program().is_some_and(|program| program.shown != Default::default());
        if shows_runs && subtask.boards.iter().flat_map(|board| &board.columns).any(|column| column.hidden) {
            let message = format!(
                "subtask {} hides a column, so its `show` has no effect: a program's run could give that score away",
                quoted(&subtask.id)
            );
            findings.warnings.push(Problem::in_file(crate::DEFINITION_FILE, message));
        }
        if let Some(warning) = takes_others_uploads(bundle, subtask) {
            findings.warnings.push(warning);
        }
        if !golds.iter().any(|(id, _)| **id == subtask.id) {
            let message =
                format!("subtask {} is in no phase, so nobody can submit to it", quoted(&subtask.id));
            findings.warnings.push(Problem::in_file(crate::DEFINITION_FILE, message));
        }
    }
    findings
}

/// A program without `expects` also gets the uploads that are meant only for a built-in scorer.
fn takes_others_uploads(bundle: &Bundle, subtask: &Subtask) -> Option<Problem> {
    subtask.scorer.program().filter(|program| program.expects.is_empty())?;
    let definition = &bundle.definition;
    let native = definition.rounds().find(|round| {
        bundle.subtask(round).program.is_none() && definition.round(&round.phase, &subtask.id).is_some()
    })?;
    let message = format!(
        "subtask {} has a program without `expects`, so an upload that is only for {} would fail in it; name the \
         files that it reads, such as expects = [\"answer.txt\"]",
        quoted(&subtask.id),
        named(native),
    );
    Some(Problem::in_file(crate::DEFINITION_FILE, message))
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

fn check_pool(bundle: &Bundle, round: &Round, as_pool: &Round, findings: &mut Findings) {
    let texts = bundle.inputs(as_pool);
    let against = round.active.as_ref().and_then(|active| active.against.as_deref());
    let has_curve = |id: &str| {
        bundle
            .definition
            .round(&round.phase, id)
            .is_some_and(|other| bundle.subtask(other).scorer.sizes().is_some())
    };
    let message = match Pool::of(bundle, round) {
        None => "active learning needs a scorer with `sizes`, such as sizes = [10, 20, 50]".to_owned(),
        Some(pool) if pool.sizes.iter().any(|&size| size > pool.documents().len()) => {
            format!(
                "the pool has {} documents, one in each file, which is fewer than the largest size",
                pool.documents().len()
            )
        }
        Some(_) if texts.is_empty() => "`texts` has no file that matches the subtask's `files`".to_owned(),
        Some(_) if !against.is_none_or(has_curve) => {
            "`against` must name a subtask of this phase that has `sizes`".to_owned()
        }
        Some(_) => {
            return check_inputs(bundle, as_pool, as_pool.inputs.as_deref().unwrap_or_default(), findings);
        }
    };
    findings.errors.push(bundle.definition.problem_at_setting(round, "active", message));
}

fn named(round: &Round) -> String {
    format!("round {}/{}{}", round.phase, round.subtask, if round.is_pool() { " (its pool)" } else { "" })
}
