//! The organizer's editor: forms over a competition's folder, and its revisions.

mod differences;
mod files;
mod overview;
mod participant;
mod revisions;
mod settings;
pub(super) mod start;
mod table;
mod texts;

use std::collections::BTreeMap;

use axum::extract::{FromRequest, Request};
use axum::http::header;
use axum::response::Response;

use super::form::{Posted, Typed};
use super::frame::Frame;
use crate::error::{Error, Refusal, Result};
use crate::http::routes::Routes;
use crate::http::upload_form::Parts;
use crate::service::editing::{Edit, Sent};
use crate::service::intake::Room;
use crate::service::publishing::Saved;
use crate::service::visit::{Organizer, Visit};

pub fn routes() -> Routes {
    let pages = [
        files::routes(),
        overview::routes(),
        participant::routes(),
        revisions::routes(),
        settings::routes(),
        start::routes(),
        texts::routes(),
    ];
    pages.into_iter().fold(Routes::default(), Routes::merge)
}

/// The name under which every form of the editor finds its refusal.
const FORM: &str = "edit";

fn edit_address(visit: &Visit) -> String {
    format!("/c/{}/manage/edit", visit.competition.slug)
}

fn revisions_address(visit: &Visit) -> String {
    format!("/c/{}/manage/revisions", visit.competition.slug)
}

/// A posted form of the editor, with or without files.
struct EditForm {
    typed: Typed,
    /// By field.
    files: BTreeMap<String, Sent>,
    _room: Room,
}

impl EditForm {
    /// Takes an organizer, so that nobody else can make the server hold a body this large.
    async fn read(organizer: Organizer<'_>, request: Request) -> Result<Self> {
        let app = &organizer.visit.app;
        let content_type = request.headers().get(header::CONTENT_TYPE);
        if !content_type.is_some_and(|value| value.as_bytes().starts_with(b"multipart/")) {
            let posted = Posted::<Typed>::from_request(request, app).await;
            let Posted(typed, _) = posted
                .map_err(|_| Error::invalid("invalid_request", "The form cannot be read, or is too long."))?;
            return Ok(Self { typed, files: BTreeMap::new(), _room: Room::default() });
        }
        let parts = Parts::read(request, app.limits().competition_bytes).await?;
        let mut files: BTreeMap<String, Sent> = BTreeMap::new();
        for (field, name, content) in parts.files {
            files.entry(field).or_default().push((name, content));
        }
        Ok(Self { typed: parts.fields, files, _room: parts.room })
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.typed.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    fn edit<'a>(&self, organizer: Organizer<'a>) -> Result<Edit<'a>> {
        let based_on = self.get("based_on").and_then(|number| number.parse().ok());
        let missing = || Error::invalid("invalid_request", "The form does not say which revision it showed.");
        Ok(Edit { organizer, based_on: based_on.ok_or_else(missing)? })
    }
}

/// Where a save leads: to `address`, or to the preview if entries would be re-scored. A refusal is left
/// for the form to show.
fn after_save(frame: &Frame, visit: &Visit, outcome: Result<Saved>, address: &str) -> Result<Response> {
    match outcome {
        Ok(Saved { changed: false, .. }) => Ok(frame.done(address, "Nothing has changed.")),
        Ok(Saved { revision, warnings, .. }) if warnings.is_empty() => {
            Ok(frame.done(address, &format!("Saved as revision {revision}.")))
        }
        Ok(Saved { revision, .. }) => {
            Ok(frame.done(&edit_address(visit), &format!("Saved as revision {revision}, with warnings.")))
        }
        Err(Error::Refused(refusal)) => match *refusal {
            Refusal { revision: Some(revision), .. } => {
                Ok(frame.redirect(&format!("{}/{revision}", revisions_address(visit))))
            }
            refusal => Err(refusal.into()),
        },
        Err(error) => Err(error),
    }
}
