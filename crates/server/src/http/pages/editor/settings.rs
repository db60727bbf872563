//! The forms of details, subtasks, phases, overrides, questions and tracks, all made from [`table`].

use std::collections::HashMap;

use askama::Template;
use axum::extract::{Path, Request};
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::Definition;
use tallyard_competition::edit::{Part, Values};

use super::table::{self, Control, Setting};
use super::{EditForm, FORM, after_save, edit_address, start};
use crate::error::{Error, Result};
use crate::http::pages::frame::Frame;
use crate::http::pages::timeline::Timeline;
use crate::http::routes::Routes;
use crate::service::editing::{self, Snapshot, Subject};
use crate::service::visit::{Organizer, Visit};

pub fn routes() -> Routes {
    let paths = [
        "details",
        "new/{part}",
        "subtasks/{subtask}",
        "phases/{phase}",
        "phases/{phase}/{subtask}",
        "questions/{question}",
        "tracks/{track}",
    ];
    paths.into_iter().fold(Routes::default(), |routes, path| {
        routes.add(&format!("/c/{{slug}}/manage/edit/{path}"), get(show).post(save))
    })
}

#[derive(Template)]
#[template(path = "editor/settings.html")]
struct SettingsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    subject: &'a Subject,
    heading: String,
    sections: Vec<Section>,
    timeline: Option<Timeline>,
    /// The text of the button that removes the subject.
    removal: Option<&'static str>,
}

struct Section {
    heading: &'static str,
    introduction: &'static str,
    fields: Vec<Field>,
}

struct Field {
    name: &'static str,
    label: &'static str,
    control: Control,
    hint: String,
    value: String,
    /// What a blank in an override stands for.
    inherited: String,
    is_required: bool,
    options: Vec<(String, String)>,
    /// The words of a menu's empty option, if it has one.
    blank: &'static str,
}

/// A form that was refused: the revision that it showed, and what was sent.
struct Attempt {
    based_on: i64,
    sent: Values,
}

fn subject_of(mut parameters: HashMap<String, String>) -> Result<Subject> {
    if let Some(id) = parameters.remove("track") {
        return Ok(Subject::Track(Some(id)));
    }
    let [part, phase, subtask, question] =
        ["part", "phase", "subtask", "question"].map(|name| parameters.remove(name));
    Ok(match (part.as_deref(), phase, subtask, question) {
        (Some("subtask"), ..) => Subject::Subtask(None),
        (Some("phase"), ..) => Subject::Phase(None),
        (Some("question"), ..) => Subject::Question(None),
        (Some("track"), ..) => Subject::Track(None),
        (Some(_), ..) => return Err(Error::not_found("page at this address")),
        (_, Some(phase), Some(subtask), _) => Subject::Round { phase, subtask },
        (_, Some(id), ..) => Subject::Phase(Some(id)),
        (_, _, Some(id), _) => Subject::Subtask(Some(id)),
        (.., Some(id)) => Subject::Question(Some(id)),
        _ => Subject::Details,
    })
}

/// `None` if the definition has no such thing.
pub(super) fn heading(subject: &Subject, definition: &Definition) -> Option<String> {
    let phase = |id| Some(&definition.phase(id)?.title);
    let subtask = |id| Some(&definition.subtask(id)?.title);
    Some(match subject {
        Subject::Details => "Details".to_owned(),
        Subject::Subtask(None) => "New subtask".to_owned(),
        Subject::Phase(None) => "New phase".to_owned(),
        Subject::Question(None) => "New question".to_owned(),
        Subject::Track(None) => "New track".to_owned(),
        Subject::Track(Some(id)) => {
            format!("Track: {}", definition.tracks.iter().find(|track| track.id == *id)?.title)
        }
        Subject::Subtask(Some(id)) => format!("Subtask: {}", subtask(id)?),
        Subject::Phase(Some(id)) => format!("Phase: {}", phase(id)?),
        Subject::Round { phase: phase_id, subtask: id } => {
            format!("{} in {}", subtask(id)?, phase(phase_id)?)
        }
        Subject::Question(Some(id)) => {
            format!("Question: {}", definition.questions.iter().find(|question| question.id == *id)?.label)
        }
    })
}

async fn show(
    frame: Frame,
    visit: Visit,
    Path(parameters): Path<HashMap<String, String>>,
) -> Result<Response> {
    let (organizer, subject) = (visit.organizer()?, subject_of(parameters)?);
    heading(&subject, visit.definition()).ok_or_else(|| Error::not_found("such part of this competition"))?;
    render(frame, organizer, &subject, None).await
}

async fn save(
    frame: Frame,
    visit: Visit,
    Path(parameters): Path<HashMap<String, String>>,
    request: Request,
) -> Result<Response> {
    let (organizer, subject) = (visit.organizer()?, subject_of(parameters)?);
    let form = EditForm::read(organizer, request).await?;
    let (edit, sent) = (form.edit(organizer)?, values_of(&form, subject.part("")));
    let outcome = match form.get("remove") {
        Some(_) => editing::remove(edit, subject.clone()).await,
        None => editing::save_settings(edit, subject.clone(), sent.clone(), form.files).await,
    };
    match after_save(&frame, &visit, outcome, &edit_address(&visit)) {
        Ok(response) => Ok(response),
        Err(error) => {
            let error = with_labels(error, subject.part(""));
            let attempt = Attempt { based_on: edit.based_on, sent };
            render(frame.refused(FORM, Vec::new(), error)?, organizer, &subject, Some(attempt)).await
        }
    }
}

