//! Every uploaded file, as it was sent, in one zip.

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};

use super::Uploads;
use super::zipping::zipped;
use crate::error::Result;
use crate::service::visit::Organizer;
use crate::store::submissions::Submission;

/// An upload's place in the zip. The ids make it unique, and no reserved name on any system.
pub(super) fn path(upload: &Submission) -> String {
    let (team, phase, name) = (safe(&upload.team, 40), safe(&upload.phase, 20), safe(&upload.file_name, 40));
    format!("{}-{team}/{}-{phase}-{name}", upload.team_id, upload.id)
}

/// Keeps the end of a long name, where its extension is.
fn safe(name: &str, longest: usize) -> String {
    let excess = name.chars().count().saturating_sub(longest);
    let plain =
        name.chars().skip(excess).map(|c| if c.is_alphanumeric() || ".-".contains(c) { c } else { '_' });
    plain.collect::<String>().replace("..", "_").trim_end_matches('.').to_owned()
}

pub fn uploads_as_zip(organizer: Organizer<'_>) -> impl Stream<Item = Result<Bytes>> + Send + use<> {
    let next = |(mut uploads, mut batch): (Uploads, std::vec::IntoIter<Submission>)| async move {
        if batch.len() == 0 {
            batch = uploads.next_batch().await?.into_iter();
        }
        let Some(upload) = batch.next() else { return Ok(None) };
        let content = uploads.visit.app.blobs.get(&upload.blob).await?;
        Ok(Some(((path(&upload), content), (uploads, batch))))
    };
    let start = (Uploads::of(organizer.visit), Vec::new().into_iter());
    zipped(organizer.visit.app.clone(), stream::try_unfold(start, next).boxed())
}
