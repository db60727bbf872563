//! Relative, `/`-separated names, as [`Files`] holds them.

use tallyard_scorer::Files;
pub use tallyard_scorer::base_name;

/// The one spelling of a relative path, or `None` if it leads out of its folder.
pub(crate) fn normalize(path: &str) -> Option<String> {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let escapes = has_drive || path.starts_with(['/', '\\']) || parts.contains(&"..");
    (!escapes).then(|| parts.join("/"))
}

/// The folder with its final slash; empty at the top.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - base_name(path).len()]
}

/// The extension without its dot; empty if there is none.
pub(crate) fn extension(path: &str) -> &str {
    base_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The base name without its extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = base_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The name of `path` as seen from `place`, which is a folder above it or the file itself.
pub(crate) fn relative_to<'a>(path: &'a str, place: &str) -> Option<&'a str> {
    match path.strip_prefix(place)? {
        "" => Some(base_name(path)),
        rest => rest.strip_prefix('/'),
    }
}

/// The files at `place`, named as seen from there. An empty `place` is the top.
pub(crate) fn files_at(files: &Files, place: &str) -> Files {
    if place.is_empty() {
        return files.clone();
    }
    files
        .iter()
        .filter_map(|(name, bytes)| Some((relative_to(name, place)?.to_owned(), bytes.clone())))
        .collect()
}

/// The top and every folder above `path`, outermost first, each with its final slash.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(slash, _)| &path[..=slash]))
}

/// The files without the folders that wrap them all.
pub(crate) fn unwrapped(files: &Files) -> Files {
    files.inside(files.wrappers().last().unwrap_or_default())
}

/// Whether a file is, by its name, written for people.
pub(crate) fn is_note(path: &str) -> bool {
    const STEMS: [&str; 6] = ["readme", "license", "licence", "description", "metadata", "notes"];
    const EXTENSIONS: [&str; 3] = ["md", "pdf", "docx"];
    STEMS.iter().any(|known| known.eq_ignore_ascii_case(stem(path)))
        || EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension(path)))
}

/// Lower-case ASCII words joined by hyphens.
pub(crate) fn slugify(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
