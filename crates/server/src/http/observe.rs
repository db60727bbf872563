//! Gives each request an id, and counts and logs its answer.
//!
//! Addresses can hold secrets, such as a reset link's, so only a route's template is ever recorded.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use tracing::{Instrument, Span};

use crate::app::App;
use crate::metrics::Answered;
use crate::secret::random_code;

const HEADER: HeaderName = HeaderName::from_static("x-request-id");
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

tokio::task_local! {
    static REQUEST_ID: String;
}

/// The id of the request that is being answered.
pub fn request_id() -> Option<String> {
    REQUEST_ID.try_with(String::clone).ok()
}

pub async fn answer(app: &App, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = name(request.method());
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let request_id = random_code();
    // A span costs more than all the rest, and a request that only reads logs nothing but its own failure.
    let span = match request.method().is_safe() {
        true => Span::none(),
        false => tracing::info_span!("request", request_id),
    };
    let mut response = REQUEST_ID.scope(request_id.clone(), next.run(request)).instrument(span).await;

    let (time, status) = (started.elapsed(), response.status().as_u16());
    let microseconds = time.as_micros() as u64;
    if response.status().is_server_error() {
        tracing::warn!(target: "tallyard::requests", request_id, method, route, status, microseconds, "answered");
    } else {
        tracing::debug!(target: "tallyard::requests", request_id, method, route, status, microseconds, "answered");
    }
    app.metrics.note_request(&Answered { method, route, status }, time);
    if let Ok(id) = HeaderValue::try_from(request_id) {
        response.headers_mut().insert(HEADER, id);
    }
    response
}

/// A client can invent methods, and each would be a new series.
fn name(method: &Method) -> &'static str {
    METHODS.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}
