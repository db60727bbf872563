//! Every uploaded file, as it was sent, in one zip.

use std::io::{self, Write};
use std::sync::mpsc;

use anyhow::Context;
use bytes::Bytes;
use futures_util::{Stream, stream};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::{Uploads, logging_failure};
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

/// The zip writer owns its output, so what it has written is collected through a channel.
struct Outlet(mpsc::Sender<Vec<u8>>);

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The receiver is gone only once the download has been abandoned.
        let _ = self.0.send(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Packer {
    uploads: Uploads,
    batch: std::vec::IntoIter<Submission>,
    /// `None` once it is finished.
    zip: Option<ZipWriter<StreamWriter<Outlet>>>,
    written: mpsc::Receiver<Vec<u8>>,
}

impl Packer {
    async fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        loop {
            let chunk = self.written.try_iter().take(64).collect::<Vec<_>>().concat();
            if !chunk.is_empty() {
                return Ok(Some(chunk.into()));
            }
            let Some(zip) = self.zip.take() else { return Ok(None) };
            self.zip = self.pack_next(zip).await?;
        }
    }

    async fn pack_next(
        &mut self,
        mut zip: ZipWriter<StreamWriter<Outlet>>,
    ) -> Result<Option<ZipWriter<StreamWriter<Outlet>>>> {
        if self.batch.len() == 0 {
            self.batch = self.uploads.next_batch().await?.into_iter();
        }
        let app = self.uploads.visit.app.clone();
        let Some(upload) = self.batch.next() else {
            app.compute(move || zip.finish().map(drop)).await?.context("cannot finish the zip")?;
            return Ok(None);
        };
        let content = app.blobs.get(&upload.blob).await?;
        // Some readers refuse a stored file whose size follows it, so even zips are deflated, lightly.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1))
            .last_modified_time(zip::DateTime::default())
            .unix_permissions(0o644);
        let pack = move || {
            zip.start_file(path(&upload), options)?;
            zip.write_all(&content)?;
            anyhow::Ok(zip)
        };
        Ok(Some(app.compute(pack).await??))
    }
}

pub fn uploads_as_zip(organizer: Organizer<'_>) -> impl Stream<Item = Result<Bytes>> + Send + use<> {
    let (outlet, written) = mpsc::channel();
    let packer = Packer {
        uploads: Uploads::of(organizer.visit),
        batch: Vec::new().into_iter(),
        zip: Some(ZipWriter::new_stream(Outlet(outlet))),
        written,
    };
    let next =
        |mut packer: Packer| async move { Ok(packer.next_chunk().await?.map(|chunk| (chunk, packer))) };
    logging_failure(stream::try_unfold(packer, next))
}
