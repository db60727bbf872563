//! Keys in a temporary file, so that memory does not grow with the number of uploads.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use crate::store::blobs::BlobKey;

pub struct KeyList(BufWriter<File>);

impl KeyList {
    pub fn new() -> io::Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile()?)))
    }

    pub fn push(&mut self, key: &BlobKey) -> io::Result<()> {
        writeln!(self.0, "{key}")
    }

    pub fn into_keys(self) -> io::Result<impl Iterator<Item = io::Result<BlobKey>>> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(|line| line.map(BlobKey::saved_as)))
    }
}
