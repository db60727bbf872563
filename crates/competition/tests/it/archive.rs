use std::io::{Cursor, Write};

use proptest::prelude::*;
use tallyard_competition::archive::{
    ArchiveError, Limits, digest, read_path, read_upload, read_zip, write_zip,
};
use tallyard_scorer::Files;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::fixtures::{files, names, seeded};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const INDEX_ENTRY: &[u8] = b"PK\x01\x02";

fn zip(contents: &[(&str, &str)]) -> Vec<u8> {
    write_zip(&files(contents))
}

fn build(fill: impl FnOnce(&mut ZipWriter<Cursor<Vec<u8>>>, SimpleFileOptions)) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    fill(&mut writer, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored));
    writer.finish().unwrap().into_inner()
}

/// Overwrites bytes at an offset from each occurrence of a marker.
fn patch(mut zip: Vec<u8>, marker: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let starts: Vec<usize> = (0..zip.len()).filter(|&start| zip[start..].starts_with(marker)).collect();
    assert!(!starts.is_empty());
    starts.into_iter().for_each(|start| zip[start + offset..][..bytes.len()].copy_from_slice(bytes));
    zip
}

fn read(zip: Vec<u8>) -> Result<Files, ArchiveError> {
    read_zip(zip.into(), &Limits::default())
}

fn upload(name: &str, bytes: &[u8]) -> Result<Files, ArchiveError> {
    read_upload(name, bytes.to_vec().into(), &Limits::default())
}

#[test]
fn litter_is_dropped_and_names_are_normalized() {
    let sent = zip(&[
        ("run\\a.csv", "1"),
        ("./run//b.csv", "2"),
        ("__MACOSX/run/._a.csv", ""),
        ("run/.DS_Store", ""),
        ("run/.ipynb_checkpoints/a.csv", "old"),
        ("run/Thumbs.db", ""),
        ("run/~$a.xlsx", ""),
    ]);
    assert_eq!(read(sent).unwrap(), files(&[("run/a.csv", "1"), ("run/b.csv", "2")]));
    assert_eq!(read(zip(&[(".DS_Store", "")])), Err(ArchiveError::Empty));
}

#[test]
fn paths_that_escape_are_refused() {
    for name in ["../a", "x/../../a", "..\\a", "/etc/a", "\\\\host\\a", "C:\\a", "c:a", "__MACOSX/../../a"] {
        assert_eq!(read(zip(&[(name, "")])), Err(ArchiveError::EscapingPath { name: name.into() }));
    }
}

#[test]
fn a_repeated_name_is_refused_however_it_is_spelled() {
    let refusal = Err(ArchiveError::Duplicate { name: "x/one.csv".into() });
    assert_eq!(read(zip(&[("x/one.csv", "1"), ("x\\one.csv", "2")])), refusal);
    let twice = patch(zip(&[("a", ""), ("x/one.csv", "1"), ("x/two.csv", "2")]), b"x/two", 0, b"x/one");
    assert_eq!(read(twice), refusal);
}

#[test]
fn links_passwords_and_unusual_compression_are_named() {
    let link = build(|writer, options| writer.add_symlink("a.csv", "elsewhere", options).unwrap());
    assert_eq!(read(link), Err(ArchiveError::Link { name: "a.csv".into() }));

    let both_headers = |offset: usize, value: u8| {
        patch(
            patch(zip(&[("a.csv", "1")]), LOCAL_HEADER, offset, &[value]),
            INDEX_ENTRY,
            offset + 2,
            &[value],
        )
    };
    assert_eq!(read(both_headers(6, 1)), Err(ArchiveError::Encrypted { name: "a.csv".into() }));
    assert_eq!(
        read(both_headers(8, 12)).unwrap_err().to_string(),
        "\"a.csv\" is compressed with bzip2; make the zip with the usual method, Deflate"
    );
}

#[test]
fn entries_that_share_their_data_are_refused() {
    let overlapping = patch(zip(&[("a", "same"), ("b", "same")]), INDEX_ENTRY, 42, &[0; 4]);
    assert_eq!(read(overlapping), Err(ArchiveError::Overlapping));
}

#[test]
fn a_bomb_is_refused_whether_or_not_it_admits_its_size() {
    let limits = Limits { max_unpacked_bytes: 1000, ..Limits::default() };
    assert!(read_zip(zip(&[("a", &"0".repeat(1000))]).into(), &limits).is_ok());
    let honest = zip(&[("a", &"0".repeat(600)), ("b", &"0".repeat(401))]);
    let error = read_zip(honest.clone().into(), &limits).unwrap_err();
    assert_eq!((error.code(), error.is_too_large()), ("unpacked_too_large", true));
    let lying = patch(patch(honest, INDEX_ENTRY, 24, &[9, 0]), LOCAL_HEADER, 22, &[9, 0]);
    assert_eq!(read_zip(lying.into(), &limits), Err(ArchiveError::Damaged { name: "a".into() }));
}

