//! Accounts and their tokens.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::http::extract::ClientAddress;
use crate::secret::Secret;
use crate::service::accounts::{self, Login, SignUp};
use crate::store::credentials::Credential;
use crate::store::ids::CredentialId;
use crate::store::users::User;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(sign_up))
        .routes(routes!(create_token))
        .routes(routes!(get_account))
        .routes(routes!(list_credentials))
        .routes(routes!(revoke_credential))
}

#[derive(Deserialize, ToSchema)]
struct TokenRequest {
    #[serde(flatten)]
    login: Login,
    /// What the token is for.
    label: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct NewToken {
    /// Shown only this once.
    token: Secret,
    user: User,
}

#[derive(Serialize, ToSchema)]
struct CredentialList {
    credentials: Vec<Credential>,
}

/// Create an account, with its first token
#[utoipa::path(post, path = "/users", tag = "accounts",
    responses((status = 201, body = NewToken)))]
async fn sign_up(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    Json(form): Json<SignUp>,
) -> Result<(StatusCode, Json<NewToken>)> {
    let user = accounts::sign_up(&app, &form, address).await?;
    new_token(&app, user, None).await
}

/// Trade a name and password for a token
#[utoipa::path(post, path = "/tokens", tag = "accounts",
    responses((status = 201, body = NewToken)))]
async fn create_token(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    Json(request): Json<TokenRequest>,
) -> Result<(StatusCode, Json<NewToken>)> {
    let user = accounts::authenticate(&app, &request.login, address).await?;
    new_token(&app, user, request.label.as_deref()).await
}

async fn new_token(app: &App, user: User, label: Option<&str>) -> Result<(StatusCode, Json<NewToken>)> {
    let token = accounts::create_token(app, &user, label.unwrap_or("API")).await?;
    Ok((StatusCode::CREATED, Json(NewToken { token, user })))
}

/// Your account
#[utoipa::path(get, path = "/me", tag = "accounts",
    responses((status = 200, body = User)))]
async fn get_account(user: User) -> Json<User> {
    Json(user)
}

/// Your logins and tokens
#[utoipa::path(get, path = "/me/credentials", tag = "accounts",
    responses((status = 200, body = CredentialList)))]
async fn list_credentials(State(app): State<App>, user: User) -> Result<Json<CredentialList>> {
    Ok(Json(CredentialList { credentials: accounts::credentials(&app, &user).await? }))
}

/// Revoke a login or a token
#[utoipa::path(delete, path = "/me/credentials/{credential}", tag = "accounts",
    responses((status = 204)))]
async fn revoke_credential(
    State(app): State<App>,
    user: User,
    Path(credential): Path<CredentialId>,
) -> Result<StatusCode> {
    accounts::revoke(&app, &user, credential).await?;
    Ok(StatusCode::NO_CONTENT)
}
