//! A forgotten password.

use askama::Template;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::get;

use super::account_settings::enter_with_new_password;
use super::form::Posted;
use super::frame::Frame;
use crate::error::Result;
use crate::http::extract::ClientAddress;
use crate::http::routes::Routes;
use crate::secret::Secret;
use crate::service::account::password;
use crate::service::account::reset::{self, NewPassword, ResetRequest};
use crate::store::users::User;

pub fn routes() -> Routes {
    Routes::default()
        .add("/reset", get(show_request).post(request))
        .add("/reset/{link}", get(show_link).post(complete))
}

#[derive(Template)]
#[template(path = "account/forgotten.html")]
struct RequestPage<'a> {
    frame: &'a Frame,
}

#[derive(Template)]
#[template(path = "account/reset.html")]
struct LinkPage<'a> {
    frame: &'a Frame,
    owner: User,
    has_password: bool,
}

async fn show_request(frame: Frame) -> Result<Response> {
    frame.render(RequestPage { frame: &frame })
}

async fn request(
    frame: Frame,
    ClientAddress(client): ClientAddress,
    Posted(form, typed): Posted<ResetRequest>,
) -> Result<Response> {
    match reset::request(&frame.app, &form, client).await {
        Ok(()) => Ok(frame.done("/reset", "If that account has a confirmed address, a link is on its way.")),
        Err(error) => show_request(frame.refused("request", typed, error)?).await,
    }
}

async fn show_link(frame: Frame, Path(link): Path<Secret>) -> Result<Response> {
    let owner = reset::owner(&frame.app, &link).await?;
    let has_password = password::is_set(&frame.app, &owner).await?;
    frame.render(LinkPage { frame: &frame, owner, has_password })
}

async fn complete(
    frame: Frame,
    headers: HeaderMap,
    Path(link): Path<Secret>,
    Posted(form, typed): Posted<NewPassword>,
) -> Result<Response> {
    match reset::complete(&frame.app, &link, &form).await {
        Ok(user) => enter_with_new_password(&frame, &headers, &user, "/").await,
        Err(error) => show_link(frame.refused("reset", typed, error)?, Path(link)).await,
    }
}
