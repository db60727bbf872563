//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use super::observe;
use crate::error::{Error, Fault, Kind};

const SECONDS_AFTER_OUTAGE: u64 = 5;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProblemDocument {
    /// Always `about:blank`: `code` tells problems apart.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// Stable, for programs.
    pub code: String,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Fault>,
    /// How many more problems there are than are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<usize>,
    /// Seconds, as in the `Retry-After` header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
    /// With `rescore_needed`, the saved revision that waits to be confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<i64>,
    /// With a status from 500, what to look for in the server's log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

impl ProblemDocument {
    fn new(status: StatusCode, code: &str, detail: String) -> Self {
        Self {
            kind: "about:blank".to_owned(),
            title: status.canonical_reason().unwrap_or("Error").to_owned(),
            status: status.as_u16(),
            code: code.to_owned(),
            detail,
            problems: Vec::new(),
            omitted: None,
            retry_after: None,
            revision: None,
            request_id: status.is_server_error().then(observe::request_id).flatten(),
        }
    }

    /// Logs the cause, and tells nothing of it.
    fn of_failure(error: &Error) -> Self {
        tracing::error!(request_id = observe::request_id(), "a request failed: {error:#}");
        let Some(outage) = error.outage() else {
            let detail = "Something went wrong on the server, and it has been logged. Please try again.";
            return Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail.to_owned());
        };
        let problem = Self::new(StatusCode::SERVICE_UNAVAILABLE, outage.code(), outage.to_string());
        Self { retry_after: Some(SECONDS_AFTER_OUTAGE), ..problem }
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl std::fmt::Display for ProblemDocument {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.detail)?;
        self.problems.iter().try_for_each(|problem| write!(formatter, "\n  {problem}"))?;
        self.omitted.map_or(Ok(()), |omitted| write!(formatter, "\n  and {omitted} more"))
    }
}

impl std::error::Error for ProblemDocument {}

impl From<Error> for ProblemDocument {
    fn from(error: Error) -> Self {
        let refusal = match error {
            Error::Refused(refusal) => *refusal,
            Error::Internal(_) => return Self::of_failure(&error),
        };
        let status = match refusal.kind {
            Kind::Unauthenticated => StatusCode::UNAUTHORIZED,
            Kind::Forbidden => StatusCode::FORBIDDEN,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Conflict => StatusCode::CONFLICT,
            Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Kind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Kind::TooMany => StatusCode::TOO_MANY_REQUESTS,
            Kind::Stalled => StatusCode::REQUEST_TIMEOUT,
            Kind::Busy => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self {
            problems: refusal.problems,
            omitted: Some(refusal.omitted).filter(|&omitted| omitted > 0),
            retry_after: refusal.retry_after.map(|wait| wait.as_secs() + u64::from(wait.subsec_nanos() > 0)),
            revision: refusal.revision,
            ..Self::new(status, refusal.code, refusal.detail)
        }
    }
}

/// The response also carries the document as an extension, from which pages render it as HTML.
impl IntoResponse for ProblemDocument {
    fn into_response(self) -> Response {
        let mut response = (self.status(), [(header::CONTENT_TYPE, "application/problem+json")], Json(&self))
            .into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status() == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        ProblemDocument::from(self).into_response()
    }
}

/// Replaces how the framework starts a refusal. What follows names the field, the cause and the line.
fn in_plain_words(refusal: &str) -> String {
    const STARTS: [(&str, &str); 6] = [
        ("Failed to deserialize the JSON body into the target type", "The JSON does not fit this call"),
        ("Failed to parse the request body as JSON", "The body is not valid JSON"),
        ("Expected request with", "This call needs the header"),
        ("Failed to deserialize query string", "The address has a wrong or missing parameter"),
        ("Failed to deserialize form body", "The form has a wrong or missing field"),
        ("Failed to deserialize form", "The form has a wrong or missing field"),
    ];
    let reworded =
        STARTS.iter().find_map(|(theirs, ours)| Some(format!("{ours}{}", refusal.strip_prefix(theirs)?)));
    reworded.unwrap_or_else(|| refusal.to_owned())
}

/// Rewrites the framework's own plain-text refusals, such as that of malformed JSON, as problem documents.
pub async fn for_every_error(request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    let is_plain = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if !(response.status().is_client_error() && is_plain) {
        return response;
    }
    let (head, body) = response.into_parts();
    let (status, code) = match head.status {
        StatusCode::PAYLOAD_TOO_LARGE => (head.status, "too_large"),
        StatusCode::METHOD_NOT_ALLOWED => (head.status, "method_not_allowed"),
        _ => (StatusCode::UNPROCESSABLE_ENTITY, "invalid_request"),
    };
    let text = axum::body::to_bytes(body, 64 * 1024).await.unwrap_or_default();
    let detail = match text.is_empty() {
        true => "This address does not take such a request.".to_owned(),
        false => in_plain_words(&String::from_utf8_lossy(&text)),
    };
    ProblemDocument::new(status, code, detail).into_response()
}
