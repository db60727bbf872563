//! Many clients send their whole upload before they read any answer. If the server closed the connection on an
//! early refusal, they would report a broken pipe instead of the reason.

use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::http::header;
use bytes::Bytes;
use futures_util::{StreamExt, stream};

/// Whatever the handler leaves of the body is read and thrown away, for at most `patience`. The answer does not
/// wait for that.
pub fn discard_unread(request: Request, patience: Duration) -> Request {
    // A client that asks before it sends must not be told to go on.
    if request.body().is_end_stream() || request.headers().contains_key(header::EXPECT) {
        return request;
    }
    request.map(|body| {
        let mut unread = Unread { rest: Some(body.into_data_stream()), patience };
        Body::from_stream(stream::poll_fn(move |context| unread.poll_chunk(context)))
    })
}

struct Unread {
    rest: Option<BodyDataStream>,
    patience: Duration,
}

impl Unread {
    fn poll_chunk(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Bytes, axum::Error>>> {
        let Some(rest) = &mut self.rest else { return Poll::Ready(None) };
        let chunk = rest.poll_next_unpin(context);
        if matches!(chunk, Poll::Ready(None | Some(Err(_)))) {
            self.rest = None;
        }
        chunk
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        let Some(mut rest) = self.rest.take() else { return };
        let discard = async move { while let Some(Ok(_)) = rest.next().await {} };
        tokio::spawn(tokio::time::timeout(self.patience, discard));
    }
}
