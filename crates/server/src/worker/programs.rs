//! The jobs of scoring programs. They have slots of their own, so that no built-in scorer waits for one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use tallyard_competition::{Bundle, archive};
use tallyard_scorer::program::{self, Entry, Run, RunError, Runner};
use tokio_util::sync::CancellationToken;

use super::scoring::{self, Finished, Work};
use crate::app::App;
use crate::error::{Result, panicked};
use crate::service::programs;
use crate::store::blobs::BlobKey;
use crate::store::events::Event;
use crate::store::jobs::{self, Job};
use crate::store::results::Outcome;
use crate::store::runs::NewRun;
use crate::store::submissions::Submission;
use crate::store::{entries, runtimes};

const OFFER_EVERY: Duration = Duration::from_mins(5);
/// Of each end of a log.
const KEPT_LOG_BYTES: usize = 64 * 1024;

/// Tests the sandbox, and then runs programs until `stop`, which also ends those in hand.
pub(super) async fn run(app: App, stop: CancellationToken) {
    let runner = match programs::runner(&app).await {
        Ok(runner) => runner,
        Err(cause) => return tracing::info!("this process runs no scoring programs: {cause}"),
    };
    tracing::info!(runtimes = runner.runtime_names().join(", "), "scoring programs can run");
    let mut slots = tokio::task::JoinSet::new();
    for _ in 0..app.settings.programs.slots {
        slots.spawn(super::work(app.clone(), super::Queue::Programs, stop.clone()));
    }
    stop.run_until_cancelled(keep_offering(&app, runner)).await;
    slots.join_all().await;
}

async fn keep_offering(app: &App, runner: &Runner) {
    loop {
        if let Err(error) = offer(app, runner).await {
            tracing::warn!("cannot tell the servers of this worker's runtimes: {error:#}");
        }
        tokio::time::sleep(OFFER_EVERY).await;
    }
}

async fn offer(app: &App, runner: &Runner) -> Result<()> {
    let mut tx = app.db.begin().await?;
    for offer in programs::offers(runner) {
        runtimes::offer(&mut tx, &offer, app.now().plus(3 * OFFER_EVERY)).await?;
    }
    tx.commit().await
}

/// Does one program's job. False if none was due that this process can do.
pub async fn run_program_once(app: &App, stop: &CancellationToken) -> Result<bool> {
    let Ok(runner) = programs::runner(app).await else { return Ok(false) };
    let Some(job) = super::claim_among(app, &runner.runtime_names()).await? else { return Ok(false) };
    let mut was_stopped = false;
    super::see_through(app, &job, async {
        was_stopped = !score(app, runner, &job, stop).await?;
        Ok(())
    })
    .await?;
    if was_stopped {
        let mut tx = app.db.begin().await?;
        jobs::put_back(&mut tx, &job, app.now()).await?;
        app.events.commit_with(tx, Event::JobQueued).await?;
    }
    Ok(true)
}

/// Ends the program when the wait for it ends, however that comes about.
#[derive(Default)]
struct Leash(Arc<AtomicBool>);

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A run as it is stored, with the contents of its files.
struct Packed {
    outcome: Outcome,
    run: Option<NewRun>,
    blobs: Vec<(BlobKey, Bytes)>,
}

