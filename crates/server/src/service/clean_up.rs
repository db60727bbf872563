//! Removes the files that no row refers to: those of uploads that failed half-way, or whose process died.
//!
//! A key is random, and gets its row moments after its file is written or never. So an old file without a row will
//! not get one, whatever other processes do.

use crate::app::App;
use crate::error::{Error, Result};
use crate::service::throttle::Throttle;
use crate::store::references;
use crate::text::counted;

#[derive(Debug, PartialEq, Eq)]
pub struct Removed {
    pub files: u64,
    pub bytes: u64,
}

impl std::fmt::Display for Removed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let files = counted(self.files, "unused file", "unused files");
        write!(formatter, "{files} ({})", indicatif::HumanBytes(self.bytes))
    }
}

/// Cleans up, unless a worker has done so lately.
pub async fn when_due(app: &App) -> Result<()> {
    match Throttle::new("clean-ups", "", app.limits().clean_ups).spend_now(app).await {
        Ok(()) => {
            let removed = run(app).await?;
            tracing::info!("removed {removed}");
        }
        Err(Error::Refused(_)) => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

pub async fn run(app: &App) -> Result<Removed> {
    // Fixed before the rows are read, so that a file that is written meanwhile is never old enough.
    let before = app.now().minus(app.limits().unused_file_age);
    let used = references::all(&app.db).await?;
    let unused = app.blobs.unused(&used, before).await?;
    let others = app.blobs.other_databases(&app.identity).await?;
    if !unused.is_empty() && !others.is_empty() {
        let others: Vec<String> = others.into_iter().map(|(_, location)| location).collect();
        let detail = format!(
            "The database at {} does not know {}, but the same file store has been used from {}. Nothing was \
             removed. Only if the first is the one in service, and no other needs its files, run \
             `tallyard admin clean-up --forget-other-databases`.",
            app.identity.location,
            counted(unused.len() as u64, "file", "files"),
            others.join(" and "),
        );
        return Err(Error::conflict("shared_store", detail));
    }
    let mut sizes = app.blobs.remove_unfinished(&used, before).await?;
    for file in unused {
        app.blobs.remove(&file.key).await?;
        sizes.push(file.bytes);
    }
    Ok(Removed { files: sizes.len() as u64, bytes: sizes.iter().sum() })
}

pub async fn forget_other_databases(app: &App) -> Result<()> {
    // A forgotten `--database-url` opens a new SQLite database, which must not be left as the only one.
    if references::all(&app.db).await?.is_empty() {
        let detail = "This database refers to no file at all. Is it the right one? Nothing was removed.";
        return Err(Error::conflict("empty_database", detail));
    }
    for (mark, _) in app.blobs.other_databases(&app.identity).await? {
        app.blobs.remove(&mark).await?;
    }
    Ok(())
}
