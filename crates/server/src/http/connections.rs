//! Accepting connections, and ending them. `axum::serve` would wait for ever for a silent client.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::{HeaderValue, Request, header};
use axum::serve::Listener;
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::error::Error;
use crate::limits::Limits;
use crate::service::intake::busy;

/// With the usual 128, a rush's other connections would each lose a second.
const BACKLOG: i32 = 4096;
const LONGEST_HEAD: usize = 64 * 1024;
const READ_BUFFER: usize = 128 * 1024;
/// After the signal to stop, a request that was already on its way is still answered.
const LAST_CALL: Duration = Duration::from_millis(250);
/// How long a connection past the limit has to ask, and be told so.
const TURNING_AWAY: Duration = Duration::from_secs(1);

pub async fn listen(address: &str) -> std::io::Result<TcpListener> {
    let listener = TcpListener::bind(address).await?;
    SockRef::from(&listener).listen(BACKLOG)?;
    Ok(listener)
}

/// Answers until `stop`, and then finishes the requests in hand. A client that is too slow to send a request's head,
/// or to take any of an answer, is hung up on.
pub async fn serve(mut listener: TcpListener, router: Router, limits: Limits, stop: CancellationToken) {
    let (connections, turned_away) = (TaskTracker::new(), TaskTracker::new());
    let refusal = Router::new().fallback(async || ([(header::CONNECTION, "close")], Error::from(busy())));
    let start = |(stream, peer)| {
        let (tasks, router, patience) = if connections.len() < limits.connections {
            (&connections, &router, limits.client_patience)
        } else if turned_away.len() < limits.connections {
            (&turned_away, &refusal, TURNING_AWAY)
        } else {
            return;
        };
        // A token of its own, so that connections share no lock.
        tasks.spawn(converse(stream, peer, router.clone(), patience, stop.child_token()));
    };
    while let Some(connection) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
        start(connection);
    }
    // Closing the port resets whoever has connected and is not yet accepted.
    if let Ok(listener) = listener.into_std() {
        let waiting = std::iter::from_fn(|| {
            let (stream, peer) = listener.accept().ok()?;
            stream.set_nonblocking(true).ok()?;
            Some((TcpStream::from_std(stream).ok()?, peer))
        });
        waiting.take(BACKLOG as usize).for_each(start);
    }
    connections.close();
    connections.wait().await;
}

async fn converse(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    patience: Duration,
    stop: CancellationToken,
) {
    // Without this, a small answer can wait 40 ms for the acknowledgement of its headers.
    drop(stream.set_nodelay(true));
    #[cfg(target_os = "linux")]
    drop(SockRef::from(&stream).set_tcp_user_timeout(Some(patience)));
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request).map_ok(|mut response| {
            if stop.is_cancelled() {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience);
    builder.max_header_size(LONGEST_HEAD).max_buf_size(READ_BUFFER);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let last_call = async {
        stop.cancelled().await;
        tokio::time::sleep(LAST_CALL).await;
    };
    // A connection's failure is its client's affair.
    tokio::select! {
        _ = connection.as_mut() => {}
        () = last_call => {
            connection.as_mut().graceful_shutdown();
            drop(connection.await);
        }
    }
}
