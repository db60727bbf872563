//! `tallyard backup` and `tallyard restore`.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use tokio_util::sync::CancellationToken;

use super::serve::{DEFAULT_LISTEN, stop_signal};
use super::storage::Storage;
use crate::service::backup::{self, Summary};
use crate::text::counted;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write, such as tallyard-2030-03-10.tar. It will hold the gold
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `tallyard backup` wrote
    file: PathBuf,
    /// Only check that the backup is whole, and that this release can restore it
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    storage: Storage,
}

pub async fn backup(args: BackupArgs) -> anyhow::Result<()> {
    let settings = args.storage.settings(DEFAULT_LISTEN);
    let saved = stop_on_signal().run_until_cancelled_owned(backup::save(&settings, &args.file)).await;
    let summary = saved.context("interrupted; no backup was made")??;
    println!("Saved {summary} from {} in {}.", settings.database_location()?, args.file.display());
    ensure_whole(&summary).map_err(|loss| anyhow!("{loss}; check --storage-url and --data"))
}

pub async fn restore(args: RestoreArgs) -> anyhow::Result<()> {
    let (verb, summary) = if args.check {
        ("Checked", backup::verify(&args.file).await?.1)
    } else {
        let settings = args.storage.settings(DEFAULT_LISTEN);
        ("Restored", backup::restore(&settings, &args.file, &stop_on_signal()).await?)
    };
    println!("{verb} {summary}.");
    ensure_whole(&summary)
}

fn ensure_whole(summary: &Summary) -> anyhow::Result<()> {
    let Some(first) = &summary.first_missing_file else { return Ok(()) };
    let files = counted(summary.missing_files, "file", "files");
    bail!("the backup lacks {files} that the file store did not have, starting with {first}")
}

/// Lets the command remove what it has written, where a signal would end it at once.
fn stop_on_signal() -> CancellationToken {
    let stop = CancellationToken::new();
    let signalled = stop.clone();
    tokio::spawn(async move { stop_signal().await.map(|()| signalled.cancel()) });
    stop
}