/// A message about a key of the definition then starts with the label of its field.
fn with_labels(mut error: Error, part: Part) -> Error {
    let Error::Refused(refusal) = &mut error else { return error };
    for fault in &mut refusal.problems {
        for (name, label, ..) in table::settings(part) {
            let key = name.rsplit('.').next().unwrap_or(name);
            if let Some(rest) = fault.message.strip_prefix(&format!("`{key}`:")) {
                fault.message = format!("{label}:{rest}");
            }
        }
    }
    error
}

/// A browser sends nothing for a cleared checkbox, which here becomes a blank.
fn values_of(form: &EditForm, part: Part) -> Values {
    let value = |&(name, _, control, _): &Setting| {
        let sent: Vec<&str> = form.all(name).collect();
        let is_ticked = matches!(control, Control::Flag | Control::Subtasks);
        (is_ticked || !sent.is_empty()).then(|| (name.to_owned(), sent.join("\n")))
    };
    table::settings(part).filter_map(value).collect()
}

async fn render(
    frame: Frame,
    organizer: Organizer<'_>,
    subject: &Subject,
    attempt: Option<Attempt>,
) -> Result<Response> {
    let (visit, part) = (organizer.visit, subject.part(""));
    let frame = &frame.under(edit_address(visit));
    let editor = Snapshot::live(organizer).editor()?;
    let saved = editor.values(part);
    let inherited = match part {
        Part::Override { phase, .. } => Some(editor.values(Part::Phase(phase))),
        _ => None,
    };
    // Only what was changed in the form is kept, so that saving again cannot undo a colleague's other changes.
    let (seen, sent) = match attempt {
        Some(Attempt { based_on, sent }) => {
            (Snapshot::of(organizer, based_on).await?.editor()?.values(part), sent)
        }
        None => (saved.clone(), Values::new()),
    };
    let field = |setting: &Setting| {
        let (name, differs) =
            (setting.0, |one: &str, other: &str| one.split_whitespace().ne(other.split_whitespace()));
        let (now, before) = (saved.get(name)?, seen.get(name)?);
        let value = sent.get(name).filter(|typed| differs(typed, before)).unwrap_or(now);
        let mut field = Field::new(setting, value, inherited.as_ref(), visit.definition());
        if differs(now, before) {
            field.hint = format!("Meanwhile saved as “{now}”.");
        }
        Some(field)
    };
    let sections = table::groups(part).iter().map(|&(heading, introduction, settings)| Section {
        heading,
        introduction,
        fields: settings.iter().filter_map(field).collect(),
    });
    let has_dates = matches!(subject, Subject::Phase(_) | Subject::Round { .. });
    frame.render(SettingsPage {
        frame,
        visit,
        subject,
        heading: heading(subject, visit.definition()).unwrap_or_else(|| "Removed meanwhile".to_owned()),
        sections: sections.filter(|section| !section.fields.is_empty()).collect(),
        timeline: has_dates.then(|| Timeline::of(visit.definition(), visit.now.timestamp())),
        removal: match subject {
            Subject::Subtask(Some(_)) => Some("Remove the subtask"),
            Subject::Phase(Some(_)) => Some("Remove the phase"),
            Subject::Question(Some(_)) => Some("Remove the question"),
            Subject::Track(Some(_)) => Some("Remove the track"),
            Subject::Round { .. } if saved.values().any(|value| !value.is_empty()) => {
                Some("Remove these settings")
            }
            _ => None,
        },
    })
}

impl Field {
    fn new(setting: &Setting, value: &str, inherited: Option<&Values>, definition: &Definition) -> Self {
        let &(name, label, control, hint) = setting;
        let mut options: Vec<(String, String)> = match control {
            Control::Choice(choices) => {
                choices.iter().map(|&(value, words)| (value.into(), words.into())).collect()
            }
            Control::Presets => start::presets().to_vec(),
            Control::Subtasks => definition
                .subtasks
                .iter()
                .map(|subtask| (subtask.id.clone(), subtask.title.clone()))
                .collect(),
            _ => Vec::new(),
        };
        // A menu that lacked the saved value would change it unasked.
        if control != Control::Subtasks
            && !value.is_empty()
            && options.iter().all(|(known, _)| known != value)
        {
            options.push((value.to_owned(), value.to_owned()));
        }
        Self {
            name,
            label,
            control,
            hint: hint.to_owned(),
            value: value.to_owned(),
            inherited: inherited.and_then(|values| values.get(name)).cloned().unwrap_or_default(),
            is_required: inherited.is_none()
                && (matches!(control, Control::Required | Control::RequiredLines | Control::Choice(_))
                    || (name == "gold" && !value.is_empty())),
            options,
            blank: match control {
                _ if inherited.is_some() => "As in the phase",
                Control::Presets => "None: the options name a kind and a format",
                _ if value.is_empty() => "Choose…",
                _ => "",
            },
        }
    }

    fn has(&self, element: &str) -> bool {
        self.value.lines().any(|line| line == element)
    }

    fn is_wide(&self) -> bool {
        matches!(
            self.control,
            Control::Code | Control::RequiredLines | Control::Presets | Control::Subtasks | Control::Flag
        ) || (self.control == Control::Lines && !self.name.ends_with("_domains"))
    }
}
