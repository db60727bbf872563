//! Uploaded files, in a folder or an S3-compatible store.

mod inventory;
mod s3;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::local::LocalFileSystem;
use object_store::{GetResultPayload, ObjectStore, ObjectStoreExt};
use reqwest::Url;
use tokio_util::io::ReaderStream;

pub use self::inventory::StoredFile;
use crate::error::Result;
use crate::secret::random_code;

/// Where one file is kept. Never made from a user's text, and never used for a second file.
///
/// Backups and the clean-up find keys in the columns that are named `blob` or `*_blob`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct BlobKey(String);

impl BlobKey {
    pub fn for_upload() -> Self {
        Self(format!("uploads/{}", random_code()))
    }

    pub fn for_run() -> Self {
        Self(format!("runs/{}", random_code()))
    }

    pub fn for_revision() -> Self {
        Self(format!("competitions/{}", random_code()))
    }

    /// A key as a backup holds it.
    pub fn saved_as(name: String) -> Self {
        Self(name)
    }

    fn path(&self) -> object_store::path::Path {
        self.0.as_str().into()
    }
}

impl std::fmt::Display for BlobKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A file on its way out. A stored one is never whole in memory.
pub struct Outgoing {
    pub size: u64,
    pub chunks: BoxStream<'static, std::io::Result<Bytes>>,
}

impl From<Bytes> for Outgoing {
    fn from(content: Bytes) -> Self {
        Self { size: content.len() as u64, chunks: stream::iter([Ok(content)]).boxed() }
    }
}

pub struct Blobs {
    store: Box<dyn ObjectStore>,
    /// `None` for S3.
    folder: Option<PathBuf>,
}

impl Blobs {
    pub fn open(data: &Path, url: Option<&str>) -> anyhow::Result<Self> {
        const EXPECTED: &str = "the storage address must look like s3://bucket/prefix or file:///folder";
        let Some(url) = url else { return Self::in_folder(data.join("files")) };
        let url: Url = url.parse().context(EXPECTED)?;
        match url.scheme() {
            "file" => Self::in_folder(url.to_file_path().ok().context(EXPECTED)?),
            "s3" => Ok(Self { store: Box::new(s3::open(&url)?), folder: None }),
            _ => bail!(EXPECTED),
        }
    }

    fn in_folder(folder: PathBuf) -> anyhow::Result<Self> {
        create_private_folder(&folder)?;
        // An acknowledged upload must survive a power cut, and object_store does not sync by default.
        let store = LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true);
        Ok(Self { store: Box::new(store), folder: Some(folder) })
    }

    pub async fn put(&self, key: &BlobKey, content: Bytes) -> Result<()> {
        self.in_time(content.len() as u64, self.store.put(&key.path(), content.into())).await?;
        Ok(())
    }

    pub async fn get(&self, key: &BlobKey) -> Result<Bytes> {
        Ok(self.read(key).await?)
    }

    pub async fn stream(&self, key: &BlobKey) -> Result<Outgoing> {
        const CHUNK: usize = 256 * 1024;
        let answer = self.in_time(0, self.store.get(&key.path())).await?;
        let chunks = match answer.payload {
            // The store's own stream would go to another thread for every 8 KiB.
            GetResultPayload::File(file, _) => {
                ReaderStream::with_capacity(tokio::fs::File::from(file), CHUNK).boxed()
            }
            GetResultPayload::Stream(chunks) => {
                let next = |mut chunks: BoxStream<'static, _>| async move {
                    Ok(s3::in_time(0, chunks.try_next()).await?.map(|chunk| (chunk, chunks)))
                };
                stream::try_unfold(chunks, next).boxed()
            }
        };
        Ok(Outgoing { size: answer.meta.size, chunks })
    }

    /// `None` if the store answers that it has no such file.
    pub async fn find(&self, key: &BlobKey) -> Result<Option<Bytes>> {
        match self.read(key).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            outcome => Ok(Some(outcome?)),
        }
    }

    async fn read(&self, key: &BlobKey) -> object_store::Result<Bytes> {
        let answer = self.in_time(0, self.store.get(&key.path())).await?;
        self.in_time(answer.meta.size, answer.bytes()).await
    }

    pub async fn remove(&self, key: &BlobKey) -> Result<()> {
        match self.in_time(0, self.store.delete(&key.path())).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    /// Removes a file that nothing refers to. A failure is only logged, since the clean-up tries again.
    pub async fn discard(&self, key: &BlobKey) {
        if let Err(error) = self.remove(key).await {
            tracing::warn!(key = key.0, "cannot remove an unused file: {error:#}");
        }
    }

    async fn in_time<T>(
        &self,
        bytes: u64,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> object_store::Result<T> {
        if self.folder.is_some() { request.await } else { s3::in_time(bytes, request).await }
    }
}

/// The data folder holds gold, so other accounts on the machine may not read it.
fn create_private_folder(folder: &Path) -> anyhow::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot create the folder {}", folder.display()))
}

/// Makes the file, for its owner alone, unless it exists.
pub(super) fn create_private_file(path: &Path) -> anyhow::Result<()> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Never opens a database that exists: closing it again would drop this process's locks on it.
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
            Err(error).with_context(|| format!("cannot create {}", path.display()))
        }
        _ => Ok(()),
    }
}
