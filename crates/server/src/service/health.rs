//! Whether this process can do its work, and how much is waiting.

use std::time::{Duration, Instant};

use anyhow::Context;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use serde::Serialize;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::app::App;
use crate::error::Result;
use crate::store::jobs;

/// Anyone may ask, so the database and the store are asked no more often than this.
const FRESH_FOR: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Readiness {
    pub database: bool,
    pub store: bool,
    pub draining: bool,
}

impl Readiness {
    pub fn is_ready(self) -> bool {
        self.database && self.store && !self.draining
    }
}

#[derive(Default)]
pub struct LastCheck(Mutex<Option<(Instant, Readiness)>>);

pub async fn readiness(app: &App) -> Result<Readiness> {
    // A task of its own, so that hanging up does not start the check again.
    let checked = tokio::spawn(check(app.clone())).await.context("the readiness check panicked")?;
    Ok(Readiness { draining: app.draining.is_cancelled(), ..checked })
}

async fn check(app: App) -> Readiness {
    let mut last = app.last_check.0.lock().await;
    if let Some((_, readiness)) = last.filter(|(at, _)| at.elapsed() < FRESH_FOR) {
        return readiness;
    }
    let conn = &mut app.db.read();
    let (database, store) =
        tokio::join!(answer(jobs::any_due(conn, &[], app.now())), answer(app.blobs.probe()));
    let readiness = Readiness { database: database.is_some(), store: store.is_some(), draining: false };
    *last = Some((Instant::now(), readiness));
    readiness
}

async fn answer<T>(question: impl Future<Output = Result<T>>) -> Option<T> {
    timeout(PATIENCE, question).await.ok()?.ok()
}

/// Every metric. What cannot be known just now is left out.
pub async fn metrics(app: &App) -> Result<String> {
    let mut gauges = Registry::default();
    let mut gauge = |name: &str, help: &str, value: f64| gauges.register(name, help, ConstGauge::new(value));
    let ready = readiness(app).await?;
    gauge("tallyard_database_up", "Whether the database answers", ready.database.into());
    gauge("tallyard_store_up", "Whether the file store answers", ready.store.into());
    if let Some(queue) = answer(jobs::backlog(&mut app.db.read(), None)).await {
        let age = queue.oldest.map(|oldest| oldest.until(app.now())).unwrap_or_default();
        gauge("tallyard_queued_uploads", "New uploads not yet scored", queue.uploads as f64);
        gauge("tallyard_queued_rescores", "Uploads not yet scored again", queue.rescores as f64);
        gauge("tallyard_oldest_job_seconds", "The age of the oldest job", age.as_secs_f64());
    }
    let (files, bytes) = app.intake.load();
    gauge("tallyard_incoming_files", "Files being received, or waiting to be checked", files as f64);
    gauge("tallyard_incoming_bytes", "What has arrived of those files", bytes as f64);
    if let Some(bytes) = resident_bytes() {
        gauge("process_resident_memory_bytes", "Resident memory", bytes);
    }
    Ok(app.metrics.encode(&gauges).context("cannot write the metrics")?)
}

/// Known on Linux only.
fn resident_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.strip_suffix("kB")?.trim().parse::<f64>().ok()? * 1024.0)
}