#[test]
fn each_limit_on_names_has_its_refusal() {
    let limits = Limits { max_entries: 2, max_depth: 1, max_name_bytes: 8, ..Limits::default() };
    let code =
        |contents: &[(&str, &str)]| read_zip(zip(contents).into(), &limits).err().map(|error| error.code());
    assert_eq!(code(&[("a/b", ""), ("12345678", "")]), None);
    assert_eq!(code(&[("a", ""), ("b", ""), ("c", "")]), Some("too_many_files"));
    assert_eq!(code(&[("a/b/c", "")]), Some("path_too_deep"));
    assert_eq!(code(&[("123456789", "")]), Some("bad_file_name"));
    assert_eq!(code(&[("a\nb", "")]), Some("bad_file_name"));
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    let stored = build(|writer, options| {
        writer.start_file("a.csv", options).unwrap();
        writer.write_all(b"1,green").unwrap();
    });
    assert_eq!(read(patch(stored, b"green", 0, b"G")), Err(ArchiveError::Damaged { name: "a.csv".into() }));
}

#[test]
fn a_zip_cut_anywhere_is_called_truncated_even_with_a_zip_inside() {
    let whole = build(|writer, options| {
        writer.start_file("a.xlsx", options).unwrap();
        writer.write_all(&zip(&[("sheet.xml", "cells")])).unwrap();
    });
    for length in LOCAL_HEADER.len()..whole.len() {
        assert_eq!(read(whole[..length].to_vec()), Err(ArchiveError::Truncated), "at {length}");
    }
}

#[test]
fn other_archives_are_named_whatever_they_are_called() {
    let tar = [&[0; 257][..], b"ustar\0"].concat();
    for (format, bytes) in [
        ("rar", &b"Rar!\x1a\x07\x01"[..]),
        ("7z", b"7z\xbc\xaf\x27\x1c"),
        ("gzip", b"\x1f\x8b\x08"),
        ("tar", &tar),
    ] {
        for name in ["run.zip", "run.bin"] {
            assert_eq!(upload(name, bytes), Err(ArchiveError::OtherFormat { format }));
        }
    }
}

#[test]
fn an_upload_is_a_zip_or_one_bare_file() {
    let zipped = zip(&[("a.csv", "1")]);
    assert_eq!(names(&upload("blob", &zipped).unwrap()), ["a.csv"]);
    assert_eq!(names(&upload("run.XLSX", &zipped).unwrap()), ["run.XLSX"]);
    assert_eq!(names(&upload("C:\\runs\\a.csv", b"1").unwrap()), ["a.csv"]);
    assert_eq!(names(&upload("..", b"1").unwrap()), ["upload"]);
    assert_eq!(upload("run.ZIP", b"id,label"), Err(ArchiveError::NotAZip));
}

#[test]
fn a_folder_reads_like_its_zip() {
    let root = tempfile::tempdir().unwrap();
    let run = root.path().join("run");
    for (name, text) in [("a.csv", "1"), ("more/b.csv", "22"), (".git/config", "")] {
        std::fs::create_dir_all(run.join(name).parent().unwrap()).unwrap();
        std::fs::write(run.join(name), text).unwrap();
    }
    let read = read_path(&run, &Limits::default()).unwrap();
    assert_eq!(read, files(&[("a.csv", "1"), ("more/b.csv", "22")]));
    std::fs::write(root.path().join("run.zip"), write_zip(&read)).unwrap();
    assert_eq!(read_path(&root.path().join("run.zip"), &Limits::default()).unwrap(), read);

    let small = Limits { max_unpacked_bytes: 2, ..Limits::default() };
    assert_eq!(read_path(&run, &small), Err(ArchiveError::TooLarge { limit: 2 }));
    assert_eq!(read_path(&run.join("absent"), &small).unwrap_err().code(), "unreadable");
}

#[cfg(unix)]
#[test]
fn a_cycle_of_links_on_disk_ends() {
    let root = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root.path(), root.path().join("again")).unwrap();
    assert_eq!(read_path(root.path(), &Limits::default()).unwrap_err().code(), "path_too_deep");
}

#[test]
fn a_written_zip_carries_no_clock_time() {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip(&[("a", "1")]))).unwrap();
    assert_eq!(archive.by_index(0).unwrap().last_modified().unwrap().year(), 1980);
}

#[test]
fn a_digest_tells_names_from_contents() {
    let sets: [&[(&str, &str)]; 4] = [&[("ab", "c")], &[("a", "bc")], &[("a", "b"), ("c", "")], &[("a", "")]];
    let digests: std::collections::HashSet<String> = sets.iter().map(|set| digest(&files(set))).collect();
    assert_eq!(digests.len(), sets.len());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn what_is_written_is_read_back(
        contents in prop::collection::btree_map("([a-zé語]{1,4}/){0,2}[a-z ]{1,5}\\.x", any::<Vec<u8>>(), 1..5)
    ) {
        let written: Files = contents.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        prop_assert_eq!(read(write_zip(&written)), Ok(written));
    }

    #[test]
    fn a_damaged_zip_never_yields_other_contents(place in any::<prop::sample::Index>(), byte in any::<u8>()) {
        let mut sent = zip(&[("a.csv", "id,label\n1,red\n"), ("b.csv", "id,label\n1,red\n")]);
        *place.get_mut(&mut sent) = byte;
        for (_, bytes) in read(sent).unwrap_or_default().iter() {
            prop_assert_eq!(&bytes[..], b"id,label\n1,red\n");
        }
    }
}
