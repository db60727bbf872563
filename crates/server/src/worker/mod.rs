//! Takes jobs from the queue and sees each to its end, whatever happens to the process that had it before.

mod handoff;
mod programs;
mod scoring;

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tallyard_scorer::Prediction;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

pub(crate) use self::handoff::Handoff;
pub use self::programs::run_program_once;
use self::scoring::Score;
use crate::app::{App, cores};
use crate::error::{Error, Outage, Result};
use crate::service::clean_up;
use crate::store::events::Event;
use crate::store::jobs::{self, Job};
use crate::store::{credentials, throttles};

const LONGEST_BACKOFF: Duration = Duration::from_mins(10);
const DURING_OUTAGE: Duration = Duration::from_secs(3);
const SWEEP_EVERY: Duration = Duration::from_hours(1);

/// Works until `stop`, and then finishes the jobs in hand. Those of programs go back to the queue.
pub async fn run(app: App, stop: CancellationToken) {
    let mut tasks = tokio::task::JoinSet::new();
    for _ in 0..cores() {
        tasks.spawn(work(app.clone(), Queue::BuiltIn, stop.clone()));
    }
    tasks.spawn(programs::run(app.clone(), stop.clone()));
    stop.run_until_cancelled(sweep(&app)).await;
    tasks.join_all().await;
}

enum Queue {
    BuiltIn,
    Programs,
}

async fn work(app: App, queue: Queue, stop: CancellationToken) {
    while !stop.is_cancelled() {
        let mut events = app.events.subscribe();
        let worked = match queue {
            Queue::BuiltIn => work_once(&app).await,
            Queue::Programs => run_program_once(&app, &stop).await,
        };
        match worked {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => tracing::error!("the queue cannot be reached: {error:#}"),
        }
        stop.run_until_cancelled(events.wait(|event| event == Event::JobQueued)).await;
    }
}

/// Does one job of the built-in scorers. False if none was due.
pub async fn work_once(app: &App) -> Result<bool> {
    work_once_with(app, Prediction::score).await
}

/// No known input makes a scorer panic, so the tests bring one that does.
pub async fn work_once_with(app: &App, scorer: Score) -> Result<bool> {
    let Some(job) = claim(app).await? else { return Ok(false) };
    see_through(app, &job, scoring::score(app, &job, scorer)).await.map(|()| true)
}

/// Keeps the lease while the work lasts, and has the job tried again if that fails.
async fn see_through(app: &App, job: &Job, work: impl Future<Output = Result<()>>) -> Result<()> {
    let span = tracing::info_span!("job", submission = job.submission_id.0, attempt = job.attempts);
    // A task of its own, so that the heartbeat never waits for a transaction that only this task can advance.
    let heartbeat =
        tokio_util::task::AbortOnDropHandle::new(tokio::spawn(keep_lease(app.clone(), job.clone())));
    let started = Instant::now();
    // A panic must cost one attempt, and not the worker.
    let outcome = AssertUnwindSafe(work.instrument(span)).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("a job panicked").into()));
    drop(heartbeat);
    app.metrics.note_job(&outcome, started.elapsed());
    if let Err(error) = outcome {
        tracing::warn!(
            submission = job.submission_id.0,
            attempt = job.attempts,
            "scoring will be tried again: {error:#}"
        );
        postpone(app, job, &error).await?;
    }
    Ok(())
}

/// An outage uses up no attempt: however long it lasts, an upload that was on time must get its score.
async fn postpone(app: &App, job: &Job, error: &Error) -> Result<()> {
    let backoff = Duration::from_millis(500 << job.attempts.min(20)).min(LONGEST_BACKOFF);
    let pause = match error.outage() {
        None => return hold(app, job, backoff).await,
        // The other competitions' jobs can be done meanwhile, and must not wait behind these.
        Some(Outage::Competition) => LONGEST_BACKOFF,
        Some(_) => DURING_OUTAGE,
    };
    let mut tx = app.db.begin().await?;
    jobs::put_back(&mut tx, job, app.now().plus(pause)).await?;
    tx.commit().await
}

/// Takes the lease on the next job of the built-in scorers.
pub async fn claim(app: &App) -> Result<Option<Job>> {
    claim_among(app, &[]).await
}

async fn claim_among(app: &App, runtimes: &[String]) -> Result<Option<Job>> {
    if !jobs::any_due(&mut app.db.read(), runtimes, app.now()).await? {
        return Ok(None);
    }
    let mut tx = app.db.begin().await?;
    let now = app.now();
    let job = jobs::claim(&mut tx, runtimes, now, now.plus(app.limits().job_lease)).await?;
    tx.commit().await?;
    Ok(job)
}

async fn keep_lease(app: App, job: Job) {
    let lease = app.limits().job_lease;
    loop {
        tokio::time::sleep(lease / 3).await;
        if let Err(error) = hold(&app, &job, lease).await {
            tracing::warn!(submission = job.submission_id.0, "cannot renew a lease: {error:#}");
        }
    }
}

async fn hold(app: &App, job: &Job, duration: Duration) -> Result<()> {
    let mut tx = app.db.begin().await?;
    jobs::hold_until(&mut tx, job, app.now().plus(duration)).await?;
    tx.commit().await
}

async fn sweep(app: &App) {
    loop {
        tokio::time::sleep(SWEEP_EVERY).await;
        if let Err(error) = remove_expired(app).await {
            tracing::warn!("cannot remove expired rows: {error:#}");
        }
        if let Err(error) = clean_up::when_due(app).await {
            tracing::warn!("cannot remove unused files: {error:#}");
        }
    }
}

async fn remove_expired(app: &App) -> Result<()> {
    crate::service::staged_uploads::remove_expired(app).await?;
    let mut tx = app.db.begin().await?;
    credentials::sweep(&mut tx, app.now()).await?;
    throttles::sweep(&mut tx, app.now()).await?;
    tx.commit().await
}
