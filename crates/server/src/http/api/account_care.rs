//! One's own password, mail address, export and deletion.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::extract::ClientAddress;
use crate::secret::Secret;
use crate::service::account::address::{self, AddressChange};
use crate::service::account::deletion::{self, Farewell};
use crate::service::account::export::{self, AccountExport};
use crate::service::account::password::{self, PasswordChange};
use crate::service::account::reset::{self, NewPassword, ResetRequest};
use crate::service::account::sign_on::{self, CurrentPassword};
use crate::store::users::User;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(change_password))
        .routes(routes!(change_address))
        .routes(routes!(send_confirmation))
        .routes(routes!(confirm_own_address))
        .routes(routes!(unlink_sign_on))
        .routes(routes!(export_account))
        .routes(routes!(delete_account))
        .routes(routes!(request_reset))
        .routes(routes!(reset_password))
}

/// Set or change your password, which ends your logins in browsers
#[utoipa::path(put, path = "/me/password", tag = "accounts", responses((status = 204)))]
async fn change_password(
    State(app): State<App>,
    user: User,
    ClientAddress(client): ClientAddress,
    Json(form): Json<PasswordChange>,
) -> Result<StatusCode> {
    password::change(&app, &user, &form, client).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Change your mail address
#[utoipa::path(put, path = "/me/email", tag = "accounts", responses((status = 200, body = User)))]
async fn change_address(
    State(app): State<App>,
    user: User,
    ClientAddress(client): ClientAddress,
    Json(form): Json<AddressChange>,
) -> Result<Json<User>> {
    Ok(Json(address::change(&app, &user, &form, client).await?))
}

/// Have a link mailed that confirms your address
#[utoipa::path(post, path = "/me/email/confirmations", tag = "accounts", responses((status = 204)))]
async fn send_confirmation(State(app): State<App>, user: User) -> Result<StatusCode> {
    address::send_confirmation(&app, &user).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Confirm your address with the last part of that link
#[utoipa::path(post, path = "/me/email/confirmations/{link}", tag = "accounts", responses((status = 204)))]
async fn confirm_own_address(
    State(app): State<App>,
    user: User,
    Path(link): Path<Secret>,
) -> Result<StatusCode> {
    address::confirm(&app, &user, &link).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop logging in by single sign-on
#[utoipa::path(post, path = "/me/oidc/unlink", tag = "accounts", responses((status = 204)))]
async fn unlink_sign_on(
    State(app): State<App>,
    user: User,
    ClientAddress(client): ClientAddress,
    Json(form): Json<CurrentPassword>,
) -> Result<StatusCode> {
    sign_on::unlink(&app, &user, &form, client).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Your account, teams and uploads as one document
#[utoipa::path(get, path = "/me/export", tag = "accounts", responses((status = 200, body = AccountExport)))]
async fn export_account(State(app): State<App>, user: User) -> Result<Json<AccountExport>> {
    Ok(Json(export::of(&app, &user).await?))
}

/// Delete your account for good; your teams keep their entries
#[utoipa::path(post, path = "/me/delete", tag = "accounts", responses((status = 204)))]
async fn delete_account(
    State(app): State<App>,
    user: User,
    ClientAddress(client): ClientAddress,
    Json(form): Json<Farewell>,
) -> Result<StatusCode> {
    deletion::delete_own(&app, &user, &form, client).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Have a reset link mailed, if the account exists and has a confirmed address
#[utoipa::path(post, path = "/resets", tag = "accounts", responses((status = 202)))]
async fn request_reset(
    State(app): State<App>,
    ClientAddress(client): ClientAddress,
    Json(form): Json<ResetRequest>,
) -> Result<StatusCode> {
    reset::request(&app, &form, client).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Set a password with the last part of a reset link
#[utoipa::path(post, path = "/resets/{link}", tag = "accounts", responses((status = 200, body = User)))]
async fn reset_password(
    State(app): State<App>,
    Path(link): Path<Secret>,
    Json(form): Json<NewPassword>,
) -> Result<Json<User>> {
    Ok(Json(reset::complete(&app, &link, &form).await?))
}
