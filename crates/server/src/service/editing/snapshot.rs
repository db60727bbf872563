//! One revision as the editor shows it.

use std::sync::Arc;

use tallyard_competition::edit::Editor;
use tallyard_competition::{Bundle, DEFINITION_FILE, Definition};

use super::files::{self, Place};
use super::folder::text_at;
use super::pages::Document;
use crate::error::Result;
use crate::service::bundles;
use crate::service::publishing::invalid;
use crate::service::visit::Organizer;

/// Gives out settings, pages and the names of files, but no gold.
pub struct Snapshot(Arc<Bundle>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileDifference {
    Added,
    Changed,
    Removed,
}

impl Snapshot {
    pub fn live(organizer: Organizer<'_>) -> Self {
        Self(organizer.visit.bundle.clone())
    }

    pub async fn of(organizer: Organizer<'_>, revision: i64) -> Result<Self> {
        bundles::load(&organizer.visit.app, organizer.visit.competition.id, revision).await.map(Self)
    }

    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    pub fn source(&self) -> &str {
        self.0.source()
    }

    /// For reading the values of forms.
    pub fn editor(&self) -> Result<Editor> {
        Editor::open(self.source()).map_err(|problems| invalid(&problems))
    }

    pub fn text(&self, document: &Document) -> Option<String> {
        document.path(&self.0).map(|path| text_at(self.0.files(), path))
    }

    pub fn places(&self) -> Vec<Place<'_>> {
        files::places(self.definition(), self.0.files())
    }

    /// How the files but the definition differ from those of `old`, by path.
    pub fn files_changed_from<'a>(&'a self, old: &'a Self) -> Vec<(&'a str, FileDifference)> {
        let (new, old) = (self.0.files(), old.0.files());
        let present = new.iter().filter_map(|(path, content)| match old.get(path) {
            None => Some((path, FileDifference::Added)),
            Some(was) => {
                (was != content && path != DEFINITION_FILE).then_some((path, FileDifference::Changed))
            }
        });
        let removed = old.names().filter(|path| new.get(path).is_none());
        present.chain(removed.map(|path| (path, FileDifference::Removed))).collect()
    }
}
