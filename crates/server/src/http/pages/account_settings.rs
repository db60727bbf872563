//! One's own password, mail address, export and deletion.

use askama::Template;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;

use super::form::Posted;
use super::frame::Frame;
use super::login;
use crate::error::Result;
use crate::http::extract::{ClientAddress, LOGIN_COOKIE};
use crate::http::routes::Routes;
use crate::secret::Secret;
use crate::service::account::address::{self, AddressChange};
use crate::service::account::deletion::{self, Farewell};
use crate::service::account::password::{self, PasswordChange};
use crate::service::account::sign_on;
use crate::store::users::User;

pub(super) const SETTINGS: &str = "/account/settings";

pub fn routes() -> Routes {
    Routes::default()
        .add(SETTINGS, get(show))
        .add("/account/password", post(change_password))
        .add("/account/email", post(change_address))
        .add("/account/confirm", post(send_confirmation))
        .add("/account/confirm/{link}", get(show_confirmation).post(confirm))
        .add("/account/delete", post(delete))
}

#[derive(Template)]
#[template(path = "account/settings.html")]
struct SettingsPage<'a> {
    frame: &'a Frame,
    user: &'a User,
    has_password: bool,
    is_linked: bool,
}

#[derive(Template)]
#[template(path = "account/confirm.html")]
struct ConfirmationPage<'a> {
    frame: &'a Frame,
    user: &'a User,
}

pub(super) async fn show(frame: Frame, user: User) -> Result<Response> {
    let has_password = password::is_set(&frame.app, &user).await?;
    let is_linked = sign_on::is_linked(&frame.app, &user).await?;
    frame.render(SettingsPage { frame: &frame, user: &user, has_password, is_linked })
}

async fn change_password(
    frame: Frame,
    user: User,
    headers: HeaderMap,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<PasswordChange>,
) -> Result<Response> {
    match password::change(&frame.app, &user, &form, client).await {
        Ok(()) => enter_with_new_password(&frame, &headers, &user, SETTINGS).await,
        Err(error) => show(frame.refused("password", typed, error)?, user).await,
    }
}

pub(super) async fn enter_with_new_password(
    frame: &Frame,
    headers: &HeaderMap,
    user: &User,
    next: &str,
) -> Result<Response> {
    let cookie = login::cookie(frame, headers, user).await?;
    Ok((cookie, frame.done(next, "Your password is set. Every other browser is logged out.")).into_response())
}

async fn change_address(
    frame: Frame,
    user: User,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<AddressChange>,
) -> Result<Response> {
    match address::change(&frame.app, &user, &form, client).await {
        Ok(_) => Ok(frame.done(SETTINGS, "Your mail address is saved.")),
        Err(error) => show(frame.refused("email", typed, error)?, user).await,
    }
}

async fn send_confirmation(frame: Frame, user: User) -> Result<Response> {
    frame.after(address::send_confirmation(&frame.app, &user).await, SETTINGS, "The link is on its way.")
}

async fn show_confirmation(frame: Frame, user: User) -> Result<Response> {
    frame.render(ConfirmationPage { frame: &frame, user: &user })
}

async fn confirm(frame: Frame, user: User, Path(link): Path<Secret>) -> Result<Response> {
    frame.after(address::confirm(&frame.app, &user, &link).await, SETTINGS, "Your mail address is confirmed.")
}

async fn delete(
    frame: Frame,
    user: User,
    cookies: CookieJar,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<Farewell>,
) -> Result<Response> {
    match deletion::delete_own(&frame.app, &user, &form, client).await {
        Ok(()) => {
            let cookies = cookies.remove(frame.cookie(LOGIN_COOKIE, String::new()));
            Ok((cookies, frame.done("/", "Your account is deleted.")).into_response())
        }
        Err(error) => show(frame.refused("delete", typed, error)?, user).await,
    }
}
