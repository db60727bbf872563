//! A copy of a competition's folder, being changed.

use tallyard_competition::edit::{Editor, Part, Values};
use tallyard_competition::{DEFINITION_FILE, Definition};
use tallyard_scorer::Files;

use crate::error::Result;
use crate::service::publishing::invalid;

pub struct Folder {
    pub files: Files,
    pub editor: Editor,
    /// The definition before any change.
    pub before: Definition,
    pub has_uploads: bool,
}

impl Folder {
    pub fn open(files: Files) -> Result<Self> {
        let source = text_at(&files, DEFINITION_FILE);
        let editor = Editor::open(&source).map_err(|problems| invalid(&problems))?;
        let before = Definition::parse(&source).map_err(|problems| invalid(&problems))?;
        Ok(Self { files, editor, before, has_uploads: false })
    }

    pub fn set<const N: usize>(&mut self, part: Part, values: [(&str, &str); N]) -> Result<()> {
        let values = Values::from(values.map(|(name, value)| (name.to_owned(), value.to_owned())));
        self.editor.apply(part, &values).map_err(|problems| invalid(&problems))
    }

    pub fn put(&mut self, place: &str, files: &Files) {
        self.has_uploads = true;
        for (name, content) in files.iter() {
            self.files.insert(format!("{place}/{name}"), content.clone());
        }
    }

    pub fn discard(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.files = self.files.filter(|name| !is_unwanted(name));
    }

    pub fn finish(self) -> Result<Files> {
        let mut files = self.files;
        files.insert(DEFINITION_FILE, self.editor.finish().map_err(|problems| invalid(&problems))?);
        Ok(files)
    }
}

/// Whether `path` is `place`, or inside it.
pub fn is_at(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A folder named like `top/rest` that holds nothing, and lies in no folder that is offered or scored against.
pub fn free_place(definition: &Definition, files: &Files, top: &str, rest: &[&str]) -> String {
    let rounds = definition.rounds().flat_map(|round| round.inputs.iter().chain([&round.gold]));
    let taken = rounds.chain(&definition.public).map(String::as_str).chain(files.names());
    let mut top_folder = top.to_owned();
    for number in 2.. {
        let place = [&[top_folder.as_str()], rest].concat().join("/");
        if !taken.clone().any(|other| is_at(other, &place) || is_at(&place, other)) {
            break;
        }
        top_folder = format!("{top}-{number}");
    }
    [&[top_folder.as_str()], rest].concat().join("/")
}

/// Empty if there is no such file.
pub fn text_at(files: &Files, path: &str) -> String {
    files.get(path).map(|bytes| String::from_utf8_lossy(bytes).into_owned()).unwrap_or_default()
}

/// The text of a text area, with the line ends of the `old` text: a browser sends each as CRLF.
pub fn retyped(old: &str, typed: &str) -> String {
    let plain = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    match plain(typed) {
        new if new == plain(old) => old.to_owned(),
        new if old.contains("\r\n") => new.replace('\n', "\r\n"),
        new => new,
    }
}
