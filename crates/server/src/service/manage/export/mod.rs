//! Exports of everything, made while they are sent. Memory holds one batch of uploads, or one file.

mod entries;
mod files;
mod lineups;
mod site;
mod table;
mod zipping;

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};

pub use self::entries::{ExportedEntry, entries_as_json_lines};
pub use self::files::uploads_as_zip;
pub use self::site::{Site, prediction_path};
pub use self::table::entries_as_csv;
use crate::error::Result;
use crate::service::visit::Visit;
use crate::store::ids::SubmissionId;
use crate::store::submissions::{self, Submission};

/// Every upload of a competition, newest first, in batches. No connection is held between them.
struct Uploads {
    visit: Visit,
    before: SubmissionId,
}

impl Uploads {
    fn of(visit: &Visit) -> Self {
        Self { visit: visit.clone(), before: SubmissionId(i64::MAX) }
    }

    /// Empty at the end.
    async fn next_batch(&mut self) -> Result<Vec<Submission>> {
        let Visit { app, competition, .. } = &self.visit;
        let batch = submissions::list(
            &mut app.db.read(),
            competition.id,
            None,
            self.before,
            app.limits().export_batch,
        )
        .await?;
        self.before = batch.last().map_or(self.before, |oldest| oldest.id);
        Ok(batch)
    }
}

/// A failure breaks the download off, so that it cannot pass for complete. Only the log can say why.
fn logging_failure(chunks: impl Stream<Item = Result<Bytes>>) -> impl Stream<Item = Result<Bytes>> {
    chunks.inspect_err(|error| tracing::error!("an export failed: {error:#}"))
}
