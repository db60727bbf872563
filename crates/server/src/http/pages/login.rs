//! Signing up, logging in and out, and the link that makes the first admin.

use askama::Template;
use axum::extract::Path;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;

use super::form::Posted;
use super::frame::Frame;
use crate::error::Result;
use crate::http::extract::{ClientAddress, LOGIN_COOKIE};
use crate::http::routes::Routes;
use crate::secret::Secret;
use crate::service::accounts::{self, Login, SignUp};
use crate::service::passwords;
use crate::store::users::User;

pub fn routes() -> Routes {
    Routes::default()
        .add("/login", get(show_login).post(log_in))
        .add("/logout", post(log_out))
        .add("/signup", get(show_sign_up).post(sign_up))
        .add("/setup/{link}", get(show_setup).post(set_up))
}

#[derive(Template)]
#[template(path = "login.html")]
struct LoginPage<'a> {
    frame: &'a Frame,
}

#[derive(Template)]
#[template(path = "signup.html")]
struct SignUpPage<'a> {
    frame: &'a Frame,
    is_setup: bool,
    password_hint: String,
}

async fn show_login(frame: Frame) -> Result<Response> {
    frame.render(LoginPage { frame: &frame })
}

async fn show_sign_up(frame: Frame) -> Result<Response> {
    sign_up_page(&frame, false)
}

async fn show_setup(frame: Frame) -> Result<Response> {
    sign_up_page(&frame, true)
}

fn sign_up_page(frame: &Frame, is_setup: bool) -> Result<Response> {
    let password_hint = passwords::hint();
    frame.render(SignUpPage { frame, is_setup, password_hint })
}

async fn log_in(
    frame: Frame,
    headers: HeaderMap,
    ClientAddress(address): ClientAddress,
    Posted(login, typed): Posted<Login>,
) -> Result<Response> {
    match accounts::authenticate(&frame.app, &login, address).await {
        Ok(user) => enter(&frame, &headers, &user, frame.next()).await,
        Err(error) => show_login(frame.refused("login", typed, error)?).await,
    }
}

async fn sign_up(
    frame: Frame,
    headers: HeaderMap,
    ClientAddress(address): ClientAddress,
    Posted(form, typed): Posted<SignUp>,
) -> Result<Response> {
    match accounts::sign_up(&frame.app, &form, address).await {
        Ok(user) => enter(&frame, &headers, &user, frame.next()).await,
        Err(error) => show_sign_up(frame.refused("signup", typed, error)?).await,
    }
}

async fn set_up(
    frame: Frame,
    headers: HeaderMap,
    Path(link): Path<Secret>,
    Posted(form, typed): Posted<SignUp>,
) -> Result<Response> {
    match accounts::make_first_admin(&frame.app, &link, &form).await {
        Ok(user) => enter(&frame, &headers, &user, "/").await,
        Err(error) => show_setup(frame.refused("signup", typed, error)?).await,
    }
}

/// Logs the browser in as someone who has proved who they are, and sends it on.
pub async fn enter(frame: &Frame, headers: &HeaderMap, user: &User, next: &str) -> Result<Response> {
    Ok((cookie(frame, headers, user).await?, frame.redirect(next)).into_response())
}

/// Starts a login, for a response that does more than redirect.
pub async fn cookie(frame: &Frame, headers: &HeaderMap, user: &User) -> Result<CookieJar> {
    let browser = headers.get(header::USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let secret = accounts::start_login(&frame.app, user, browser).await?;
    let mut cookie = frame.cookie(LOGIN_COOKIE, secret.expose().to_owned());
    cookie.set_max_age(frame.app.limits().login_lifetime.try_into().ok());
    Ok(CookieJar::new().add(cookie))
}

async fn log_out(frame: Frame, cookies: CookieJar) -> Result<Response> {
    if let Some(cookie) = cookies.get(LOGIN_COOKIE) {
        accounts::end_login(&frame.app, &cookie.value().into()).await?;
    }
    let cookies = cookies.remove(frame.cookie(LOGIN_COOKIE, String::new()));
    Ok((cookies, frame.done("/", "You are logged out.")).into_response())
}
