//! The pages and the API. Handlers only translate: every rule is in a use case.

mod api;
mod attachment;
mod chart;
mod client_address;
mod codabench;
mod connections;
mod crowd;
mod extract;
mod health;
mod lingering;
mod observe;
mod pace;
mod pages;
mod problem;
mod routes;
mod upload_form;

use anyhow::Context;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::csrf::CsrfLayer;

pub use self::connections::{listen, serve};
pub use self::crowd::RunOfRequests;
pub use self::health::monitoring_router;
pub use self::problem::ProblemDocument;
use self::routes::Routes;
use crate::app::App;
use crate::error::Error;

const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; \
     connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn router(app: &App) -> anyhow::Result<Router> {
    let cross_site = |_| {
        Error::forbidden("cross_site_request", "This request came from another site, so it was refused.")
            .into_response()
    };
    let csrf = CsrfLayer::new()
        .add_trusted_origin(&app.settings.public_url)
        .context("the public address must look like https://tasks.example.org, without a path")?
        .with_rejection_response(cross_site);
    Ok(all_routes()
        .into_router()
        .fallback(|| async { Error::not_found("page at this address") })
        .layer(CatchPanicLayer::custom(|_| {
            Error::from(anyhow::anyhow!("a request panicked")).into_response()
        }))
        .layer(csrf)
        .layer(middleware::from_fn_with_state(app.clone(), pace::keep))
        .layer(middleware::from_fn(problem::for_every_error))
        .layer(middleware::from_fn_with_state(app.clone(), pages::as_pages))
        .layer(middleware::from_fn_with_state(crowd::Crowds::default(), crowd::share_leaderboards))
        .layer(middleware::from_fn_with_state(app.clone(), every_answer))
        .with_state(app.clone()))
}

/// The path of every route, with its `{parameters}`. The tests that ask every route start from this.
pub fn paths() -> Vec<String> {
    all_routes().into_paths()
}

fn all_routes() -> Routes {
    health::routes().merge(api::routes()).merge(codabench::routes()).merge(pages::routes())
}

/// Nothing is stored by a cache unless its handler says so: most answers depend on who asks.
async fn every_answer(State(app): State<App>, request: Request, next: Next) -> Response {
    let mut response = observe::answer(&app, request, next).await;
    let defaults = [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    let is_https = app.settings.public_url.starts_with("https://");
    let only_https = is_https.then_some((header::STRICT_TRANSPORT_SECURITY, "max-age=31536000"));
    for (name, value) in defaults.into_iter().chain(only_https) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
