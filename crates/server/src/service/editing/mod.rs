//! The changes that the editor's forms make. Each is applied to a copy of the live folder, which is then
//! saved like an uploaded one: so the same check, revisions and re-scoring apply.

mod files;
mod folder;
mod pages;
mod settings;
mod snapshot;

use jiff::tz::TimeZone;
use tallyard_competition::edit::Part;
use tallyard_competition::{DEFINITION_FILE, archive, starter};

pub use self::files::{FileChanges, Place, Sent, change_files};
use self::folder::Folder;
pub(super) use self::folder::is_at;
pub use self::pages::{Document, save_document};
pub use self::settings::{Subject, Uploads, remove, save_settings};
pub use self::snapshot::{FileDifference, Snapshot};
use super::publishing::{self, SaveOptions, Saved, invalid};
use super::visit::Organizer;
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::users::User;

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Template {
    pub title: String,
    pub slug: String,
    pub preset: String,
}

/// An organizer at a form that showed the revision `based_on`.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub organizer: Organizer<'a>,
    pub based_on: i64,
}

/// Creates a draft with example data. It never replaces a competition, not even one's own.
pub async fn start(app: &App, user: &User, template: &Template) -> Result<Saved> {
    publishing::ensure_may_save(app, user, None).await?;
    let slug = template.slug.trim().to_lowercase();
    let today = TimeZone::UTC.to_datetime(app.now().timestamp()).date();
    let files = starter(&template.preset, &slug, today)
        .map_err(|problems| without_lines(invalid(&problems)))
        .and_then(|files| {
            let mut folder = Folder::open(files)?;
            folder.set(Part::Details, [("title", template.title.as_str()), ("listing", "draft")])?;
            folder.finish().map_err(without_lines)
        })?;
    publishing::save_new(app, user, &slug, files).await
}

/// Replaces `competition.toml`.
pub async fn save_source(edit: Edit<'_>, typed: &str) -> Result<Saved> {
    let options = edit.options(format!("Edited {DEFINITION_FILE}"))?;
    let Organizer { visit, user } = edit.organizer;
    let mut files = visit.bundle.files().clone();
    files.insert(DEFINITION_FILE, folder::retyped(visit.bundle.source(), typed));
    publishing::save(&visit.app, user, Some(&visit.competition.slug), files, &options).await
}

/// Replaces the whole folder.
pub async fn save_folder(edit: Edit<'_>, zip: bytes::Bytes) -> Result<Saved> {
    let options = edit.options("Uploaded the folder".to_owned())?;
    let Organizer { visit, user } = edit.organizer;
    publishing::save_zip(&visit.app, user, Some(&visit.competition.slug), zip, &options).await
}

impl Edit<'_> {
    fn options(self, reason: String) -> Result<SaveOptions> {
        if self.based_on != self.organizer.visit.competition.live_revision {
            return Err(Error::conflict(
                "stale_revision",
                "Someone has saved this competition since you opened the form, so nothing was saved. \
                 What you typed is still here: look it over, and save again.",
            ));
        }
        Ok(SaveOptions { rescore: false, based_on: Some(self.based_on), reason })
    }

    async fn save(
        self,
        reason: String,
        change: impl FnOnce(&mut Folder) -> Result<()> + Send + 'static,
    ) -> Result<Saved> {
        let options = self.options(reason)?;
        let Organizer { visit, user } = self.organizer;
        let (bundle, limits) = (visit.bundle.clone(), visit.app.limits().competition_archive);
        let changed = move || -> Result<_> {
            let mut folder = Folder::open(bundle.files().clone())?;
            change(&mut folder)?;
            let has_uploads = folder.has_uploads;
            let files = folder.finish()?;
            // Uploads can take a folder past the limits under which it must later be read from the store.
            Ok(if has_uploads {
                archive::read_zip(archive::write_zip(&files).into(), &limits)?
            } else {
                files
            })
        };
        let files = visit.app.compute(changed).await?.map_err(without_lines)?;
        let saved = publishing::save(&visit.app, user, Some(&visit.competition.slug), files, &options).await;
        saved.map_err(without_lines)
    }
}

/// Someone at a form has not seen the definition's lines.
fn without_lines(mut error: Error) -> Error {
    if let Error::Refused(refusal) = &mut error {
        for fault in &mut refusal.problems {
            if fault.file.as_deref() == Some(DEFINITION_FILE) {
                (fault.file, fault.line) = (None, None);
            }
        }
    }
    error
}
