//! `tallyard serve` and `tallyard worker`.

use anyhow::Context;
use tokio::net::TcpListener;

use super::connections::ConnectionArgs;
use super::monitoring::Monitoring;
use super::programs::SlotArgs;
use super::storage::Storage;
use crate::app::{App, Settings};
use crate::service::accounts;
use crate::{http, worker};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const OPEN_FILES: u64 = 65_536;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub storage: Storage,
    /// The address and port to listen on
    #[arg(long, env = "TALLYARD_LISTEN", default_value = DEFAULT_LISTEN, value_name = "ADDR")]
    pub listen: String,
    /// Leave scoring to `tallyard worker` processes
    #[arg(long, env = "TALLYARD_NO_WORKER")]
    pub no_worker: bool,
    #[command(flatten)]
    pub connections: ConnectionArgs,
    #[command(flatten)]
    pub monitoring: Monitoring,
    #[command(flatten)]
    pub programs: SlotArgs,
}

#[derive(clap::Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    monitoring: Monitoring,
    #[command(flatten)]
    programs: SlotArgs,
}

/// A server that has its port and its database, and does not answer yet.
pub struct Server {
    pub app: App,
    listener: TcpListener,
    has_worker: bool,
}

impl Server {
    pub async fn open(args: Args) -> anyhow::Result<Self> {
        args.monitoring.start_logging();
        // Each upload takes a socket and a file, and the usual limit is 1,024.
        if let Err(error) = rlimit::increase_nofile_limit(OPEN_FILES) {
            tracing::warn!(%error, "cannot raise the limit of open files");
        }
        let listener = http::listen(&args.listen).await.with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", args.listen)
        })?;
        let settings =
            Settings { programs: args.programs.settings(), ..args.storage.settings(listener.local_addr()?) };
        let app = App::open(Settings { connections: args.connections.prepare()?, ..settings }).await?;
        args.monitoring.serve(&app).await?;
        Ok(Self { app, listener, has_worker: !args.no_worker })
    }

    /// Answers until the process is told to stop.
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { app, listener, has_worker } = self;
        let requests = http::serve(listener, http::router(&app)?, app.limits().clone(), app.draining.clone());
        let jobs = async {
            if has_worker {
                worker::run(app.clone(), app.draining.clone()).await;
            }
        };
        until_stopped(&app, async { ((), ()) = tokio::join!(requests, jobs) }).await
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let server = Server::open(args).await?;
    let address = &server.app.settings.public_url;
    let setup = accounts::setup_link(&server.app).await?;
    println!("Tallyard is at {address}");
    if let Some(link) = setup {
        println!("Make the first admin at {address}/setup/{} (this link works once)", link.expose());
    }
    server.run().await
}

pub async fn run_worker(args: WorkerArgs) -> anyhow::Result<()> {
    args.monitoring.start_logging();
    let app =
        App::open(Settings { programs: args.programs.settings(), ..args.storage.settings(DEFAULT_LISTEN) })
            .await?;
    args.monitoring.serve(&app).await?;
    tracing::info!("the worker is ready");
    until_stopped(&app, worker::run(app.clone(), app.draining.clone())).await
}

async fn until_stopped(app: &App, work: impl Future<Output = ()>) -> anyhow::Result<()> {
    let signal_then_grace = async {
        stop_signal().await?;
        tracing::info!("stopping, once the requests and jobs in hand are done");
        app.draining.cancel();
        tokio::time::sleep(app.limits().grace).await;
        tracing::warn!("stopping now, with requests or jobs unfinished");
        anyhow::Ok(())
    };
    tokio::select! {
        () = work => {}
        overdue = signal_then_grace => overdue?,
        () = app.events.relay(&app.db) => {}
    }
    Ok(())
}

pub async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}