/// False if `stop` came first.
async fn score(app: &App, runner: &Runner, job: &Job, stop: &CancellationToken) -> Result<bool> {
    let work = Work::of(app, job).await?;
    let Some(unscored) = work.unscored.first().filter(|_| !work.is_hopeless(app, job)) else {
        work.give_up(app, job).await?;
        return Ok(true);
    };
    let number = entries::number_in_round(&mut app.db.read(), &unscored.entry).await?;
    let content = app.blobs.get(&work.submission.blob).await?;

    let leash = Leash::default();
    let scoring = Scoring {
        runner: runner.clone(),
        bundle: work.bundle.clone(),
        submission: work.submission.clone(),
        subtask: unscored.subtask.clone(),
        number: number.unsigned_abs(),
        limits: app.limits().upload_archive,
        cancel: leash.0.clone(),
    };
    let mut running = tokio::task::spawn_blocking(move || scoring.run(content));
    let ended = match stop.run_until_cancelled(&mut running).await {
        Some(ended) => ended,
        None => {
            drop(leash);
            running.await
        }
    };
    let Some(Packed { outcome, run, blobs }) = ended.map_err(panicked)?? else {
        return Ok(false);
    };
    futures_util::future::try_join_all(
        blobs.iter().map(|(key, content)| app.blobs.put(key, content.clone())),
    )
    .await?;
    work.finish(app, job, vec![Finished { outcome, candidates: Vec::new(), run }]).await?;
    Ok(true)
}

struct Scoring {
    runner: Runner,
    bundle: Arc<Bundle>,
    submission: Submission,
    subtask: String,
    number: u64,
    limits: archive::Limits,
    cancel: Arc<AtomicBool>,
}

impl Scoring {
    /// `None` if it was cancelled.
    fn run(self, content: Bytes) -> anyhow::Result<Option<Packed>> {
        let Self { bundle, submission, .. } = &self;
        let round =
            bundle.definition.round(&submission.phase, &self.subtask).context("a job has no round")?;
        let program = bundle.subtask(round).scorer.program().context("a program's job has no program")?;
        let sent = archive::read_upload(&submission.file_name, content, &self.limits)?;
        let upload = match bundle.admit(round, &sent) {
            Ok((upload, _)) => upload,
            Err(problems) => {
                return Ok(Some(Packed {
                    outcome: scoring::no_longer_valid(&problems),
                    run: None,
                    blobs: Vec::new(),
                }));
            }
        };
        let (gold, received) =
            (bundle.reference_files(round), format!("{:.0}", submission.received_at.timestamp()));
        let entry = Entry {
            team: &submission.team,
            received: &received,
            number: self.number,
            ..bundle.local_entry(round, &gold, &upload)
        };
        let Run { result, stdout, stderr, output, elapsed } =
            match program.run(&self.runner, entry, Some(&self.cancel)) {
                Err(RunError::Cancelled) => return Ok(None),
                ended => ended?,
            };

        // A zip cannot carry such names.
        let output = output.filter(|name| !name.contains(|c: char| c.is_control() || c == '\\' || c == ':'));
        let stored = |content: Bytes| (BlobKey::for_run(), content);
        let details = program::details(&output).cloned().map(stored);
        let zip = (!output.is_empty()).then(|| stored(archive::write_zip(&output).into()));
        let (outcome, cause) = match result {
            Ok(statistics) => (scoring::scored(&statistics, bundle, round), None),
            Err(failure) => (Outcome::Failed(failure.reason), Some(failure.cause)),
        };
        let run = NewRun {
            cause,
            milliseconds: elapsed.as_millis().try_into()?,
            stdout: clipped(&stdout),
            stderr: clipped(&stderr),
            details_blob: details.as_ref().map(|(key, _)| key.clone()),
            output_blob: zip.as_ref().map(|(key, _)| key.clone()),
            has_team_output: !program::output_for_team(&output).is_empty(),
        };
        Ok(Some(Packed { outcome, run: Some(run), blobs: details.into_iter().chain(zip).collect() }))
    }
}

/// A log's beginning and its end, where an error would be.
fn clipped(log: &[u8]) -> String {
    let text = String::from_utf8_lossy;
    match log.len().saturating_sub(2 * KEPT_LOG_BYTES) {
        0 => text(log).into_owned(),
        omitted => {
            let (start, end) = (text(&log[..KEPT_LOG_BYTES]), text(&log[KEPT_LOG_BYTES + omitted..]));
            format!("{start}\n[{omitted} bytes left out]\n{end}")
        }
    }
}
