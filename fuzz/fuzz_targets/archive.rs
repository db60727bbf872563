//! A competition, as a zip or as a folder, unpacked, loaded and checked.

#![no_main]

use bytes::Bytes;
use libfuzzer_sys::fuzz_target;
use tallyard_competition::archive::{read_zip, write_zip};
use tallyard_fuzz::{LIMITS, folder, host, is_plain};

fuzz_target!(|input: &[u8]| {
    let zip = if input.starts_with(b"PK") { input.to_vec() } else { write_zip(&folder(input)) };
    let files = match read_zip(Bytes::from(zip), &LIMITS) {
        Ok(files) => files,
        Err(refusal) => return assert!(!refusal.to_string().is_empty()),
    };
    assert!(files.len() <= LIMITS.max_entries && files.names().all(is_plain));
    assert!(files.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>() <= LIMITS.max_unpacked_bytes);
    host(files);
});
