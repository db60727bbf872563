//! What a scoring program gets of an upload: all of it or, if it expects names, all that is no other subtask's,
//! with those names at the top.

use std::cell::OnceCell;

use tallyard_scorer::Files;
use tallyard_scorer::program::{Contract, Program};

use super::search::Names;
use crate::archive::{self, Limits};
use crate::paths;

/// Bounds the search in an upload that repeats a name in thousands of folders.
const MOST_FOLDERS: usize = 200;

/// An upload whose inner zips are unpacked once, however many programs take it.
pub(super) struct Upload<'a> {
    sent: &'a Files,
    with_inner_zips: OnceCell<Files>,
}

impl<'a> Upload<'a> {
    pub fn new(sent: &'a Files) -> Self {
        Self { sent, with_inner_zips: OnceCell::new() }
    }

    /// What the program is to see, or `None` if there is none of the names that it expects. With `may_rename`,
    /// a lone file of any name stands for a lone expected one. Several runs with an equal claim are an error.
    pub fn for_program(
        &self,
        program: &Program,
        may_rename: bool,
        is_anothers: impl Fn(&str) -> bool,
    ) -> Result<Option<Files>, Vec<String>> {
        let upload = match program.contract {
            Contract::Codabench => self.sent,
            Contract::CodaLab => self.with_inner_zips.get_or_init(|| with_inner_zips(program, self.sent)),
        };
        match &program.expects[..] {
            [] => Ok(Some(upload.clone())),
            [name] if may_rename && upload.len() == 1 => {
                Ok(Some(upload.iter().map(|(_, bytes)| (name.clone(), bytes.clone())).collect()))
            }
            // Otherwise a change to another subtask's file would make this one a new, charged entry.
            _ => expected_in(program, &upload.filter(|path| !is_anothers(path))),
        }
    }
}

fn expected_in(program: &Program, upload: &Files) -> Result<Option<Files>, Vec<String>> {
    let names = Names::new(&program.expects);
    let hits: Vec<(&str, &str, &String)> = (upload.names())
        .filter_map(|path| names.find(path).map(|(folder, name)| (path, folder, name)))
        .collect();
    let count_in = |folder: &str| hits.iter().filter(|(_, other, _)| *other == folder).count();
    let mut folders: Vec<&str> = hits.iter().map(|&(_, folder, _)| folder).take(MOST_FOLDERS).collect();
    folders.sort_by_cached_key(|folder| (std::cmp::Reverse(count_in(folder)), folder.matches('/').count()));
    let rank = |folder: &str| (count_in(folder), folder.matches('/').count());
    let Some(&best) = folders.first() else { return Ok(None) };
    if let Some(&rival) = folders.iter().find(|&&other| other != best && rank(other) == rank(best)) {
        let in_either = hits.iter().filter(|(_, folder, _)| [best, rival].contains(folder));
        return Err(in_either.map(|&(path, ..)| path.to_owned()).collect());
    }
    let mut files = upload.inside(best.trim_end_matches('/'));
    for &(path, _, name) in hits.iter().filter(|(_, folder, _)| *folder == best) {
        if let (None, Some(bytes)) = (files.get(name), upload.get(path)) {
            files = files.filter(|other| other != &path[best.len()..]);
            files.insert(name, bytes.clone());
        }
    }
    Ok(Some(files))
}

/// CodaLab also unpacks each zip at the top of a zip, into a folder named after it.
pub(crate) fn with_inner_zips(program: &Program, files: &Files) -> Files {
    let mut all = files.clone();
    let mut limits = Limits::default();
    let is_unpacked =
        |name: &str| program.contract == Contract::CodaLab && !name.contains('/') && name.ends_with(".zip");
    for (name, bytes) in files.iter().filter(|(name, _)| is_unpacked(name)) {
        // One that cannot be read stays a file, for the program to judge.
        let Ok(inner) = archive::read_zip(bytes.clone(), &limits) else { continue };
        for (inner_name, bytes) in inner.iter() {
            limits.max_entries -= 1;
            limits.max_unpacked_bytes -= bytes.len() as u64;
            all.insert(format!("{}/{inner_name}", paths::stem(name)), bytes.clone());
        }
    }
    all
}
