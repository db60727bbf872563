//! Zips, folders and bare files, read into memory within stated limits.
//!
//! Nothing is ever unpacked to disk. Whatever the source, names come out relative and
//! `/`-separated, and without the litter that operating systems and editors leave.

mod error;
mod folder;
mod names;
mod reader;

use std::io::{Cursor, Write};

use bytes::Bytes;
use tallyard_scorer::Files;
use zip::write::SimpleFileOptions;

pub use error::ArchiveError;
pub use folder::read_path;
pub use reader::read_zip;

use crate::paths;

const MEBIBYTE: u64 = 1 << 20;

/// How much an archive may hold. The default suits a submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Files and folders together.
    pub max_entries: usize,
    pub max_unpacked_bytes: u64,
    /// Folders above a file.
    pub max_depth: usize,
    /// The length of a file's whole path.
    pub max_name_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_entries: 50_000, max_unpacked_bytes: 256 * MEBIBYTE, max_depth: 16, max_name_bytes: 512 }
    }
}

impl Limits {
    /// Limits for a competition folder, which holds the data of every round.
    pub fn competition() -> Self {
        Self { max_entries: 200_000, max_unpacked_bytes: 1024 * MEBIBYTE, ..Self::default() }
    }

    fn admit_entries(&self, count: usize) -> Result<(), ArchiveError> {
        if count > self.max_entries {
            return Err(ArchiveError::TooManyEntries { limit: self.max_entries });
        }
        Ok(())
    }

    fn admit_bytes(&self, count: u64) -> Result<(), ArchiveError> {
        if count > self.max_unpacked_bytes {
            return Err(ArchiveError::TooLarge { limit: self.max_unpacked_bytes });
        }
        Ok(())
    }
}

/// Reads what a participant sent: a zip, or one bare file.
pub fn read_upload(file_name: &str, bytes: Bytes, limits: &Limits) -> Result<Files, ArchiveError> {
    // Some browsers send the whole path that the file had on the sender's machine.
    let name = file_name.rsplit(['/', '\\']).next().unwrap_or_default().trim();
    if is_archive(name, &bytes) {
        return read_zip(bytes, limits);
    }
    limits.admit_bytes(bytes.len() as u64)?;
    let name = if matches!(name, "" | "." | "..") { "upload" } else { name };
    names::admit(name, limits)?;
    Ok(Files::from_iter([(name.to_owned(), bytes)]))
}

/// Whether a file is, or claims to be, an archive of any format. A workbook or a NumPy archive is a zip,
/// but one file.
pub(crate) fn is_archive(name: &str, bytes: &[u8]) -> bool {
    let is_named = |extension: &str| paths::extension(name).eq_ignore_ascii_case(extension);
    is_named("zip")
        || (reader::starts_as_zip(bytes) && !is_named("xlsx") && !is_named("npz"))
        || reader::other_archive_format(bytes).is_some()
}

/// A zip of the files. The same files always give the same bytes.
pub fn write_zip(files: &Files) -> Vec<u8> {
    let options = SimpleFileOptions::default()
        .compression_method(zip::CompressionMethod::Deflated)
        .last_modified_time(zip::DateTime::default())
        .system(zip::System::Unix)
        .unix_permissions(0o644);
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files.iter() {
            writer.start_file(name, options.large_file(bytes.len() > i32::MAX as usize))?;
            writer.write_all(bytes)?;
        }
        Ok(writer.finish()?.into_inner())
    };
    write().expect("distinct names of bounded length can be zipped in memory")
}

/// A hexadecimal BLAKE3 digest of the names and the contents.
pub fn digest(files: &Files) -> String {
    let mut hasher = blake3::Hasher::new();
    for (name, bytes) in files.iter() {
        // Hashing each file apart keeps boundaries unambiguous, and lets BLAKE3 work on aligned chunks.
        hasher.update(blake3::hash(name.as_bytes()).as_bytes());
        hasher.update(blake3::hash(bytes).as_bytes());
    }
    hasher.finalize().to_hex().to_string()
}
