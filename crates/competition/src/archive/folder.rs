//! Files on the user's own disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use tallyard_scorer::Files;

use super::{ArchiveError, Limits, names, read_upload};

/// Reads a folder, a zip or a bare file. Links on disk are the user's own, so they are followed.
pub fn read_path(path: &Path, limits: &Limits) -> Result<Files, ArchiveError> {
    let mut walk = Walk { limits, files: Files::default(), entries: 0, bytes: 0 };
    if !path.is_dir() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        return read_upload(&name, walk.read_file(path)?, limits);
    }
    walk.read_folder(path, "")?;
    if walk.files.is_empty() { Err(ArchiveError::Empty) } else { Ok(walk.files) }
}

struct Walk<'a> {
    limits: &'a Limits,
    files: Files,
    entries: usize,
    bytes: u64,
}

impl Walk<'_> {
    fn read_folder(&mut self, folder: &Path, prefix: &str) -> Result<(), ArchiveError> {
        for entry in fs::read_dir(folder).map_err(unreadable(folder))? {
            let entry = entry.map_err(unreadable(folder))?;
            let part = entry.file_name();
            let shown = part.to_string_lossy();
            if names::is_litter(&shown) {
                continue;
            }
            let name = format!("{prefix}{shown}");
            if part.to_str().is_none() {
                return Err(ArchiveError::UnreadableName { name });
            }
            // These two limits also end a cycle of links.
            self.entries += 1;
            self.limits.admit_entries(self.entries)?;
            names::admit(&name, self.limits)?;

            let path = entry.path();
            let mut kind = entry.file_type().map_err(unreadable(&path))?;
            if kind.is_symlink() {
                kind = fs::metadata(&path).map_err(unreadable(&path))?.file_type();
            }
            if kind.is_dir() {
                self.read_folder(&path, &format!("{name}/"))?;
            } else if kind.is_file() {
                let bytes = self.read_file(&path)?;
                self.files.insert(name, bytes);
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<Bytes, ArchiveError> {
        let file = File::open(path).map_err(unreadable(path))?;
        let length = file.metadata().map_err(unreadable(path))?.len();
        self.limits.admit_bytes(self.bytes.saturating_add(length))?;
        // A pipe states no length, so the reading is bounded too.
        let allowed = (self.limits.max_unpacked_bytes - self.bytes).saturating_add(1);
        let mut contents = Vec::with_capacity(length as usize);
        file.take(allowed).read_to_end(&mut contents).map_err(unreadable(path))?;
        self.bytes += contents.len() as u64;
        self.limits.admit_bytes(self.bytes)?;
        Ok(contents.into())
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> ArchiveError {
    move |error| ArchiveError::Unreadable { path: path.display().to_string(), reason: error.to_string() }
}
