//! How two revisions differ, in the words of the forms.

use tallyard_competition::Definition;

use super::settings::heading;
use super::table;
use crate::error::Result;
use crate::service::editing::{FileDifference, Snapshot, Subject};

const MOST_FILES_LISTED: usize = 20;

pub struct Difference {
    pub what: String,
    pub how: String,
}

pub fn between(old: &Snapshot, new: &Snapshot) -> Result<Vec<Difference>> {
    let mut differences = if old.source() == new.source() { Vec::new() } else { settings(old, new)? };
    let files = new.files_changed_from(old);
    differences.extend(files.iter().take(MOST_FILES_LISTED).map(|&(path, difference)| {
        let how = match difference {
            FileDifference::Added => "Added",
            FileDifference::Changed => "Changed",
            FileDifference::Removed => "Removed",
        };
        Difference { what: path.to_owned(), how: how.to_owned() }
    }));
    if files.len() > MOST_FILES_LISTED {
        let how = format!("{} more differ", files.len() - MOST_FILES_LISTED);
        differences.push(Difference { what: "Other files".to_owned(), how });
    }
    Ok(differences)
}

fn settings(old: &Snapshot, new: &Snapshot) -> Result<Vec<Difference>> {
    let (old_editor, new_editor) = (old.editor()?, new.editor()?);
    let gone = subjects(old.definition()).filter(|subject| heading(subject, new.definition()).is_none());
    let mut differences = Vec::new();
    for subject in subjects(new.definition()).chain(gone) {
        let (what, how) = match [old, new].map(|revision| heading(&subject, revision.definition())) {
            [Some(_), Some(name)] => {
                let part = subject.part("");
                let (before, after) = (old_editor.values(part), new_editor.values(part));
                differences.extend(table::settings(part).filter_map(|&(key, label, ..)| {
                    let (before, after) = (before.get(key)?, after.get(key)?);
                    let how = format!("{} → {}", shown(before), shown(after));
                    (before != after).then(|| Difference { what: format!("{name} · {label}"), how })
                }));
                continue;
            }
            _ if matches!(subject, Subject::Round { .. }) => continue,
            [None, Some(name)] => (name, "Added"),
            [name, None] => (name.unwrap_or_default(), "Removed"),
        };
        differences.push(Difference { what, how: how.to_owned() });
    }
    if differences.is_empty() {
        differences.push(Difference { what: "competition.toml".to_owned(), how: "Changed".to_owned() });
    }
    Ok(differences)
}

fn shown(value: &str) -> String {
    if value.is_empty() { "not set".to_owned() } else { value.replace('\n', ", ") }
}

fn subjects(definition: &Definition) -> impl Iterator<Item = Subject> {
    let subtasks = definition.subtasks.iter().map(|subtask| Subject::Subtask(Some(subtask.id.clone())));
    let phases = definition.phases.iter().map(|phase| Subject::Phase(Some(phase.id.clone())));
    let rounds = definition.rounds();
    let rounds =
        rounds.map(|round| Subject::Round { phase: round.phase.clone(), subtask: round.subtask.clone() });
    let questions = definition.questions.iter().map(|question| Subject::Question(Some(question.id.clone())));
    let tracks = definition.tracks.iter().map(|track| Subject::Track(Some(track.id.clone())));
    [Subject::Details].into_iter().chain(subtasks).chain(phases).chain(rounds).chain(questions).chain(tracks)
}
