//! A file is stored before its row is committed, and never changes. So the rows of one moment, and then the files
//! that they name, are a whole installation, however many uploads arrive meanwhile.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::format::{Manifest, Summary, Writer};
use super::key_list::KeyList;
use crate::app::Settings;
use crate::store::blobs::Blobs;
use crate::store::dump::{self, Cell, Snapshot};
use crate::store::schema::{self, Table};

const BYTES_PER_ENTRY: usize = 1024 * 1024;
const FILES_AT_ONCE: usize = 8;
/// Its files are not submitted yet, and can expire at any moment.
const TRANSIENT: &str = "staged_uploads";

/// The file appears whole or not at all, and only its owner can read it.
pub async fn save(settings: &Settings, path: &Path) -> anyhow::Result<Summary> {
    ensure!(!path.exists(), "{} exists, and a backup replaces nothing", path.display());
    let snapshot = Snapshot::take(&settings.data, settings.database_url.as_deref()).await?;
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("the backup needs a file name")?;
    let partial = tempfile::Builder::new()
        .prefix("unfinished-backup-")
        .tempfile_in(folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    let summary = write(settings, snapshot, partial.as_file()).await.context("no backup was made")?;
    partial.as_file().sync_all()?;
    partial.persist_noclobber(&path).with_context(|| format!("cannot write {}", path.display()))?;
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(summary)
}

async fn write(settings: &Settings, mut snapshot: Snapshot, file: &File) -> anyhow::Result<Summary> {
    let blobs = &Blobs::open(&settings.data, settings.storage_url.as_deref())?;
    let tables = schema::tables(snapshot.version).await?;
    let sequences = snapshot.sequences(&tables).await?;
    let mut writer = Writer::start(file, &Manifest::new(settings.clock.now(), snapshot.version, sequences))?;
    let mut keys = KeyList::new()?;
    for table in tables.iter().filter(|table| table.name != TRANSIENT) {
        write_table(&mut snapshot, table, &mut writer, &mut keys).await?;
    }
    // While it is open, neither database can reuse the space of changed rows.
    drop(snapshot);

    let mut files = stream::iter(keys.into_keys()?)
        .map(|key| async move {
            let key = key?;
            let content = blobs.find(&key).await?;
            anyhow::Ok((key, content))
        })
        .buffered(FILES_AT_ONCE)
        .boxed_local();
    while let Some((key, content)) = files.try_next().await? {
        writer.file(&key, content.as_deref())?;
    }
    writer.finish()
}

async fn write_table(
    snapshot: &mut Snapshot,
    table: &Table,
    writer: &mut Writer<'_>,
    keys: &mut KeyList,
) -> anyhow::Result<()> {
    let mut rows = snapshot.rows(table).fuse();
    loop {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BYTES_PER_ENTRY
            && let Some(row) = rows.try_next().await?
        {
            bytes += row.iter().map(Cell::memory).sum::<usize>();
            batch.push(row);
        }
        if batch.is_empty() {
            return Ok(());
        }
        dump::keys(table, &batch).try_for_each(|key| keys.push(&key))?;
        writer.rows(&table.name, &batch)?;
    }
}
