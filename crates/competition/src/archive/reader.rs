//! Zips from strangers. The whole index is judged before a byte is inflated.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use rayon::prelude::*;
use tallyard_scorer::Files;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::{ArchiveError, Limits, names};
use crate::paths;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Unpacks a zip in memory.
pub fn read_zip(bytes: Bytes, limits: &Limits) -> Result<Files, ArchiveError> {
    // First, because the library would find a zip stored inside a tar.
    if let Some(format) = other_archive_format(&bytes) {
        return Err(ArchiveError::OtherFormat { format });
    }
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(|error| match error {
        ZipError::UnsupportedArchive(reason) if reason.contains("multi-disk") => ArchiveError::Split,
        _ if starts_as_zip(&bytes) => ArchiveError::Truncated,
        _ => ArchiveError::NotAZip,
    })?;
    // A zip that was cut short may end in an inner zip, such as a workbook, whose index is then found.
    if archive.offset() > 0 && bytes.starts_with(b"PK\x03\x04") {
        return Err(ArchiveError::Truncated);
    }
    limits.admit_entries(archive.len())?;
    if archive.has_duplicate_names() {
        let index = bytes.get(archive.central_directory_start() as usize..).unwrap_or_default();
        if let Some(name) = repeated_file(index) {
            return Err(ArchiveError::Duplicate { name });
        }
    }
    let wanted = list_files(&archive, limits)?;
    if archive.has_overlapping_entries().map_err(|_| ArchiveError::Truncated)? {
        return Err(ArchiveError::Overlapping);
    }
    let unpack = |archive: &mut Archive, (name, position): (String, usize)| match inflate(archive, position) {
        Ok(contents) => Ok((name, contents)),
        Err(_) => Err(ArchiveError::Damaged { name }),
    };
    // Gathered in order first, so that the same damaged file is always the one that is named.
    let unpacked: Vec<_> = wanted.into_par_iter().map_init(|| archive.clone(), unpack).collect();
    unpacked.into_iter().collect()
}

/// The normalized name and the position of each file worth reading.
fn list_files(archive: &Archive, limits: &Limits) -> Result<BTreeMap<String, usize>, ArchiveError> {
    let mut wanted = BTreeMap::new();
    let mut unpacked_bytes = 0u64;
    for position in 0..archive.len() {
        let entry = archive.by_index_data(position).map_err(|_| ArchiveError::Truncated)?;
        let written = entry.name().map_err(|_| ArchiveError::UnreadableName {
            name: String::from_utf8_lossy(entry.name_raw()).into_owned(),
        })?;
        let Some(name) = file_name(&written)? else { continue };
        names::admit(&name, limits)?;
        if entry.is_symlink() {
            return Err(ArchiveError::Link { name });
        }
        if entry.encrypted() {
            return Err(ArchiveError::Encrypted { name });
        }
        if let Some(method) = unsupported(entry.compression()) {
            return Err(ArchiveError::UnsupportedCompression { name, method });
        }
        unpacked_bytes = unpacked_bytes.saturating_add(entry.size());
        limits.admit_bytes(unpacked_bytes)?;
        if wanted.insert(name.clone(), position).is_some() {
            return Err(ArchiveError::Duplicate { name });
        }
    }
    if wanted.is_empty() { Err(ArchiveError::Empty) } else { Ok(wanted) }
}

/// An entry's normalized name, or `None` for a folder or litter.
fn file_name(written: &str) -> Result<Option<String>, ArchiveError> {
    if written.ends_with(['/', '\\']) {
        return Ok(None);
    }
    let name =
        paths::normalize(written).ok_or_else(|| ArchiveError::EscapingPath { name: written.to_owned() })?;
    Ok((!name.is_empty() && !name.split('/').any(names::is_litter)).then_some(name))
}

/// Reads exactly the declared size, which the limits have admitted, so a false size gains nothing.
fn inflate(archive: &mut Archive, position: usize) -> io::Result<Bytes> {
    let mut entry = archive.by_index(position)?;
    let mut contents = vec![0; usize::try_from(entry.size()).map_err(io::Error::other)?];
    entry.read_exact(&mut contents)?;
    // Reaching the end is what verifies the checksum.
    match entry.read(&mut [0])? {
        0 => Ok(contents.into()),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

/// The library keeps only the last entry of a name, so the name is looked up in the index itself
/// (APPNOTE 4.3.12: 46 fixed bytes, then the name, the extra field and the comment).
fn repeated_file(mut index: &[u8]) -> Option<String> {
    let mut seen = HashSet::new();
    while let Some(header) = index.get(..46).filter(|header| header.starts_with(b"PK\x01\x02")) {
        let length = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let written = index.get(46..46 + length(28))?;
        if !seen.insert(written)
            && let Ok(Some(name)) = file_name(&String::from_utf8_lossy(written))
        {
            return Some(name);
        }
        index = index.get(46 + length(28) + length(30) + length(32)..)?;
    }
    None
}

fn unsupported(method: CompressionMethod) -> Option<&'static str> {
    const READ: [CompressionMethod; 3] =
        [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::DEFLATE64];
    const NAMED: [(CompressionMethod, &str); 5] = [
        (CompressionMethod::BZIP2, "bzip2"),
        (CompressionMethod::LZMA, "LZMA"),
        (CompressionMethod::ZSTD, "Zstandard"),
        (CompressionMethod::XZ, "xz"),
        (CompressionMethod::PPMD, "PPMd"),
    ];
    let name = NAMED.iter().find(|(known, _)| *known == method).map_or("an unusual method", |(_, name)| name);
    (!READ.contains(&method)).then_some(name)
}

pub(super) fn starts_as_zip(bytes: &[u8]) -> bool {
    [b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"].iter().any(|magic| bytes.starts_with(*magic))
}

pub(super) fn other_archive_format(bytes: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(&str, usize, &[u8]); 8] = [
        ("rar", 0, b"Rar!\x1a\x07"),
        ("7z", 0, b"7z\xbc\xaf\x27\x1c"),
        ("gzip", 0, b"\x1f\x8b\x08"),
        ("xz", 0, b"\xfd7zXZ\0"),
        ("Zstandard", 0, b"\x28\xb5\x2f\xfd"),
        ("bzip2", 4, b"1AY&SY"),
        ("tar", 257, b"ustar\0"),
        ("tar", 257, b"ustar  \0"),
    ];
    let is_at = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    SIGNATURES.iter().find(|(_, offset, magic)| is_at(*offset, magic)).map(|(format, ..)| *format)
}
