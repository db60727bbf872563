//! What a scoring program printed and wrote for an entry, as far as the visitor may see it.

use anyhow::Context;
use bytes::Bytes;
use serde::Serialize;
use tallyard_competition::archive;
use tallyard_competition::rules::visibility::RunPass;
use tallyard_scorer::program;
use utoipa::ToSchema;

use super::submissions::Opened;
use super::visit::RoundView;
use crate::error::{Error, Result};
use crate::store::blobs::Outgoing;
use crate::store::entries;
use crate::store::runs::{self, Visible};

/// Whatever the visitor may not see is null or false.
#[derive(Debug, Serialize, ToSchema)]
pub struct RunView {
    /// Why it failed, for organizers. The reason for the team is the entry's `note`.
    pub cause: Option<String>,
    /// The program's own time.
    pub seconds: Option<f64>,
    /// A long log has lost its middle.
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    /// Whether there is a page at `run/details`.
    pub has_details: bool,
    /// Whether there is a zip at `run/output`.
    pub has_output: bool,
}

/// The run of this upload's entry, if it has one that the visitor may see something of.
pub async fn if_shown(opened: &Opened, view: &RoundView<'_>) -> Result<Option<RunView>> {
    let Some(pass) = view.run_pass() else { return Ok(None) };
    Ok(stored(opened, view, pass).await?.map(RunView::of))
}

pub async fn of(opened: &Opened, subtask: &str) -> Result<RunView> {
    Ok(RunView::of(open(opened, subtask).await?.0))
}

/// HTML that a program wrote, perhaps from a participant's text.
pub async fn details(opened: &Opened, subtask: &str) -> Result<Bytes> {
    let blob = open(opened, subtask).await?.0.details_blob;
    opened
        .visit
        .app
        .blobs
        .get(&blob.ok_or_else(|| Error::not_found("page of detailed results for you here"))?)
        .await
}

/// The output folder, as a file name and a zip.
pub async fn output(opened: &Opened, subtask: &str) -> Result<(String, Outgoing)> {
    let app = &opened.visit.app;
    let (run, pass) = open(opened, subtask).await?;
    let blob = run.output_blob.ok_or_else(|| Error::not_found("output for you here"))?;
    let name = format!("submission-{}-{subtask}-output.zip", opened.submission.id);
    if pass.is_whole() {
        return Ok((name, app.blobs.stream(&blob).await?));
    }
    // The sandbox has bounded the output, and we made the zip.
    let limits = archive::Limits {
        max_unpacked_bytes: u64::MAX,
        max_depth: usize::MAX,
        max_name_bytes: usize::MAX,
        ..archive::Limits::default()
    };
    let whole = app.blobs.get(&blob).await?;
    let for_team = move || match archive::read_zip(whole, &limits) {
        Ok(files) => Ok(archive::write_zip(&program::output_for_team(&files))),
        Err(archive::ArchiveError::Empty) => Ok(archive::write_zip(&Default::default())),
        Err(error) => Err(error),
    };
    let zip = app.compute(for_team).await?.context("a program's stored output cannot be read")?;
    Ok((name, Bytes::from(zip).into()))
}

async fn open(opened: &Opened, subtask: &str) -> Result<(Visible, RunPass)> {
    let view = opened.visit.round(&opened.submission.phase, subtask)?;
    if view.subtask.program.is_none() {
        return Err(Error::conflict(
            "no_program",
            "This subtask has a built-in scorer, so no program has run.",
        ));
    }
    let pass = view.run_pass().ok_or_else(|| {
        Error::forbidden(
            "run_hidden",
            "What the scoring program wrote is not shown to teams in this round now.",
        )
    })?;
    let run = stored(opened, &view, pass).await?;
    Ok((
        run.ok_or_else(|| Error::not_found(format!("finished run for \"{subtask}\" in this submission")))?,
        pass,
    ))
}

async fn stored(opened: &Opened, view: &RoundView<'_>, pass: RunPass) -> Result<Option<Visible>> {
    let (conn, id) = (&mut opened.visit.app.db.read(), opened.submission.id);
    match entries::parts(conn, view.scoring, (id, id), None).await?.pop() {
        Some(part) => runs::visible(conn, view.scoring, pass, part.entry.id).await,
        None => Ok(None),
    }
}

impl RunView {
    fn of(Visible { cause, milliseconds, stdout, stderr, details_blob, output_blob }: Visible) -> Self {
        Self {
            cause,
            seconds: milliseconds.map(|milliseconds| milliseconds as f64 / 1000.0),
            stdout,
            stderr,
            has_details: details_blob.is_some(),
            has_output: output_blob.is_some(),
        }
    }
}
