//! The forms of details, subtasks, phases, overrides, questions and tracks.

use std::collections::BTreeMap;

use tallyard_competition::archive::Limits;
use tallyard_competition::edit::{Part, Values};

use super::Edit;
use super::files::{Sent, unpack, unwrapped};
use super::folder::{Folder, free_place};
use crate::error::{Error, Result};
use crate::service::publishing::{Saved, invalid};

/// What a form edits. An id is `None` for something that the form creates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Details,
    Subtask(Option<String>),
    Phase(Option<String>),
    /// A phase's settings for one subtask. Saving them brings the subtask into the phase.
    Round {
        phase: String,
        subtask: String,
    },
    Question(Option<String>),
    Track(Option<String>),
}

/// By field: `gold` and `inputs` or, for a subtask, `gold.PHASE` and `inputs.PHASE`.
pub type Uploads = BTreeMap<String, Sent>;

const DATA: [&str; 2] = ["gold", "inputs"];

impl Subject {
    /// Something new is the part with the id `new`.
    pub fn part<'a>(&'a self, new: &'a str) -> Part<'a> {
        let or_new = |id: &'a Option<String>| id.as_deref().unwrap_or(new);
        match self {
            Self::Details => Part::Details,
            Self::Subtask(id) => Part::Subtask(or_new(id)),
            Self::Phase(id) => Part::Phase(or_new(id)),
            Self::Round { phase, subtask } => Part::Override { phase, subtask },
            Self::Question(id) => Part::Question(or_new(id)),
            Self::Track(id) => Part::Track(or_new(id)),
        }
    }

    pub fn is_new(&self) -> bool {
        matches!(self, Self::Subtask(None) | Self::Phase(None) | Self::Question(None) | Self::Track(None))
    }

    /// For the audit log, which limits a reason's length.
    fn described(&self, new: &str) -> String {
        let name = match self.part(new) {
            Part::Details => "the details".to_owned(),
            Part::Subtask(id) => format!("the subtask {id}"),
            Part::Phase(id) => format!("the phase {id}"),
            Part::Override { phase, subtask } => format!("the own settings of {phase}/{subtask}"),
            Part::Question(id) => format!("the question {id}"),
            Part::Track(id) => format!("the track {id}"),
        };
        name.chars().take(200).collect()
    }
}

/// Saves a form together with its gold and inputs, which go into new folders.
pub async fn save_settings(
    edit: Edit<'_>,
    subject: Subject,
    mut values: Values,
    uploads: Uploads,
) -> Result<Saved> {
    let id = values.get("id").map_or("", |id| id.trim()).to_owned();
    let verb = if subject.is_new() { "Added" } else { "Edited" };
    let limits = edit.organizer.visit.app.limits().competition_archive;
    edit.save(format!("{verb} {}", subject.described(&id)), move |folder| {
        let mut data = Data { uploads, limits };
        match &subject {
            Subject::Phase(_) => data.fill(folder, &mut values, &id)?,
            Subject::Round { phase, subtask } => {
                data.fill(folder, &mut values, &format!("{phase}-{subtask}"))?;
                set_membership(folder, phase, subtask, true)?;
            }
            _ => {}
        }
        let written = match subject.is_new() {
            true => folder.editor.add(subject.part(&id), &values),
            false => folder.editor.apply(subject.part(&id), &values),
        };
        written.map_err(|problems| invalid(&problems))?;
        match subject {
            Subject::Subtask(old) => data.give_to_subtask(folder, &id, old.as_deref()),
            _ => Ok(()),
        }
    })
    .await
}

/// Its files stay in the folder.
pub async fn remove(edit: Edit<'_>, subject: Subject) -> Result<Saved> {
    edit.save(format!("Removed {}", subject.described("")), move |folder| {
        folder.editor.remove(subject.part("")).map_err(|problems| invalid(&problems))
    })
    .await
}

struct Data {
    uploads: Uploads,
    limits: Limits,
}

impl Data {
    /// Puts a field's files into a new folder, and names it.
    fn store(&mut self, folder: &mut Folder, field: &str, kind: &str, name: &str) -> Result<Option<String>> {
        let Some(sent) = self.uploads.remove(field) else { return Ok(None) };
        let place = free_place(&folder.before, &folder.files, kind, &[name]);
        folder.put(&place, &unwrapped(unpack(sent, &self.limits)?, |_| false));
        Ok(Some(place))
    }

    fn fill(&mut self, folder: &mut Folder, values: &mut Values, name: &str) -> Result<()> {
        for kind in DATA {
            if let Some(place) = self.store(folder, kind, kind, name)?
                && values.insert(kind.to_owned(), place).is_some_and(|typed| !typed.trim().is_empty())
            {
                let detail =
                    format!("Either upload the {kind} or name a folder that is here already, not both.");
                return Err(Error::invalid("upload_and_folder", detail));
            }
        }
        Ok(())
    }

    /// A subtask joins the phases for which it brings gold. A new one joins no others, and takes no other
    /// subtask's inputs.
    fn give_to_subtask(&mut self, folder: &mut Folder, subtask: &str, old_id: Option<&str>) -> Result<()> {
        for phase in folder.before.phases.clone() {
            let name = format!("{}-{subtask}", phase.id);
            let gold = self.store(folder, &format!("gold.{}", phase.id), "gold", &name)?;
            let inputs = self.store(folder, &format!("inputs.{}", phase.id), "inputs", &name)?;
            let was_in = old_id.is_some_and(|id| folder.before.round(&phase.id, id).is_some());
            if !was_in {
                if gold.is_none() && inputs.is_some() {
                    let detail = format!("The phase \"{}\" was given inputs, but no gold.", phase.title);
                    return Err(Error::invalid("no_file", detail));
                }
                set_membership(folder, &phase.id, subtask, gold.is_some())?;
            }
            let would_inherit = !was_in
                && gold.is_some()
                && !folder.editor.values(Part::Phase(&phase.id))["inputs"].is_empty();
            let inputs = inputs.or_else(|| would_inherit.then(|| "false".to_owned()));
            for (kind, place) in DATA.into_iter().zip([gold, inputs]) {
                if let Some(place) = place {
                    folder.set(Part::Override { phase: &phase.id, subtask }, [(kind, &place)])?;
                }
            }
        }
        Ok(())
    }
}

fn set_membership(folder: &mut Folder, phase: &str, subtask: &str, is_member: bool) -> Result<()> {
    let shown = folder.editor.values(Part::Phase(phase));
    let others = shown["subtasks"].lines().filter(|id| *id != subtask);
    let members: Vec<&str> = others.chain(is_member.then_some(subtask)).collect();
    folder.set(Part::Phase(phase), [("subtasks", &members.join("\n"))])
}
