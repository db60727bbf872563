//! A zip that is made while it is sent.

use std::io::{self, Write};
use std::sync::mpsc;

use anyhow::Context;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, TryStreamExt};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::logging_failure;
use crate::app::App;
use crate::error::Result;

/// Each file's path and content. One is asked for at a time.
pub(super) type Contents = BoxStream<'static, Result<(String, Bytes)>>;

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

type Writer = ZipWriter<StreamWriter<Outlet>>;

struct Packer {
    app: App,
    contents: Contents,
    /// `None` once it is finished.
    zip: Option<Writer>,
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

    async fn pack_next(&mut self, mut zip: Writer) -> Result<Option<Writer>> {
        let Some((path, content)) = self.contents.try_next().await? else {
            self.app.compute(move || zip.finish().map(drop)).await?.context("cannot finish the zip")?;
            return Ok(None);
        };
        // Some readers refuse a stored file whose size follows it, so even zips are deflated, lightly.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1))
            .last_modified_time(zip::DateTime::default())
            .unix_permissions(0o644);
        let pack = move || {
            zip.start_file(path, options)?;
            zip.write_all(&content)?;
            anyhow::Ok(zip)
        };
        Ok(Some(self.app.compute(pack).await??))
    }
}

pub(super) fn zipped(app: App, contents: Contents) -> impl Stream<Item = Result<Bytes>> + Send {
    let (outlet, written) = mpsc::channel();
    let packer = Packer { app, contents, zip: Some(ZipWriter::new_stream(Outlet(outlet))), written };
    let next =
        |mut packer: Packer| async move { Ok(packer.next_chunk().await?.map(|chunk| (chunk, packer))) };
    logging_failure(stream::try_unfold(packer, next))
}
