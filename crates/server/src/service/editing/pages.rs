//! Markdown pages and the terms.

use tallyard_competition::Bundle;
use tallyard_competition::edit::Part;

use super::Edit;
use super::folder::{Folder, retyped, text_at};
use crate::error::{Error, Result};
use crate::service::publishing::Saved;

const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Document {
    /// By the id in its address.
    Page(String),
    /// By the name typed for it.
    NewPage(String),
    Terms,
}

impl Document {
    /// `None` if it is not in the bundle.
    pub(super) fn path<'a>(&self, bundle: &'a Bundle) -> Option<&'a String> {
        match self {
            Self::Page(id) => {
                bundle.definition.pages.get(bundle.pages().iter().position(|page| page.id == *id)?)
            }
            Self::NewPage(_) => None,
            Self::Terms => bundle.definition.terms.as_ref(),
        }
    }
}

/// Writes a document or, without a text, removes it.
pub async fn save_document(edit: Edit<'_>, document: Document, text: Option<String>) -> Result<Saved> {
    let path = document.path(&edit.organizer.visit.bundle).cloned();
    let verb = if text.is_some() { "Edited" } else { "Removed" };
    let reason = path.as_ref().map_or("Added a page".to_owned(), |path| format!("{verb} {path}"));
    edit.save(reason, move |folder| match (path, text) {
        (Some(path), Some(text)) => {
            let text = retyped(&text_at(&folder.files, &path), &text);
            folder.files.insert(path, text);
            Ok(())
        }
        (Some(path), None) => remove(folder, &document, &path),
        (None, Some(text)) => add(folder, &document, &text),
        (None, None) => Ok(()),
    })
    .await
}

fn add(folder: &mut Folder, document: &Document, text: &str) -> Result<()> {
    let path = match document {
        Document::Page(name) | Document::NewPage(name) => format!("pages/{}.md", file_stem(name)?),
        Document::Terms => "terms.md".to_owned(),
    };
    if folder.files.get(&path).is_some() {
        return Err(Error::conflict("name_taken", format!("The folder already has a file {path}.")));
    }
    folder.files.insert(path.clone(), retyped("", text));
    if *document == Document::Terms {
        return folder.set(Part::Details, [("terms", &path)]);
    }
    let pages = [&folder.before.pages[..], &[path]].concat().join("\n");
    folder.set(Part::Details, [("pages", &pages)])
}

fn remove(folder: &mut Folder, document: &Document, path: &str) -> Result<()> {
    let (mut pages, mut terms) = (folder.before.pages.clone(), folder.before.terms.clone());
    match document {
        Document::Terms => terms = None,
        _ => pages.retain(|page| page != path),
    }
    if !pages.iter().chain(&terms).any(|kept| kept == path) {
        folder.discard(|name| name == path);
    }
    match document {
        Document::Terms => folder.set(Part::Details, [("terms", "")]),
        _ => folder.set(Part::Details, [("pages", &pages.join("\n"))]),
    }
}

fn file_stem(name: &str) -> Result<String> {
    let stem = name.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if !is_plain || !(1..=LONGEST_NAME).contains(&stem.len()) {
        let detail =
            format!("A page's name needs 1 to {LONGEST_NAME} letters from a to z, digits or hyphens.");
        return Err(Error::invalid("invalid_name", detail));
    }
    Ok(stem)
}
