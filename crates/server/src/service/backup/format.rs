//! The backup's file, a tar archive that is written and read from front to back:
//!
//! | Entry | Holds |
//! |---|---|
//! | `manifest.json` | the [`Manifest`] |
//! | `rows/TABLE/NUMBER` | some rows, in postcard's encoding, deflated |
//! | `files/KEY` | a file, as the store had it |
//! | `summary.json` | the [`Summary`] |
//! | `hash` | BLAKE3 of the names, sizes and contents of all entries before it |

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::store::blobs::BlobKey;
use crate::store::dump::{Row, Sequences};
use crate::store::schema;
use crate::text::counted;

const FORMAT: u64 = 1;
const MANIFEST: &str = "manifest.json";
const ROWS: &str = "rows/";
const FILES: &str = "files/";
const SUMMARY: &str = "summary.json";
const HASH: &str = "hash";
const DAMAGED: &str = "the backup is damaged or cut short";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    release: String,
    made_at: Time,
    /// The last migration that the database had had.
    pub migration: i64,
    schema: String,
    pub sequences: Sequences,
}

impl Manifest {
    pub fn new(made_at: Time, migration: i64, sequences: Sequences) -> Self {
        let release = env!("CARGO_PKG_VERSION").to_owned();
        Self { format: FORMAT, release, made_at, migration, schema: schema::digest(migration), sequences }
    }

    fn parse(content: &[u8]) -> anyhow::Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(content).context(DAMAGED)?;
        let unknown =
            format!("this release cannot read the backup; restore it with release {}", json["release"]);
        ensure!(json["format"] == FORMAT, unknown);
        let manifest: Self = serde_json::from_value(json).context(DAMAGED)?;
        ensure!(manifest.schema == schema::digest(manifest.migration), unknown);
        Ok(manifest)
    }
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub rows: u64,
    pub files: u64,
    /// Files that rows refer to, but that the store had lost.
    pub missing_files: u64,
    pub first_missing_file: Option<String>,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{} and {}",
            counted(self.rows, "row", "rows"),
            counted(self.files, "file", "files")
        )
    }
}

fn absorb(hasher: &mut blake3::Hasher, name: &str, content: &[u8]) {
    hasher.update(format!("{name}\0{}\0", content.len()).as_bytes()).update(content);
}

pub struct Writer<'a> {
    archive: tar::Builder<BufWriter<&'a File>>,
    hasher: blake3::Hasher,
    made_at: u64,
    summary: Summary,
}

impl<'a> Writer<'a> {
    pub fn start(file: &'a File, manifest: &Manifest) -> anyhow::Result<Self> {
        let mut writer = Self {
            archive: tar::Builder::new(BufWriter::with_capacity(1 << 18, file)),
            hasher: blake3::Hasher::new(),
            made_at: manifest.made_at.timestamp().as_second().unsigned_abs(),
            summary: Summary::default(),
        };
        writer.add(MANIFEST, &serde_json::to_vec_pretty(manifest)?)?;
        Ok(writer)
    }

    pub fn rows(&mut self, table: &str, rows: &[Row]) -> anyhow::Result<()> {
        let mut deflated = DeflateEncoder::new(Vec::new(), Compression::fast());
        deflated.write_all(&postcard::to_stdvec(rows)?)?;
        self.add(&format!("{ROWS}{table}/{}", self.summary.rows), &deflated.finish()?)?;
        self.summary.rows += rows.len() as u64;
        Ok(())
    }

    pub fn file(&mut self, key: &BlobKey, content: Option<&[u8]>) -> anyhow::Result<()> {
        let Some(content) = content else {
            self.summary.missing_files += 1;
            self.summary.first_missing_file.get_or_insert_with(|| key.to_string());
            return Ok(());
        };
        self.summary.files += 1;
        self.add(&format!("{FILES}{key}"), content)
    }

    pub fn finish(mut self) -> anyhow::Result<Summary> {
        self.add(SUMMARY, &serde_json::to_vec_pretty(&self.summary)?)?;
        let hash = self.hasher.finalize().to_string();
        self.add(HASH, hash.as_bytes())?;
        self.archive.into_inner()?.flush()?;
        Ok(self.summary)
    }

    fn add(&mut self, name: &str, content: &[u8]) -> anyhow::Result<()> {
        absorb(&mut self.hasher, name, content);
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        header.set_mtime(self.made_at);
        Ok(self.archive.append_data(&mut header, name, content)?)
    }
}

pub enum Item {
    Rows { table: String, packed: PackedRows },
    File { key: BlobKey, content: Vec<u8> },
}

pub struct PackedRows(Vec<u8>);

impl PackedRows {
    pub fn unpack(&self) -> anyhow::Result<Vec<Row>> {
        let mut encoded = Vec::new();
        DeflateDecoder::new(self.0.as_slice()).read_to_end(&mut encoded).context(DAMAGED)?;
        postcard::from_bytes(&encoded).context(DAMAGED)
    }
}

/// Hands each item to `take`. They can be trusted only once this has returned without an error.
pub async fn read(
    path: &Path,
    mut take: impl AsyncFnMut(Item) -> anyhow::Result<()>,
) -> anyhow::Result<(Manifest, Summary)> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut archive = tar::Archive::new(BufReader::with_capacity(1 << 18, file));
    let mut entries = archive.entries()?.map(|entry| -> std::io::Result<(String, Vec<u8>)> {
        let (mut entry, mut content) = (entry?, Vec::new());
        entry.read_to_end(&mut content)?;
        Ok((String::from_utf8_lossy(&entry.path_bytes()).into_owned(), content))
    });
    let mut hasher = blake3::Hasher::new();
    let manifest = match entries.next() {
        Some(Ok((name, content))) if name == MANIFEST => {
            absorb(&mut hasher, &name, &content);
            Manifest::parse(&content)?
        }
        _ => bail!("{} is not a backup that `tallyard backup` made", path.display()),
    };
    let mut summary = None;
    for entry in entries {
        let (name, content) = entry.context(DAMAGED)?;
        if name == HASH {
            ensure!(content == hasher.finalize().to_string().as_bytes(), DAMAGED);
            return Ok((manifest, summary.context(DAMAGED)?));
        }
        absorb(&mut hasher, &name, &content);
        if let Some(key) = name.strip_prefix(FILES) {
            take(Item::File { key: BlobKey::saved_as(key.to_owned()), content }).await?;
        } else if let Some((table, _)) = name.strip_prefix(ROWS).and_then(|rest| rest.split_once('/')) {
            take(Item::Rows { table: table.to_owned(), packed: PackedRows(content) }).await?;
        } else {
            ensure!(name == SUMMARY, DAMAGED);
            summary = Some(serde_json::from_slice(&content).context(DAMAGED)?);
        }
    }
    bail!(DAMAGED)
}

/// Reads the whole backup, and checks its hash and that this release can restore it.
pub async fn verify(path: &Path) -> anyhow::Result<(Manifest, Summary)> {
    read(path, async |_| Ok(())).await
}
