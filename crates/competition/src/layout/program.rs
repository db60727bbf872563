//! What a scoring program gets of an upload: all of it, with the expected names at the top.

use tallyard_scorer::Files;
use tallyard_scorer::program::{Contract, Program};

use super::search::Names;
use crate::archive::{self, Limits};
use crate::paths;

/// The upload as the program is to see it, or `None` if it has none of the names that the program expects.
/// With `may_rename`, a lone file of any name stands for a lone expected one.
pub(super) fn upload_for(program: &Program, upload: &Files, may_rename: bool) -> Option<Files> {
    let upload = with_inner_zips(program, upload);
    if program.expects.is_empty() {
        return Some(upload);
    }
    let names = Names::new(&program.expects);
    let hits: Vec<(&str, &str, &String)> = (upload.names())
        .filter_map(|path| names.find(path).map(|(folder, name)| (path, folder, name)))
        .collect();
    let count_in = |folder: &str| hits.iter().filter(|(_, other, _)| *other == folder).count();
    let mut folders: Vec<&str> = hits.iter().map(|&(_, folder, _)| folder).take(MOST_FOLDERS).collect();
    folders.sort_by_cached_key(|folder| (std::cmp::Reverse(count_in(folder)), folder.matches('/').count()));
    let rank = |folder: &str| (count_in(folder), folder.matches('/').count());
    match (&folders[..], &program.expects[..]) {
        ([], [name]) if may_rename && upload.len() == 1 => {
            Some(upload.iter().map(|(_, bytes)| (name.clone(), bytes.clone())).collect())
        }
        ([], _) => None,
        // Which of several runs is meant is not ours to guess, so the names are then missing.
        ([best, others @ ..], _) if others.iter().any(|other| other != best && rank(other) == rank(best)) => {
            Some(upload.clone())
        }
        ([best, ..], _) => {
            let mut files = upload.inside(best.trim_end_matches('/'));
            for &(path, _, name) in hits.iter().filter(|(_, folder, _)| folder == best) {
                if files.get(name).is_none() {
                    files = files.filter(|other| other != &path[best.len()..]);
                    files.insert(name, upload.get(path)?.clone());
                }
            }
            Some(files)
        }
    }
}

/// Bounds the search in an upload that repeats a name in thousands of folders.
const MOST_FOLDERS: usize = 200;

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
