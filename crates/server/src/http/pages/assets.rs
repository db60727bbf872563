//! The files of `static/`, embedded. An address holds the hash of its content, so it can be cached for good.

use axum::extract::{Path, RawQuery};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use rust_embed::{EmbeddedFile, RustEmbed};

use crate::error::{Error, Result};
use crate::http::routes::Routes;

#[derive(RustEmbed)]
#[folder = "static"]
struct Assets;

pub fn routes() -> Routes {
    Routes::default().add("/static/{asset}", get(serve))
}

pub fn address(name: &str) -> String {
    format!("/static/{name}?{}", Assets::get(name).as_ref().map(version).unwrap_or_default())
}

pub fn content(name: &str) -> Option<bytes::Bytes> {
    Assets::get(name).map(|file| file.data.into_owned().into())
}

fn version(file: &EmbeddedFile) -> String {
    format!("v={}", hex::encode(&file.metadata.sha256_hash()[..8]))
}

async fn serve(Path(name): Path<String>, RawQuery(query): RawQuery) -> Result<Response> {
    let file = Assets::get(&name).ok_or_else(|| Error::not_found("file at this address"))?;
    // During an upgrade, a machine can be asked for a version that it does not have.
    let caching =
        if query == Some(version(&file)) { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, caching)];
    Ok((headers, file.data.clone()).into_response())
}
