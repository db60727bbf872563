//! The browser's trip to the OpenID Connect provider, and back.

use askama::Template;
use axum::extract::Query;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;

use super::account_settings::{self, SETTINGS};
use super::form::Posted;
use super::frame::Frame;
use super::login;
use crate::error::Result;
use crate::http::extract::ClientAddress;
use crate::http::routes::Routes;
use crate::oidc::{Attempt, CALLBACK_PATH};
use crate::service::account::sign_on::{self, Arrival, Callback, CurrentPassword, Departure};
use crate::store::users::User;

const ATTEMPT_COOKIE: &str = "tallyard_sign_on";

pub fn routes() -> Routes {
    Routes::default()
        .add("/login/oidc", post(log_in))
        .add(CALLBACK_PATH, get(arrive))
        .add("/account/oidc/link", post(link))
        .add("/account/oidc/unlink", post(unlink))
}

#[derive(Template)]
#[template(path = "account/departure.html")]
struct DeparturePage<'a> {
    frame: &'a Frame,
    address: &'a str,
}

/// A page that moves on by itself: the content policy's `form-action` also binds the redirects after a form.
fn depart(frame: &Frame, Departure { attempt, address }: Departure) -> Result<Response> {
    let cookie = frame.cookie(ATTEMPT_COOKIE, attempt.0.expose().to_owned());
    Ok((CookieJar::new().add(cookie), frame.render(DeparturePage { frame, address: &address })?)
        .into_response())
}

async fn log_in(frame: Frame, ClientAddress(client): ClientAddress) -> Result<Response> {
    depart(&frame, sign_on::begin_login(&frame.app, frame.next(), client).await?)
}

async fn link(
    frame: Frame,
    user: User,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<CurrentPassword>,
) -> Result<Response> {
    match sign_on::begin_linking(&frame.app, &user, &form, client).await {
        Ok(departure) => depart(&frame, departure),
        Err(error) => account_settings::show(frame.refused("oidc", typed, error)?, user).await,
    }
}

/// The protocol makes this a GET. Its `state` ties it to the POST that this browser began with.
async fn arrive(
    frame: Frame,
    headers: HeaderMap,
    cookies: CookieJar,
    ClientAddress(client): ClientAddress,
    Query(callback): Query<Callback>,
) -> Result<Response> {
    let attempt = cookies.get(ATTEMPT_COOKIE).map(|cookie| Attempt(cookie.value().into()));
    let arrival = sign_on::finish(&frame.app, frame.user.as_ref(), attempt, &callback, client).await?;
    let onward = match arrival {
        Arrival::LoggedIn { user, next } => login::enter(&frame, &headers, &user, &next).await?,
        Arrival::Linked => frame.done(SETTINGS, "Linked. You can now log in that way too."),
    };
    Ok((cookies.remove(frame.cookie(ATTEMPT_COOKIE, String::new())), onward).into_response())
}

async fn unlink(
    frame: Frame,
    user: User,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<CurrentPassword>,
) -> Result<Response> {
    match sign_on::unlink(&frame.app, &user, &form, client).await {
        Ok(()) => Ok(frame.done(SETTINGS, "Unlinked. Log in with your password from now on.")),
        Err(error) => account_settings::show(frame.refused("oidc", typed, error)?, user).await,
    }
}
