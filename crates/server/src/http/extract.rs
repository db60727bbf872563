//! Extractors. A handler's signature states who may call it.

use axum::extract::{FromRequestParts, Query, RawPathParams};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum_extra::extract::CookieJar;

pub use super::client_address::ClientAddress;
use crate::app::App;
use crate::error::{Error, Kind, Refusal, Result};
use crate::secret::Secret;
use crate::service::account::admin::Admin;
use crate::service::accounts;
use crate::service::leaderboards::TrackQuery;
use crate::service::submissions::Opened;
use crate::service::visit::{RoundView, Visit, previewing};
use crate::store::credentials::CredentialKind;
use crate::store::ids::SubmissionId;
use crate::store::users::User;

pub const LOGIN_COOKIE: &str = "tallyard_login";
/// Holds the slug of the competition that an organizer previews as a participant.
pub const PREVIEW_COOKIE: &str = "tallyard_preview";

/// Whoever is asking, by API token or login cookie; `None` for a visitor.
#[derive(Clone)]
pub struct Caller(pub Option<User>);

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let authorization = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        // Basic credentials are meant for a proxy in front of the server.
        let token = authorization
            .filter(|value| !value.starts_with("Basic "))
            .map(|value| Secret::from(value.split_once(' ').map_or(value, |(_scheme, token)| token)));
        let user = match (token, CookieJar::from_headers(&parts.headers).get(LOGIN_COOKIE)) {
            (Some(token), _) => {
                Some(accounts::identify(app, CredentialKind::Token, &token).await?.ok_or_else(|| {
                    Refusal::new(
                        Kind::Unauthenticated,
                        "invalid_token",
                        "This API token is unknown, or has been revoked.",
                    )
                })?)
            }
            (None, Some(cookie)) => {
                accounts::identify(app, CredentialKind::Login, &cookie.value().into()).await?
            }
            (None, None) => None,
        };
        parts.extensions.insert(Self(user.clone()));
        Ok(Self(user))
    }
}

impl FromRequestParts<App> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Caller::from_request_parts(parts, app).await?.0.ok_or_else(Error::login_needed)
    }
}

/// For routes with a `{slug}`.
impl FromRequestParts<App> for Visit {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Caller(user) = Caller::from_request_parts(parts, app).await?;
        let slug = path_parameter(parts, "slug").await?;
        let visit = Self::open(app, user, &slug).await?;
        let wants_preview = !parts.uri.path().starts_with(&format!("/c/{slug}/manage"))
            && CookieJar::from_headers(&parts.headers)
                .get(PREVIEW_COOKIE)
                .is_some_and(|cookie| cookie.value() == slug);
        match visit.organizer() {
            Ok(organizer) if wants_preview && parts.method.is_safe() => Ok(organizer.as_participant()),
            Ok(_) if wants_preview => Err(previewing()),
            _ => Ok(visit),
        }
    }
}

/// For routes with a `{phase}` and a `{subtask}` that take `?track=`.
pub struct RoundVisit {
    pub visit: Visit,
    phase: String,
    subtask: String,
    track: Option<String>,
}

impl RoundVisit {
    pub fn view(&self) -> Result<RoundView<'_>> {
        self.visit.round(&self.phase, &self.subtask)?.in_track(self.track.as_deref())
    }
}

impl FromRequestParts<App> for RoundVisit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let visit = Visit::from_request_parts(parts, app).await.map_err(Error::into_response)?;
        let phase = path_parameter(parts, "phase").await.map_err(Error::into_response)?;
        let subtask = path_parameter(parts, "subtask").await.map_err(Error::into_response)?;
        let Query(TrackQuery { track }) =
            Query::try_from_uri(&parts.uri).map_err(IntoResponse::into_response)?;
        Ok(Self { visit, phase, subtask, track })
    }
}

/// A visit by one of the competition's organizers. Anyone else is refused before the request is read.
pub struct Managing(pub Visit);

impl FromRequestParts<App> for Managing {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, app).await?;
        visit.organizer()?;
        Ok(Self(visit))
    }
}

/// The visit of a member of an admitted team, made sure of before anything else in the request is read.
pub struct Member(pub Visit);

impl FromRequestParts<App> for Member {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, app).await?;
        visit.admitted_team()?;
        Ok(Self(visit))
    }
}

/// A visit by one of the competition's judges. Anyone else is refused before the request is read.
pub struct Judging(pub Visit);

impl FromRequestParts<App> for Judging {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, app).await?;
        visit.judge()?;
        Ok(Self(visit))
    }
}

/// For routes with a `{submission}`.
impl FromRequestParts<App> for Opened {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let user = User::from_request_parts(parts, app).await?;
        let id = path_parameter(parts, "submission").await?;
        let id = id.parse().map_err(|_| Error::not_found(format!("submission \"{id}\"")))?;
        Self::new(app, user, SubmissionId(id)).await
    }
}

async fn path_parameter(parts: &mut Parts, name: &str) -> Result<String> {
    let parameters = RawPathParams::from_request_parts(parts, &()).await.ok();
    let value = parameters.iter().flatten().find_map(|(key, value)| (key == name).then(|| value.to_owned()));
    value.ok_or_else(|| Error::not_found("page at this address"))
}

impl FromRequestParts<App> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Self::new(app, &User::from_request_parts(parts, app).await?)
    }
}
