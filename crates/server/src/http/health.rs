//! The addresses for load balancers and monitoring.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};

use super::routes::Routes;
use crate::app::App;
use crate::error::Result;
use crate::metrics;
use crate::service::health;

pub(super) fn routes() -> Routes {
    Routes::default().add("/healthz", get(|| async { "ok" })).add("/readyz", get(ready))
}

/// What `--metrics-listen` serves. The public address has no metrics.
pub fn monitoring_router(app: &App) -> Router {
    routes().add("/metrics", get(show_metrics)).into_router().with_state(app.clone())
}

async fn ready(State(app): State<App>) -> Result<impl IntoResponse> {
    let readiness = health::readiness(&app).await?;
    let status = if readiness.is_ready() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    Ok((status, Json(readiness)))
}

async fn show_metrics(State(app): State<App>) -> Result<impl IntoResponse> {
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], health::metrics(&app).await?))
}
