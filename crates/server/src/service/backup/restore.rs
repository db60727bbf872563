//! The rows are committed last. Until then the target has no tables, so nothing can serve a part of a backup.

use std::path::Path;

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use super::format::{self, Item, Manifest, Summary};
use super::key_list::KeyList;
use crate::app::Settings;
use crate::store::blobs::{BlobKey, Blobs};
use crate::store::dump::Loader;
use crate::store::schema;

/// Files are written many at a time, since each waits for a disk or a network.
const FILES_AT_ONCE: usize = 32;
const BYTES_AT_ONCE: usize = 32 * 1024 * 1024;

/// After an error or `stop`, the database and the file store are empty again.
pub async fn restore(settings: &Settings, path: &Path, stop: &CancellationToken) -> anyhow::Result<Summary> {
    let (manifest, summary) = format::verify(path).await?;
    let blobs = Blobs::open(&settings.data, settings.storage_url.as_deref())?;
    ensure!(
        blobs.is_empty().await?,
        "the file store is not empty; restore into a new folder, bucket or prefix"
    );
    let mut files = Files { blobs: &blobs, waiting: Vec::new(), written: KeyList::new()? };
    let mut loader =
        Loader::start(&settings.data, settings.database_url.as_deref(), manifest.migration).await?;
    if let Err(error) = load(path, &manifest, &mut loader, &mut files, stop).await {
        loader.roll_back().await;
        return Err(error.context(match files.remove_all().await {
            Ok(()) => "nothing was restored",
            Err(_) => "nothing was restored, and the file store must be emptied before another try",
        }));
    }
    // A commit whose answer was lost may have happened, so its files stay.
    loader.commit().await.context("the database did not confirm the restore; empty it and the file store")?;
    Ok(summary)
}

async fn load(
    path: &Path,
    manifest: &Manifest,
    loader: &mut Loader,
    files: &mut Files<'_>,
    stop: &CancellationToken,
) -> anyhow::Result<()> {
    let tables = schema::tables(manifest.migration).await?;
    format::read(path, async |item| {
        ensure!(!stop.is_cancelled(), "interrupted");
        match item {
            Item::Rows { table: name, packed } => {
                let table = tables.iter().find(|table| table.name == name);
                loader
                    .insert(table.with_context(|| format!("there is no table {name}"))?, packed.unpack()?)
                    .await
            }
            Item::File { key, content } => files.add(key, content.into()).await,
        }
    })
    .await?;
    files.flush().await?;
    loader.complete(&tables, &manifest.sequences).await
}

struct Files<'a> {
    blobs: &'a Blobs,
    waiting: Vec<(BlobKey, Bytes)>,
    written: KeyList,
}

impl Files<'_> {
    async fn add(&mut self, key: BlobKey, content: Bytes) -> anyhow::Result<()> {
        self.waiting.push((key, content));
        let bytes: usize = self.waiting.iter().map(|(_, content)| content.len()).sum();
        if self.waiting.len() == FILES_AT_ONCE || bytes >= BYTES_AT_ONCE {
            self.flush().await?;
        }
        Ok(())
    }

    async fn flush(&mut self) -> anyhow::Result<()> {
        let files = std::mem::take(&mut self.waiting);
        files.iter().try_for_each(|(key, _)| self.written.push(key))?;
        // Every write ends before an error is returned, or one could land after `remove_all`.
        for outcome in join_all(files.iter().map(|(key, content)| self.blobs.put(key, content.clone()))).await
        {
            outcome?;
        }
        Ok(())
    }

    async fn remove_all(self) -> anyhow::Result<()> {
        for key in self.written.into_keys()? {
            self.blobs.remove(&key?).await?;
        }
        Ok(())
    }
}
