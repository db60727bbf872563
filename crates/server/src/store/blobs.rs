//! Uploaded files, in a folder or an S3-compatible store.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use bytes::Bytes;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use reqwest::Url;

use crate::error::Result;
use crate::secret::random_code;

/// Where one file is kept. Never made from a user's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct BlobKey(String);

impl BlobKey {
    pub fn for_upload() -> Self {
        Self(format!("uploads/{}", random_code()))
    }

    pub fn for_revision() -> Self {
        Self(format!("competitions/{}", random_code()))
    }

    fn path(&self) -> object_store::path::Path {
        self.0.as_str().into()
    }
}

pub struct Blobs(Arc<dyn ObjectStore>);

impl Blobs {
    pub fn open(data: &Path, url: Option<&str>) -> anyhow::Result<Self> {
        let Some(url) = url else { return Self::in_folder(&data.join("files")) };
        let url: Url =
            url.parse().context("the storage address must look like s3://bucket/prefix or file:///folder")?;
        if url.scheme() == "file" {
            return Self::in_folder(&url.to_file_path().ok().context("the storage address names no folder")?);
        }
        let credentials = std::env::vars().filter(|(name, _)| name.starts_with("AWS_"));
        let options = credentials.map(|(name, value)| (name.to_ascii_lowercase(), value));
        let (store, prefix) =
            object_store::parse_url_opts(&url, options).context("cannot open the file store")?;
        Ok(Self(Arc::new(PrefixStore::new(store, prefix))))
    }

    fn in_folder(folder: &Path) -> anyhow::Result<Self> {
        create_private_folder(folder)?;
        // An acknowledged upload must survive a power cut, and object_store does not sync by default.
        Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true))))
    }

    pub async fn put(&self, key: &BlobKey, content: Bytes) -> Result<()> {
        self.0.put(&key.path(), content.into()).await?;
        Ok(())
    }

    pub async fn get(&self, key: &BlobKey) -> Result<Bytes> {
        Ok(self.0.get(&key.path()).await?.bytes().await?)
    }

    /// Asks as little of the store as shows that it answers.
    pub async fn probe(&self) -> Result<()> {
        self.0.list_with_delimiter(Some(&"probe".into())).await?;
        Ok(())
    }

    /// Removes a file that nothing refers to. A failure only wastes space, so it is logged.
    pub async fn discard(&self, key: &BlobKey) {
        if let Err(error) = self.0.delete(&key.path()).await {
            tracing::warn!(key = key.0, %error, "cannot remove an unused file");
        }
    }
}

/// The data folder holds gold, so other accounts on the machine may not read it.
pub(super) fn create_private_folder(folder: &Path) -> anyhow::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot create the folder {}", folder.display()))
}
