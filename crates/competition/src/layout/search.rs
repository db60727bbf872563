//! Finding a gold's file names among the files that someone sent.

use std::collections::{BTreeMap, HashMap, HashSet};

use tallyard_scorer::{Files, Scorer};

use crate::paths;

/// For each name of the gold, the file that answers it.
pub(super) type Found<'a> = BTreeMap<String, &'a str>;

/// Different files with an equal claim to one name.
pub(super) struct Rivals<'a>(pub Vec<&'a str>);

/// The expected names, by their spellings.
pub(super) struct Names<'a>(HashMap<String, &'a String>);

impl<'a> Names<'a> {
    pub fn new(expected: &'a [String]) -> Self {
        // Exact spellings go in last, so that they win where two names differ only in case.
        let lowered = expected.iter().map(|name| (name.to_lowercase(), name));
        Self(lowered.chain(expected.iter().map(|name| (name.clone(), name))).collect())
    }

    /// The folder that wraps a path, and the longest name that the path ends in.
    pub fn find<'p>(&self, path: &'p str) -> Option<(&'p str, &'a String)> {
        paths::folders_above(path).find_map(|folder| {
            let name = &path[folder.len()..];
            Some((folder, *self.0.get(name).or_else(|| self.0.get(&name.to_lowercase()))?))
        })
    }
}

/// Looks for the expected names, in any letter case, in the outermost folders that have any.
pub(super) fn by_name<'a>(
    files: &Files,
    candidates: &[&'a str],
    expected: &[String],
) -> Result<Found<'a>, Rivals<'a>> {
    let names = Names::new(expected);
    let mut by_folder: BTreeMap<&str, Vec<(&String, &str)>> = BTreeMap::new();
    for &path in candidates {
        if let Some((folder, name)) = names.find(path) {
            by_folder.entry(folder).or_default().push((name, path));
        }
    }

    let mut found = Found::new();
    for (&folder, hits) in &by_folder {
        if paths::folders_above(folder).any(|outer| outer != folder && by_folder.contains_key(outer)) {
            continue;
        }
        for &(name, path) in hits {
            let first = *found.entry(name.clone()).or_insert(path);
            if first != path && files.get(first) != files.get(path) {
                return Err(Rivals(vec![first, path]));
            }
        }
    }
    Ok(found)
}

/// The one candidate that can be a single-file prediction, whatever it is called.
pub(super) fn lone_file<'a>(scorer: &Scorer, candidates: &[&'a str]) -> Result<Option<&'a str>, Rivals<'a>> {
    let mut left: Vec<&str> = candidates.iter().copied().filter(|path| !paths::is_note(path)).collect();
    if left.iter().any(|path| scorer.reads(path)) {
        left.retain(|path| scorer.reads(path));
    }
    match left[..] {
        [] => Ok(None),
        [path] => Ok(Some(path)),
        _ => Err(Rivals(left)),
    }
}

/// Files beside the found ones that look like further predictions, with their names as seen from
/// there. The scorer knows whether an unknown document is a fault, so it gets to see them.
pub(super) fn strays<'a>(found: &Found<'a>, candidates: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let sort = |path: &'a str| (paths::folder_of(path), paths::extension(path));
    let wrappers: HashMap<_, &str> = (found.iter())
        .map(|(name, &model)| {
            let depth = model.matches('/').count().saturating_sub(name.matches('/').count());
            (sort(model), paths::folders_above(model).nth(depth).unwrap_or_default())
        })
        .collect();
    let taken: HashSet<&str> = found.values().copied().collect();
    candidates
        .iter()
        .filter(|path| !taken.contains(*path) && !paths::is_note(path))
        .filter_map(|&path| Some((&path[wrappers.get(&sort(path))?.len()..], path)))
        .filter(|(name, _)| !found.contains_key(*name))
        .collect()
}

/// The found files under the names that they answer.
pub(super) fn gather(files: &Files, found: &Found) -> Files {
    found.iter().filter_map(|(name, path)| Some((name.clone(), files.get(path)?.clone()))).collect()
}
