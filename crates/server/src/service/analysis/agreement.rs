//! Agreement between an organizer's annotation sets. Nothing of them is stored.

use std::collections::BTreeMap;

use bytes::Bytes;
use tallyard_competition::{archive, layout};
use tallyard_scorer::Files;
use tallyard_scorer::agreement::{self, Agreement};

use crate::error::{Error, Kind, Refusal, Result};
use crate::service::visit::Organizer;

/// `zip` has one folder for each set, written as the subtask's gold is. A lone subtask need not be named.
pub async fn measure(
    Organizer { visit, .. }: Organizer<'_>,
    subtask: Option<&str>,
    zip: Bytes,
) -> Result<Agreement> {
    let subtasks = &visit.definition().subtasks;
    let named = subtasks.iter().find(|known| subtask.map_or(subtasks.len() == 1, |id| id.trim() == known.id));
    let subtask = named.cloned().ok_or_else(|| {
        let ids: Vec<&str> = subtasks.iter().map(|known| known.id.as_str()).collect();
        Error::invalid("unknown_subtask", format!("Name one of the subtasks: {}.", ids.join(", ")))
    })?;
    let limits = visit.app.limits().upload_archive;
    let compare = move || -> Result<Agreement> {
        let sets = by_folder(&archive::read_zip(zip, &limits)?);
        if sets.is_empty() {
            let detail = "The zip needs one folder for each annotation set, and at least two.";
            return Err(Error::invalid("invalid_layout", detail));
        }
        let of_subtask = |(name, files): (String, Files)| {
            let own = files.filter(|path| subtask.files.matches(path));
            (name, layout::gold_for(&subtask.scorer, if own.is_empty() { &files } else { &own }))
        };
        let sets: Vec<(String, Files)> = sets.into_iter().map(of_subtask).collect();
        agreement::between(&subtask.scorer, &sets).map_err(|problems| {
            let refusal = Refusal::new(Kind::Invalid, "invalid_annotations", "The sets cannot be compared.");
            refusal.with_problems(&problems).into()
        })
    };
    visit.app.workshop.turn().await?.run(compare).await?
}

/// The outermost folders that stand side by side, or none.
fn by_folder(files: &Files) -> BTreeMap<String, Files> {
    let split = |files: &Files| {
        let mut folders: BTreeMap<String, Files> = BTreeMap::new();
        for (path, content) in files.iter() {
            if let Some((folder, name)) = path.split_once('/') {
                folders.entry(folder.to_owned()).or_default().insert(name, content.clone());
            }
        }
        folders
    };
    let mut folders = split(files);
    while folders.len() == 1 {
        folders = folders.values().flat_map(split).collect();
    }
    folders
}
