//! Gold, inputs and public data, and the folder as a whole.

use askama::Template;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::get;

use super::{EditForm, FORM, after_save, edit_address};
use crate::error::{Error, Result};
use crate::http::pages::format;
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::editing::{self, FileChanges, Place, Snapshot};
use crate::service::visit::Visit;

/// For each place. Others are found by name.
const MOST_LISTED: usize = 100;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/edit/files", get(show_files).post(change_files))
        .add("/c/{slug}/manage/edit/folder", get(show_folder).post(replace_folder))
}

#[derive(Template)]
#[template(path = "editor/files.html")]
struct FilesPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    search: &'a str,
    /// Whether some place has more files than are listed.
    is_searchable: bool,
    places: Vec<Listing<'a>>,
}

struct Listing<'a> {
    place: Place<'a>,
    /// Whole paths, with sizes.
    listed: Vec<(&'a str, String)>,
    total: String,
}

#[derive(Template)]
#[template(path = "editor/folder.html")]
struct FolderPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
}

async fn show_files(frame: Frame, visit: Visit) -> Result<Response> {
    let snapshot = Snapshot::live(visit.organizer()?);
    let search = frame.parameter("name").unwrap_or_default().trim();
    let places: Vec<_> = snapshot.places().into_iter().map(|place| Listing::of(place, search)).collect();
    let is_searchable = places.iter().any(|listing| listing.listed.len() < listing.place.files.len());
    frame.render(FilesPage { frame: &frame, visit: &visit, search, is_searchable, places })
}

impl<'a> Listing<'a> {
    fn of(place: Place<'a>, search: &str) -> Self {
        let found = place.files.iter().filter(|(path, _)| path.contains(search));
        let size: usize = place.files.iter().map(|(_, size)| size).sum();
        Self {
            listed: found.take(MOST_LISTED).map(|&(path, size)| (path, format::size(size))).collect(),
            total: format!(
                "{}, {}",
                crate::text::counted(place.files.len(), "file", "files"),
                format::size(size)
            ),
            place,
        }
    }

    /// A path as seen from the place.
    fn short<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.place.path).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
    }

    /// Whoever uploads to a place of one file means to replace it, whatever the new name.
    fn is_replaced_by_default(&self) -> bool {
        self.place.files.len() == 1
    }
}

async fn change_files(frame: Frame, visit: Visit, request: Request) -> Result<Response> {
    let organizer = visit.organizer()?;
    let mut typed = Vec::new();
    let outcome = async {
        let form = EditForm::read(organizer, request).await?;
        typed.clone_from(&form.typed);
        let edit = form.edit(organizer)?;
        let [replaced, removed] =
            ["replace", "remove"].map(|name| form.all(name).map(str::to_owned).collect());
        let uploads = form.files.into_iter();
        let uploads =
            uploads.filter_map(|(field, sent)| Some((field.strip_prefix("upload.")?.to_owned(), sent)));
        editing::change_files(edit, FileChanges { uploads: uploads.collect(), replaced, removed }).await
    };
    match after_save(&frame, &visit, outcome.await, &format!("{}/files", edit_address(&visit))) {
        Ok(response) => Ok(response),
        Err(error) => show_files(frame.refused(FORM, typed, error)?, visit).await,
    }
}

async fn show_folder(frame: Frame, visit: Visit) -> Result<Response> {
    visit.organizer()?;
    frame.render(FolderPage { frame: &frame, visit: &visit })
}

async fn replace_folder(frame: Frame, visit: Visit, request: Request) -> Result<Response> {
    let organizer = visit.organizer()?;
    let outcome = async {
        let mut form = EditForm::read(organizer, request).await?;
        let zip = form.files.remove("file").and_then(|mut sent| sent.pop());
        let (_, zip) = zip.ok_or_else(|| Error::invalid("no_file", "Choose the folder's zip."))?;
        editing::save_folder(form.edit(organizer)?, zip).await
    };
    match after_save(&frame, &visit, outcome.await, &edit_address(&visit)) {
        Ok(response) => Ok(response),
        Err(error) => show_folder(frame.refused(FORM, Vec::new(), error)?, visit).await,
    }
}
