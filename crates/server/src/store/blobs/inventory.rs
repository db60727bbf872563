//! What a file store holds, and for which databases.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use futures_util::TryStreamExt;
use object_store::{ObjectMeta, ObjectStoreExt};

use super::{BlobKey, Blobs};
use crate::clock::Time;
use crate::error::Result;
use crate::store::references::Identity;

/// Has a file for each database that has used the store, which says where that is.
const DATABASES: &str = "databases";

pub struct StoredFile {
    pub key: BlobKey,
    pub bytes: u64,
}

impl Blobs {
    /// Notes that a database uses this store.
    pub async fn register(&self, database: &Identity) -> anyhow::Result<()> {
        let mark = mark(database);
        if !self.marks().await.context(self.advice())?.contains(&mark) {
            self.put(&mark, database.location.clone().into())
                .await
                .context("cannot write to the file store")?;
        }
        Ok(())
    }

    pub async fn has(&self, key: &BlobKey) -> anyhow::Result<bool> {
        match self.in_time(0, self.store.head(&key.path())).await {
            Err(object_store::Error::NotFound { .. }) => Ok(false),
            answer => answer.map(|_| true).context(self.advice()),
        }
    }

    /// Fails if the store cannot be reached, or has lost its content as a folder does with its mount. It costs one
    /// request.
    pub async fn probe(&self) -> Result<()> {
        Ok(self.marks().await?.first().map(drop).context("the file store is empty")?)
    }

    /// The marks that other databases have left, each with its database's location.
    pub async fn other_databases(&self, database: &Identity) -> Result<Vec<(BlobKey, String)>> {
        let (own, mut others) = (mark(database), Vec::new());
        for mark in self.marks().await?.into_iter().filter(|mark| *mark != own) {
            let location = String::from_utf8_lossy(&self.get(&mark).await?).into_owned();
            others.push((mark, location));
        }
        Ok(others)
    }

    pub async fn is_empty(&self) -> anyhow::Result<bool> {
        let first = self.in_time(0, self.store.list(None).try_next()).await;
        Ok(first.context(self.advice())?.is_none())
    }

    pub async fn unused(&self, used: &HashSet<BlobKey>, time: Time) -> Result<Vec<StoredFile>> {
        let before = time.timestamp().as_microsecond();
        let pick = |file: ObjectMeta| {
            let key = BlobKey(file.location.into());
            (file.last_modified.timestamp_micros() < before && !used.contains(&key))
                .then_some(StoredFile { key, bytes: file.size })
        };
        let mut files = Vec::new();
        for folder in folders(used) {
            files.extend(self.list(&folder, &pick).await?);
        }
        Ok(files)
    }

    /// Removes what writes to a folder left when their process died, and returns the size of each.
    pub async fn remove_unfinished(&self, used: &HashSet<BlobKey>, before: Time) -> Result<Vec<u64>> {
        let Some(root) = self.folder.clone() else { return Ok(Vec::new()) };
        let folders = folders(used);
        let removal = tokio::task::spawn_blocking(move || {
            let sizes = folders.iter().map(|folder| remove_unfinished(&root.join(folder), before));
            anyhow::Ok(sizes.collect::<anyhow::Result<Vec<_>>>()?.concat())
        });
        Ok(removal.await.context("the clean-up panicked")??)
    }

    async fn marks(&self) -> object_store::Result<Vec<BlobKey>> {
        self.list(DATABASES, |file| Some(BlobKey(file.location.into()))).await
    }

    async fn list<T>(
        &self,
        folder: &str,
        pick: impl Fn(ObjectMeta) -> Option<T>,
    ) -> object_store::Result<Vec<T>> {
        let mut listing = self.store.list(Some(&folder.into()));
        let mut picked = Vec::new();
        while let Some(file) = self.in_time(0, listing.try_next()).await? {
            picked.extend(pick(file));
        }
        Ok(picked)
    }

    fn advice(&self) -> &'static str {
        match self.folder {
            Some(_) => "cannot read the folder of files",
            None => "cannot read the S3 bucket; check that it exists, AWS_ENDPOINT, AWS_REGION and the keys",
        }
    }
}

/// Only folders that keys lead into are cleaned up, since a bucket may hold other things too.
fn folders(used: &HashSet<BlobKey>) -> BTreeSet<String> {
    used.iter().filter_map(|key| Some(key.0.split_once('/')?.0.to_owned())).collect()
}

fn mark(database: &Identity) -> BlobKey {
    BlobKey(format!("{DATABASES}/{}", database.fingerprint))
}

/// object_store writes `NAME#1` and renames it, and leaves such names out of its listings.
fn remove_unfinished(folder: &Path, before: Time) -> anyhow::Result<Vec<u64>> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut sizes = Vec::new();
    for entry in entries {
        let entry = entry?;
        // A write in progress may rename its file at any moment.
        if entry.file_name().to_string_lossy().contains('#')
            && let Ok(file) = entry.metadata()
            && jiff::Timestamp::try_from(file.modified()?)? < before.timestamp()
        {
            std::fs::remove_file(entry.path())?;
            sizes.push(file.len());
        }
    }
    Ok(sizes)
}
