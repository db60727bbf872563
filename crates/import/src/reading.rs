//! The settings that both versions of the manifest have, if under other names.

use std::rc::Rc;

use tallyard_scorer::Files;

use crate::manifest::{Field, Table};
use crate::names::listed;
use crate::plan::Platform;
use crate::source::{Found, Resource, Source, Unwrapping};

/// What the bundle lets participants have beside the public data and the starting kit.
#[derive(Clone, Copy)]
pub struct Offers {
    input_data: bool,
    programs: bool,
}

impl Offers {
    pub fn read(top: Table) -> Self {
        Self {
            input_data: top.is_on("make_input_data_available"),
            programs: top.is_on("make_programs_available"),
        }
    }

    pub fn of_task(self, task: Table, source: &Source) -> Vec<(&'static str, Rc<Resource>)> {
        let keys = [("input_data", self.input_data), ("scoring_program", self.programs)];
        keys.into_iter()
            .filter(|(_, is_offered)| *is_offered)
            .filter_map(|(key, _)| download(task, key, source))
            .collect()
    }
}

pub fn downloads(phase: Table, source: &Source) -> Vec<(&'static str, Rc<Resource>)> {
    ["public_data", "starting_kit"].into_iter().filter_map(|key| download(phase, key, source)).collect()
}

fn download(table: Table, key: &'static str, source: &Source) -> Option<(&'static str, Rc<Resource>)> {
    Some((key, optional(table.get(key)?, source)?))
}

/// A resource that the competition can do without.
pub fn optional(field: Field, source: &Source) -> Option<Rc<Resource>> {
    let fault = match source.resource(field, Unwrapping::Nothing) {
        Found::Resource(resource) => return Some(resource),
        Found::Unusable => return None,
        Found::Empty => "has no files".to_owned(),
        Found::Missing => "is not in the bundle".to_owned(),
        Found::Damaged(cause) => format!("cannot be unpacked: {cause}"),
    };
    field.log.left_out(field.line, format!("{}: {:?} {fault}.", field.key, field.line_of_text()?));
    None
}

pub fn program(task: Table, source: &Source) -> Option<Rc<Resource>> {
    let field = task.require("scoring_program")?;
    match source.resource(field, Unwrapping::Program) {
        Found::Resource(resource) => Some(resource),
        Found::Unusable => None,
        Found::Damaged(cause) => {
            field.refuse(format!("{:?} cannot be unpacked: {cause}", field.line_of_text()?))
        }
        Found::Empty => field.refuse(format!("{:?} has no files", field.line_of_text()?)),
        Found::Missing => field.refuse(format!("{:?} is not in the bundle; add it", field.line_of_text()?)),
    }
}

pub fn gold(task: Table, source: &Source, platform: Platform) -> Option<Rc<Resource>> {
    let field = task.get("reference_data");
    if field.is_none() && platform == Platform::CodaLab {
        let phase = task.line_of_text("label").unwrap_or_default();
        task.log.decide(
            None,
            format!(
                "The phase {phase:?} has no reference_data, so its program gets no gold. Add a `gold` folder."
            ),
        );
    }
    let field = field?;
    let written = field.line_of_text()?;
    let unwrapping = if platform == Platform::CodaLab { Unwrapping::Worker } else { Unwrapping::Nothing };
    match source.resource(field, unwrapping) {
        Found::Resource(resource) => Some(resource),
        Found::Unusable => None,
        Found::Damaged(cause) => {
            field.refuse(format!("{:?} cannot be unpacked: {cause}", field.line_of_text()?))
        }
        Found::Empty => {
            let message =
                format!("{written:?} has no files, so the program gets no gold. Add any that it needs.");
            field.log.decide(field.line, message);
            None
        }
        Found::Missing => {
            let message = format!(
                "The reference data {written:?} is not in the bundle, so the check fails. Add it and import again, \
                 or put its files where the phase's `gold` says."
            );
            field.log.decide(field.line, message);
            Some(Rc::new(source.described(written.trim_end_matches('/'), Files::default())))
        }
    }
}

