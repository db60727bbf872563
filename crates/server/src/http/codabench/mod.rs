//! The calls of Codabench's API that participants' scripts use, over our own use cases. See `docs/codabench-api.md`.

mod competitions;
mod fields;
mod leaderboard;
mod submissions;
mod uploads;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use serde_json::{Value, json};

use self::fields::Fields;
use super::ProblemDocument;
use super::extract::ClientAddress;
use super::routes::Routes;
use crate::app::App;
use crate::error::{Error, Kind};
use crate::service::accounts::{self, Login};

pub fn routes() -> Routes {
    let calls = [
        ("api-token-auth", post(create_token)),
        ("competitions", get(competitions::list)),
        ("competitions/{number}", get(competitions::one)),
        ("can_make_submission/{number}", get(competitions::can_submit)),
        ("datasets", post(uploads::reserve)),
        ("datasets/completed/{key}", put(uploads::complete)),
        ("storage/{link}", put(uploads::store)),
        ("submissions", get(submissions::list).post(uploads::submit)),
        ("submissions/{submission}", get(submissions::one)),
        ("phases/{number}/get_leaderboard", get(leaderboard::of_phase)),
    ];
    calls.into_iter().fold(Routes::default(), |routes, (path, methods)| {
        routes.add(&format!("/api/{path}"), methods.clone()).add(&format!("/api/{path}/"), methods)
    })
}

type Answer<T = Json<Value>> = Result<T, Failure>;

/// An error in the shapes of Django's REST framework.
enum Failure {
    /// A field of the request, and what is wrong with it.
    Field(&'static str, String),
    Other(Error),
}

impl Failure {
    /// What is missing is the fault of the field that names it.
    fn of_field(field: &'static str) -> impl Fn(Error) -> Self {
        move |error| match error {
            Error::Refused(refusal) if refusal.kind == Kind::NotFound => Self::Field(field, refusal.detail),
            other => Self::Other(other),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let problem = match self {
            Self::Field(field, message) => {
                return (StatusCode::BAD_REQUEST, Json(json!({field: [message]}))).into_response();
            }
            Self::Other(error) => ProblemDocument::from(error),
        };
        let is_bad_request = matches!(problem.status, 409 | 422)
            || matches!(problem.code.as_str(), "wrong_login" | "round_closed" | "quota_exceeded");
        let mut response = if is_bad_request {
            let faults = problem.problems.iter().map(ToString::to_string);
            let messages: Vec<String> = std::iter::once(problem.detail.clone()).chain(faults).collect();
            (StatusCode::BAD_REQUEST, Json(json!({"non_field_errors": messages}))).into_response()
        } else {
            (problem.status(), Json(json!({"detail": problem.to_string()}))).into_response()
        };
        if let Some(seconds) = problem.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if response.status() == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Token"));
        }
        response
    }
}

/// The number in an address.
fn number(segment: &str) -> Result<i64, Error> {
    segment.parse().map_err(|_| Error::not_found("page at this address"))
}

async fn create_token(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    request: Request,
) -> Answer {
    let fields = Fields::of_body(request).await?;
    let login = Login { name: fields.required("username")?, password: fields.required("password")? };
    let user = accounts::authenticate(&app, &login, address).await?;
    Ok(Json(json!({"token": accounts::create_token(&app, &user, "Codabench script").await?})))
}
