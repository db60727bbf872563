//! `tallyard serve` and `tallyard worker`.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::connections::ConnectionArgs;
use super::storage::Storage;
use crate::app::{App, Settings};
use crate::service::accounts;
use crate::{http, worker};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
/// How long requests and jobs in hand may take after a signal to stop.
const GRACE: Duration = Duration::from_secs(20);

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
}

/// A server that has its port and its database, and does not answer yet.
pub struct Server {
    pub app: App,
    listener: TcpListener,
    has_worker: bool,
}

impl Server {
    pub async fn open(args: Args) -> anyhow::Result<Self> {
        start_logging();
        let listener = TcpListener::bind(&args.listen).await.with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", args.listen)
        })?;
        let settings = args.storage.settings(listener.local_addr()?);
        let app = App::open(Settings { connections: args.connections.prepare()?, ..settings }).await?;
        Ok(Self { app, listener, has_worker: !args.no_worker })
    }

    /// Answers until the process is told to stop.
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { app, listener, has_worker } = self;
        let stop = CancellationToken::new();
        let service = http::router(&app)?.into_make_service_with_connect_info::<SocketAddr>();
        // Without this, a small answer can wait 40 ms for the acknowledgement of its headers.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let requests = axum::serve(listener, service).with_graceful_shutdown(stop.clone().cancelled_owned());
        let jobs = async {
            if has_worker {
                worker::run(app.clone(), stop.clone()).await;
            }
        };
        until_stopped(&app, &stop, async { drop(tokio::join!(requests.into_future(), jobs)) }).await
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

pub async fn run_worker(storage: Storage) -> anyhow::Result<()> {
    start_logging();
    let app = App::open(storage.settings(DEFAULT_LISTEN)).await?;
    tracing::info!("the worker is ready");
    let stop = CancellationToken::new();
    until_stopped(&app, &stop, worker::run(app.clone(), stop.clone())).await
}

async fn until_stopped(
    app: &App,
    stop: &CancellationToken,
    work: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let signal_then_grace = async {
        stop_signal().await?;
        stop.cancel();
        tokio::time::sleep(GRACE).await;
        anyhow::Ok(())
    };
    tokio::select! {
        () = work => {}
        overdue = signal_then_grace => overdue?,
        () = app.events.relay(&app.db) => {}
    }
    Ok(())
}

async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

fn start_logging() {
    let filter =
        EnvFilter::try_from_env("TALLYARD_LOG").unwrap_or_else(|_| EnvFilter::new("warn,tallyard=info"));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .init();
}
