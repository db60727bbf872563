//! Finding a gold's file names among the files that someone sent.

use std::collections::{BTreeMap, HashMap, HashSet};

use tallyard_scorer::{Files, Scorer};

use crate::paths;

/// For each name of the gold, the file that answers it.
pub(super) type Found<'a> = BTreeMap<String, &'a str>;

/// Different files with an equal claim to one name.
pub(super) struct Rivals<'a>(pub Vec<&'a str>);

/// Looks for the expected names, in any letter case, in the outermost folders that have any.
pub(super) fn by_name<'a>(
    files: &Files,
    candidates: &[&'a str],
    expected: &[String],
) -> Result<Found<'a>, Rivals<'a>> {
    // Exact spellings go in last, so that they win where two names differ only in case.
    let spellings: HashMap<String, &String> = (expected.iter().map(|name| (name.to_lowercase(), name)))
        .chain(expected.iter().map(|name| (name.clone(), name)))
        .collect();
    let mut by_folder: BTreeMap<&str, Vec<(&String, &str)>> = BTreeMap::new();
    for &path in candidates {
        let hit = paths::folders_above(path).find_map(|folder| {
            let name = &path[folder.len()..];
            Some((folder, *spellings.get(name).or_else(|| spellings.get(&name.to_lowercase()))?))
        });
        if let Some((folder, name)) = hit {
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
    let Some((name, &model)) = found.first_key_value() else { return Vec::new() };
    let depth = model.matches('/').count() - name.matches('/').count();
    let top = paths::folders_above(model).nth(depth).unwrap_or_default();
    let is_alike = |path: &str| {
        paths::folder_of(path) == paths::folder_of(model) && paths::extension(path) == paths::extension(model)
    };
    let taken: HashSet<&str> = found.values().copied().collect();
    candidates
        .iter()
        .filter(|path| is_alike(path) && !taken.contains(*path) && !paths::is_note(path))
        .map(|&path| (&path[top.len()..], path))
        .filter(|(name, _)| !found.contains_key(*name))
        .collect()
}

/// The found files under the names that they answer.
pub(super) fn gather(files: &Files, found: &Found) -> Files {
    found.iter().filter_map(|(name, path)| Some((name.clone(), files.get(path)?.clone()))).collect()
}
