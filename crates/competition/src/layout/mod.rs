//! Which of the files that someone sent answer which gold, however they were folded into a zip.

mod program;
mod routing;
mod search;

use tallyard_scorer::{Files, Gold, Scorer};

pub(crate) use program::with_inner_zips;
pub use routing::{Routing, Target, route};

use crate::paths;

/// The gold as the scorer's platform would have unpacked it.
pub(crate) fn gold_as_given(scorer: &Scorer, files: Files) -> Files {
    scorer.program().map(|program| with_inner_zips(program, &files)).unwrap_or(files)
}

/// The gold among the files of a folder or zip: a lone file, or else those that the scorer reads. A program
/// gets them all.
pub fn gold_for(scorer: &Scorer, files: &Files) -> Files {
    if scorer.program().is_some() {
        return gold_as_given(scorer, files.clone());
    }
    if files.len() == 1 {
        return paths::unwrapped(files);
    }
    paths::unwrapped(
        &files.filter(|path| (scorer.reads(path) && !paths::is_note(path)) || scorer.needs_beside_gold(path)),
    )
}

/// The prediction among the files of a folder or zip. Where there is none, or more than one, the
/// scorer gets the files as they are, and says what it misses.
pub fn prediction_for(scorer: &Scorer, gold: &Gold, files: &Files) -> Files {
    if let Some(program) = scorer.program() {
        let taken = program::Upload::new(files).for_program(program, true, |_| false);
        return taken.ok().flatten().unwrap_or_else(|| files.clone());
    }
    let expected = gold.expected_files();
    let paths: Vec<&str> = files.names().collect();
    let Ok(mut found) = search::by_name(files, &paths, &expected) else { return files.clone() };
    if expected.len() > 1 {
        let strays = search::strays(&found, &paths);
        let read = strays.into_iter().filter(|(name, _)| scorer.reads(name));
        found.extend(read.map(|(name, path)| (name.to_owned(), path)));
    } else if found.is_empty()
        && let Ok(Some(path)) = search::lone_file(scorer, &paths)
    {
        found.insert(paths::base_name(path).to_owned(), path);
    }
    if found.is_empty() { files.clone() } else { search::gather(files, &found) }
}

/// The files that answer the `expected` names, under those names. A lone file answers a lone name.
pub(crate) fn named(files: &Files, expected: &[String]) -> Files {
    let paths: Vec<&str> = files.names().collect();
    match (search::by_name(files, &paths, expected), expected, &paths[..]) {
        (Ok(found), ..) if !found.is_empty() => search::gather(files, &found),
        (_, [name], [path]) => search::gather(files, &[(name.clone(), *path)].into()),
        _ => files.clone(),
    }
}
