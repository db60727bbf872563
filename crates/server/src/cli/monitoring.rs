//! Logs and metrics: the options that `serve` and `worker` share.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::IsTerminal;

use anyhow::Context;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::app::App;
use crate::http;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Monitoring")]
pub struct Monitoring {
    /// Serve /metrics, /healthz and /readyz here, to anyone who can connect [default: nowhere]
    #[arg(long, env = "TALLYARD_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,
    /// How the log is written to standard error
    #[arg(long, env = "TALLYARD_LOG_FORMAT", value_enum, default_value_t, value_name = "FORMAT")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Monitoring {
    pub fn start_logging(&self) {
        let filter =
            EnvFilter::try_from_env("TALLYARD_LOG").unwrap_or_else(|_| EnvFilter::new("warn,tallyard=info"));
        // Reporting that the log cannot be written, as on a full disk, would panic.
        let log = tracing_subscriber::fmt().log_internal_errors(false);
        let log = log.with_env_filter(filter).with_writer(std::io::stderr);
        match self.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
        // A panic's message can quote the text that was being read, which may be gold.
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = Backtrace::capture();
            let backtrace = (backtrace.status() == BacktraceStatus::Captured).then(|| backtrace.to_string());
            tracing::error!(at = panic.location().map(ToString::to_string), backtrace, "a thread panicked");
        }));
    }

    /// The port stays open until the process ends, so that it can tell of the draining.
    pub async fn serve(&self, app: &App) -> anyhow::Result<()> {
        let Some(address) = &self.metrics_listen else { return Ok(()) };
        let listener = http::listen(address).await.with_context(|| {
            format!("cannot listen on {address}; choose another address with --metrics-listen")
        })?;
        let address = listener.local_addr()?;
        tracing::info!("metrics are at http://{address}/metrics");
        let (router, limits) = (http::monitoring_router(app), app.limits().clone());
        tokio::spawn(http::serve(listener, router, limits, CancellationToken::new()));
        Ok(())
    }
}
