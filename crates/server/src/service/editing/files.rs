//! Gold, inputs and public data: what is where, and uploads to those places.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use tallyard_competition::archive::{self, Limits};
use tallyard_competition::edit::Part;
use tallyard_competition::{DEFINITION_FILE, Definition, PublicPart};
use tallyard_scorer::Files;

use super::Edit;
use super::folder::{Folder, free_place, is_at};
use crate::error::{Error, Result};
use crate::service::publishing::Saved;

/// The files chosen in one field, each with its name. Zips are unpacked.
pub type Sent = Vec<(String, Bytes)>;

/// A folder or a file that the definition names.
pub struct Place<'a> {
    /// Empty for the files that nothing uses.
    pub path: String,
    /// As in "Gold of Evaluation".
    pub roles: Vec<String>,
    /// Whether participants get these files.
    pub is_offered: bool,
    /// Whole paths, with sizes.
    pub files: Vec<(&'a str, usize)>,
}

/// One save takes them all, since gold and inputs must always line up.
#[derive(Default)]
pub struct FileChanges {
    /// By place.
    pub uploads: BTreeMap<String, Sent>,
    /// The places whose upload takes the place of all that they hold.
    pub replaced: BTreeSet<String>,
    pub removed: BTreeSet<String>,
}

/// Every place in the order of the phases; then the public folder, even one that is still to be made; then
/// any files that nothing uses.
pub(super) fn places<'a>(definition: &Definition, files: &'a Files) -> Vec<Place<'a>> {
    let mut places: Vec<Place> = Vec::new();
    let mut name = |path: &str, role: String, is_offered: bool| {
        let position = places.iter().position(|place| place.path == path).unwrap_or_else(|| {
            places.push(Place { path: path.to_owned(), roles: Vec::new(), is_offered, files: Vec::new() });
            places.len() - 1
        });
        let place = &mut places[position];
        place.is_offered |= is_offered;
        if !place.roles.contains(&role) {
            place.roles.push(role);
        }
    };
    for phase in &definition.phases {
        for round in &phase.rounds {
            let owner = |is_shared: bool| match definition.subtask(&round.subtask) {
                Some(subtask) if !is_shared => format!("{}, {}", phase.title, subtask.title),
                _ => phase.title.clone(),
            };
            let is_shared = phase.rounds.iter().all(|other| other.gold == round.gold);
            if round.has_gold() {
                name(&round.gold, format!("Gold of {}", owner(is_shared)), false);
            }
            if let Some(solution) = &round.solution {
                name(solution, format!("Solution for {}", owner(false)), false);
            }
            if let Some(PublicPart::List(list)) = &round.public_part {
                name(list, format!("Public part of {}", phase.title), false);
            }
            if let Some(inputs) = &round.inputs {
                let is_shared = phase.rounds.iter().all(|other| other.inputs == round.inputs);
                name(inputs, format!("Inputs of {}", owner(is_shared)), true);
            }
        }
    }
    for subtask in &definition.subtasks {
        if let Some(program) = &subtask.program {
            name(program, format!("Scoring program of {}", subtask.title), false);
        }
    }
    name(&public_place(definition, files), "Public data".to_owned(), true);

    let mut unused = Vec::new();
    for (path, content) in files.iter() {
        let mut is_used = path == DEFINITION_FILE
            || definition.pages.iter().chain(&definition.terms).any(|page| page == path);
        for place in places.iter_mut().filter(|place| is_at(path, &place.path)) {
            place.files.push((path, content.len()));
            is_used = true;
        }
        if !is_used {
            unused.push((path, content.len()));
        }
    }
    if !unused.is_empty() {
        let roles = vec!["Not used".to_owned()];
        places.push(Place { path: String::new(), roles, is_offered: false, files: unused });
    }
    places
}

fn public_place(definition: &Definition, files: &Files) -> String {
    definition.public.clone().unwrap_or_else(|| free_place(definition, files, "public", &[]))
}

pub async fn change_files(edit: Edit<'_>, changes: FileChanges) -> Result<Saved> {
    let limits = edit.organizer.visit.app.limits().competition_archive;
    edit.save("Changed files".to_owned(), move |folder| {
        let old = folder.files.clone();
        let (places, public) = (places(&folder.before, &old), public_place(&folder.before, &old));
        folder.discard(|path| changes.removed.contains(path));
        for (path, sent) in changes.uploads {
            let place = places.iter().find(|place| place.path == path && !path.is_empty());
            let place = place.ok_or_else(|| Error::not_found(format!("folder \"{path}\" to upload to")))?;
            upload(folder, place, unpack(sent, &limits)?, changes.replaced.contains(&path))?;
        }
        let has_public = folder.files.names().any(|name| is_at(name, &public));
        if has_public != folder.before.public.is_some() {
            folder.set(Part::Details, [("public", if has_public { public.as_str() } else { "" })])?;
        }
        Ok(())
    })
    .await
}

fn upload(folder: &mut Folder, place: &Place, new: Files, replaces: bool) -> Result<()> {
    let path = &place.path;
    if place.files.iter().any(|(name, _)| name == path) {
        let Some((_, content)) = new.iter().next().filter(|_| new.len() == 1) else {
            let detail = format!("\"{path}\" is one file, but the upload holds {}.", new.len());
            return Err(Error::invalid("several_files", detail));
        };
        folder.files.insert(path.clone(), content.clone());
        folder.has_uploads = true;
        return Ok(());
    }
    let present: BTreeSet<&str> = place.files.iter().map(|(name, _)| &name[path.len() + 1..]).collect();
    let new = unwrapped(new, |name| present.contains(name));
    if replaces {
        folder.discard(|name| is_at(name, path));
    }
    folder.put(path, &new);
    Ok(())
}

pub(super) fn unpack(sent: Sent, limits: &Limits) -> Result<Files> {
    let mut all = Files::default();
    let mut limits = *limits;
    for (name, content) in sent {
        let files = archive::read_upload(&name, content, &limits)?;
        if files.is_empty() {
            return Err(Error::invalid("no_file", format!("\"{name}\" holds no files.")));
        }
        for (name, content) in files.iter() {
            if all.get(name).is_some() {
                return Err(Error::invalid("several_files", format!("The upload holds \"{name}\" twice.")));
            }
            limits.max_unpacked_bytes = limits.max_unpacked_bytes.saturating_sub(content.len() as u64);
            all.insert(name, content.clone());
        }
    }
    Ok(all)
}

/// The files without the folders that wrap them all, but for those that make a name match one that is present.
pub(super) fn unwrapped(mut files: Files, is_present: impl Fn(&str) -> bool) -> Files {
    while !files.names().any(&is_present) {
        let Some((wrapper, _)) = files.names().next().and_then(|name| name.split_once('/')) else { break };
        let inside = |(name, content): (&str, &Bytes)| {
            Some((name.strip_prefix(wrapper)?.strip_prefix('/')?.to_owned(), content.clone()))
        };
        let Some(inner) = files.iter().map(inside).collect::<Option<Files>>() else { break };
        files = inner;
    }
    files
}
