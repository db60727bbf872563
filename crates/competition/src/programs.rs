//! The scoring programs and solutions of a competition folder.

use tallyard_scorer::program::Entry;
use tallyard_scorer::{Files, Problem, Problems};

use crate::archive::{self, Limits};
use crate::bundle::{absence, located};
use crate::layout::with_inner_zips;
use crate::wording::quoted;
use crate::{Bundle, Definition, Round, Subtask, paths};

/// Gives each program scorer its files.
pub(crate) fn attach(definition: &mut Definition, files: &Files) -> Problems {
    let mut problems = Problems::default();
    for position in 0..definition.subtasks.len() {
        match attached(definition, &definition.subtasks[position], files) {
            Ok(Some(scorer)) => definition.subtasks[position].scorer = scorer,
            Ok(None) => {}
            Err(found) => {
                let new: Problems =
                    found.iter().filter(|it| !problems.iter().any(|known| known == *it)).cloned().collect();
                problems.extend(new);
            }
        }
    }
    problems
}

fn attached(
    definition: &Definition,
    subtask: &Subtask,
    files: &Files,
) -> Result<Option<tallyard_scorer::Scorer>, Problems> {
    let (Some(program), Some(place)) = (subtask.scorer.program(), &subtask.program) else { return Ok(None) };
    let fault = |message: String| definition.problem_at_path(place, message);
    if let Some(message) = absence(files, place) {
        return Err(fault(message).into());
    }
    if let Some(open) = overlap(definition, place) {
        let message = format!(
            "the scoring program {} shares files with {}, which participants may get; give it a folder of its own",
            quoted(place),
            quoted(open),
        );
        return Err(fault(message).into());
    }
    let own = with_inner_zips(program, &unpacked(files, place)?);
    subtask.scorer.with_program(&own).map(Some).map_err(|problem| located(files, place, &problem.into()))
}

/// A place that is, holds or lies in the program's, and that participants get at some time.
fn overlap<'a>(definition: &'a Definition, program: &str) -> Option<&'a String> {
    let of_rounds = definition.rounds().flat_map(|round| {
        let active = round.active.iter().flat_map(|active| [&active.pool, &active.texts]);
        round.inputs.iter().chain([&round.gold]).chain(active)
    });
    let mut places =
        definition.public.iter().chain(&definition.pages).chain(&definition.terms).chain(of_rounds);
    places.find(|place| paths::relative_to(place, program).or(paths::relative_to(program, place)).is_some())
}

/// The files of a folder or a zip.
fn unpacked(files: &Files, place: &str) -> Result<Files, Problem> {
    match files.get(place) {
        Some(bytes) => archive::read_upload(place, bytes.clone(), &Limits::competition())
            .map_err(|error| Problem::in_file(place, error.to_string())),
        None => Ok(paths::files_at(files, place)),
    }
}

impl Bundle {
    /// The files of a round's solution, as if they had been uploaded.
    pub(crate) fn solution(&self, place: &str) -> Result<Files, Problem> {
        match absence(self.files(), place) {
            Some(message) => Err(Problem::new(message)),
            None => unpacked(self.files(), place),
        }
    }

    /// An entry of this round that was sent to no server. `gold` is from [`Bundle::reference_files`].
    pub fn local_entry<'a>(&self, round: &Round, gold: &'a Files, upload: &'a Files) -> Entry<'a> {
        let phase = self.definition.phases.iter().position(|phase| phase.id == round.phase);
        Entry { phase: phase.unwrap_or_default(), ..Entry::local(gold, upload) }
    }
}
