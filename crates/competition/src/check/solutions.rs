//! Self-tests: each round's `solution`, scored as an upload would be.

use std::collections::HashSet;
use std::time::Duration;

use tallyard_scorer::program::{Program, Runner};
use tallyard_scorer::{Files, Problem, Problems, Scores};

use super::named;
use crate::{Bundle, Round};

/// What the solutions scored, and what went wrong. Nothing here blocks a save: a solution may be faulty while
/// its scorer is sound.
#[derive(Debug, Default)]
pub struct SelfTests {
    /// By `PHASE/SUBTASK`.
    pub scores: Vec<(String, Scores)>,
    pub warnings: Problems,
}

/// Scores the solutions. `runner` is the machine, or why it cannot run programs.
pub fn score_solutions(bundle: &Bundle, runner: Result<&Runner, &str>) -> SelfTests {
    let mut tests = SelfTests::default();
    let definition = &bundle.definition;
    let mut unrunnable = HashSet::new();
    for subtask in &definition.subtasks {
        let (Some(program), Some(place)) = (subtask.scorer.program(), &subtask.program) else { continue };
        let runtime = |runner: &Runner| runner.runtime(&program.runtime).map_err(|error| error.to_string());
        if let Err(cause) = runner.map_err(str::to_owned).and_then(runtime) {
            let message = format!("this program was not tried, because this machine cannot run it: {cause}");
            tests.warnings.push(definition.problem_at_path(place, message));
            unrunnable.insert(&subtask.id);
            continue;
        }
        let rounds: Vec<&Round> = definition.rounds().filter(|round| round.subtask == subtask.id).collect();
        if let (Ok(runner), Some(round)) = (runner, rounds.first())
            && rounds.iter().all(|round| round.solution.is_none())
            && let Some(fault) = fault_at_start(bundle, round, program, runner)
        {
            tests
                .warnings
                .push(definition.problem_at_path(place, format!("this program does not start: {fault}")));
        }
    }
    let mut tried = HashSet::new();
    for round in definition.rounds().filter(|round| !unrunnable.contains(&round.subtask)) {
        let Some(place) = &round.solution else { continue };
        if !tried.insert((&round.subtask, &round.gold, place)) {
            continue;
        }
        let mut warn = |what: String| {
            tests
                .warnings
                .push(Problem::in_file(place, format!("in {}, this solution {what}", named(round))));
        };
        match score(bundle, round, place, runner.ok()) {
            Ok(scores) => {
                let undefined: Vec<&str> =
                    scores.iter().filter(|(_, it)| it.is_none()).map(|(name, _)| name).collect();
                if !undefined.is_empty() {
                    warn(format!("has no value for {}", crate::wording::some_of(undefined)));
                }
                tests.scores.push((format!("{}/{}", round.phase, round.subtask), scores));
            }
            Err(cause) => warn(format!("cannot be scored: {cause}")),
        }
    }
    tests
}

/// Without a solution, an empty upload at least shows whether Python can read the program and find its packages.
fn fault_at_start(bundle: &Bundle, round: &Round, program: &Program, runner: &Runner) -> Option<String> {
    const PATIENCE: Duration = Duration::from_secs(10);
    const PORT_IT: &str = "if it is written in Python 2, port it or name a runtime that has that";
    const INSTALL_IT: &str = "name a runtime that has this package, with --runtime or the scorer's `runtime`";
    let mut program = program.clone();
    program.time_limit = program.time_limit.min(PATIENCE);
    let (gold, nothing) = (bundle.reference_files(round), Files::default());
    let run = program.run(runner, bundle.local_entry(round, &gold, &nothing), None).ok()?;
    let errors = String::from_utf8_lossy(&run.stderr);
    let last = errors.lines().next_back()?;
    let advice = match last.split(':').next()? {
        "SyntaxError" | "IndentationError" | "TabError" => PORT_IT,
        "ModuleNotFoundError" | "ImportError" => INSTALL_IT,
        _ => return None,
    };
    Some(format!("{last:.200?}; {advice}"))
}

fn score(bundle: &Bundle, round: &Round, place: &str, runner: Option<&Runner>) -> Result<Scores, String> {
    let sent = bundle.solution(place).map_err(|problem| problem.message)?;
    let (files, prediction) = bundle.admit(round, &sent).map_err(|problems| problems.to_string())?;
    let statistics = match bundle.subtask(round).scorer.program().zip(runner) {
        None => prediction.score(),
        Some((program, runner)) => {
            let gold = bundle.reference_files(round);
            let run = program.run(runner, bundle.local_entry(round, &gold, &files), None);
            run.map_err(|error| error.to_string())?.into_statistics()?
        }
    };
    Ok(bundle.reports(round, &statistics).0.scores)
}
