//! Files for download.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::store::blobs::Outgoing;

pub const ZIP: &str = "application/zip";
pub const CSV: &str = "text/csv; charset=utf-8";
pub const SVG: &str = "image/svg+xml";
pub const JSON_LINES: &str = "application/jsonl";
/// For participants' own files, which a browser must never render.
pub const OPAQUE: &str = "application/octet-stream";

pub fn attachment(file_name: &str, content_type: &'static str, body: impl Into<Body>) -> Response {
    // The name can be a user's text, and here it goes into a header.
    let plain: String = file_name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' })
        .collect();
    let disposition = format!("attachment; filename=\"{plain}\"");
    ([(header::CONTENT_TYPE, content_type), (header::CONTENT_DISPOSITION, &disposition)], body.into())
        .into_response()
}

/// With its length, so that a client can tell a file that broke off.
pub fn stored_file(file_name: &str, content_type: &'static str, file: Outgoing) -> Response {
    let mut response = attachment(file_name, content_type, Body::from_stream(file.chunks));
    response.headers_mut().insert(header::CONTENT_LENGTH, file.size.into());
    response
}
