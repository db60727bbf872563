//! The JSON API under `/api/v1`, and the OpenAPI document that is made from its handlers.

mod account_care;
mod accounts;
mod active;
mod analysis;
mod announcements;
mod competitions;
mod downloads;
mod imports;
mod judging;
mod leaderboards;
mod manage;
mod revisions;
mod runs;
mod submissions;
mod teams;
mod users;

use std::sync::LazyLock;

use axum::http::header;
use axum::routing::get;
use bytes::Bytes;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{ContentBuilder, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema};
use utoipa_axum::router::OpenApiRouter;

use super::ProblemDocument;
use super::routes::Routes;
use crate::app::App;

#[derive(OpenApi)]
#[openapi(
    info(title = "Tallyard", description = "Send `Authorization: Bearer TOKEN`. Public things need no token."),
    components(schemas(ProblemDocument)),
    security(("token" = []), ())
)]
struct Api;

/// A file's bytes.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Binary(#[expect(dead_code, reason = "only its schema is used")] Vec<u8>);

pub fn routes() -> Routes {
    static JSON: LazyLock<Bytes> = LazyLock::new(|| document().to_json().unwrap_or_default().into());
    let describe = || async { ([(header::CONTENT_TYPE, "application/json")], JSON.clone()) };
    resources()
        .map(Routes::documented)
        .fold(Routes::default(), Routes::merge)
        .add("/api/v1/openapi.json", get(describe))
}

pub fn document() -> utoipa::openapi::OpenApi {
    complete(
        resources().fold(OpenApiRouter::with_openapi(Api::openapi()), OpenApiRouter::merge).into_openapi(),
    )
}

/// Made one at a time: all their descriptions at once take megabytes, which the process would never give back.
fn resources() -> impl Iterator<Item = OpenApiRouter<App>> {
    let routers = [
        accounts::router,
        active::router,
        analysis::router,
        announcements::router,
        account_care::router,
        users::router,
        competitions::router,
        downloads::router,
        imports::router,
        judging::router,
        leaderboards::router,
        revisions::router,
        manage::router,
        submissions::router,
        runs::router,
        teams::router,
    ];
    routers.into_iter().map(|router| OpenApiRouter::new().nest("/api/v1", router()))
}

/// Adds what every operation shares: the token, the parameters in its path, and the shape of errors.
fn complete(mut document: utoipa::openapi::OpenApi) -> utoipa::openapi::OpenApi {
    let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("ProblemDocument"))).build();
    let answer = |description: &str| {
        ResponseBuilder::new()
            .description(description)
            .content("application/problem+json", problem.clone())
            .build()
    };
    let refusal = answer(
        "Refused: 401 no valid token, 403 closed or not allowed, 404 not found, 408 stalled, 409 conflict, 413 too large, 422 invalid, 429 quota or rate",
    );
    let outage =
        answer("The server is busy, or cannot use its database or file store: try again after Retry-After");
    for (path, item) in &mut document.paths.paths {
        for operation in [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete]
            .into_iter()
            .flatten()
        {
            operation.responses.responses.insert("4XX".to_owned(), refusal.clone().into());
            operation.responses.responses.insert("503".to_owned(), outage.clone().into());
            let parameters = operation.parameters.get_or_insert_default();
            parameters.retain(
                |parameter| !matches!(parameter, RefOr::T(own) if own.parameter_in == ParameterIn::Path),
            );
            parameters.splice(0..0, path_parameters(path));
        }
    }
    document
}

fn path_parameters(path: &str) -> impl Iterator<Item = RefOr<Parameter>> {
    path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')).map(|name| {
        let parameter =
            ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
        RefOr::T(parameter.schema(Some(String::schema())).build())
    })
}