/// Refuses a task that runs participants' code, unless there is a reason to take its predictions instead.
pub fn admit_code(field: Field, reason_to_admit: Option<&str>) {
    match reason_to_admit {
        Some(reason) => field.log.decide(
            field.line,
            format!(
                "Participants' code is never run here, so `{}` is not carried over; {reason}. Make sure that they \
                 get the inputs, and that the scoring program needs only their files.",
                field.key,
            ),
        ),
        None => _ = field.refuse::<()>(
            "this bundle takes code submissions, and Tallyard never runs participants' code. If they can send \
             predictions instead, import it as results only (--results-only)",
        ),
    }
}

pub const ASKED_FOR_RESULTS: &str = "you asked for results only";

/// The ingestion program, if the task has one that would have been run.
pub fn ingestion<'a>(task: Table<'a>, source: &Source) -> Option<Field<'a>> {
    let field = task.get("ingestion_program")?;
    let is_empty = source.file(field.text()?).is_some()
        && matches!(source.resource(field, Unwrapping::Nothing), Found::Empty);
    (!is_empty).then_some(field)
}

pub fn time_limit(phase: Table, usual: i64) -> i64 {
    phase.integer("execution_time_limit").filter(|seconds| *seconds > 0).unwrap_or(usual).min(i32::MAX.into())
}

/// Whether a team saw its logs, and its scoring program's output.
pub fn shown(phase: Table) -> (bool, bool) {
    let (hides_all, hides_output) = (phase.is_on("hide_output"), phase.is_on("hide_score_output"));
    (!hides_all, !hides_all && !hides_output)
}

pub fn shows_details(top: Table) -> bool {
    let places = ["show_detailed_results_in_submission_panel", "show_detailed_results_in_leaderboard"];
    let [in_panel, on_board] = places.map(|key| top.flag(key).unwrap_or(true));
    top.is_on("enable_detailed_results") && (in_panel || on_board)
}

/// Reports the keys at the top that need more than a fixed sentence.
pub fn finish_top(top: Table, image_key: &str, usual_image: &str) {
    let field = top.get(image_key);
    let image = field.and_then(Field::line_of_text).unwrap_or_else(|| usual_image.to_owned());
    note_image(top, field, &image);
    if let Some(field) = top.get("auto_run_submissions").filter(|field| field.flag() == Some(false)) {
        top.log.left_out(
            field.line,
            "auto_run_submissions: every entry is scored at once, without an organizer.",
        );
    }
    top.finish(&[]);
}

pub fn note_image(table: Table, field: Option<Field>, image: &str) {
    let is_old = matches!(image, "codalab/codalab-legacy" | "codalab/codalab-legacy:latest");
    let message = format!(
        "The Docker image {image:?} is not used. The scoring program runs in the server's default runtime; have the \
         operator install the packages that it imports, or name another `runtime`.{}",
        if is_old { " That image has Python 2, so the program may need porting." } else { "" },
    );
    table.log.left_out(field.map(|field| field.line), message);
}

/// The headings and texts at the top that have no setting here.
pub fn about(top: Table) -> Vec<(String, String)> {
    let keys = [("Reward", "reward"), ("Contact", "contact_email")];
    keys.into_iter()
        .filter_map(|(heading, key)| {
            Some((heading.to_owned(), top.text(key).filter(|text| *text != "0")?.to_owned()))
        })
        .collect()
}

/// Says once which phases have limits that the bundle does not state.
pub fn note_usual_quota(phases: &[Table], title_key: &str, limits: [i64; 2], platform: Platform) {
    for (key, limit) in ["max_submissions", "max_submissions_per_day"].into_iter().zip(limits) {
        let silent: Vec<String> = phases
            .iter()
            .filter(|phase| !phase.has(key))
            .filter_map(|phase| phase.line_of_text(title_key))
            .collect();
        if let (Some(phase), false) = (phases.first(), silent.is_empty()) {
            let (names, platform) = (listed(silent.iter().map(String::as_str)), platform.name());
            phase.log.changed(
                None,
                format!("No {key} is given for {names}, so {platform}'s {limit} is written out."),
            );
        }
    }
}
