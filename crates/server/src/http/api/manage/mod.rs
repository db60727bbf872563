//! What only a competition's organizers may ask, under `/competitions/{slug}/manage`.

mod exports;
mod overview;
mod people;
mod teams;

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .merge(exports::router())
        .merge(overview::router())
        .merge(people::router())
        .merge(teams::router())
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct Reason {
    /// For the audit log.
    #[serde(default)]
    pub reason: String,
}
