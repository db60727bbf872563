//! Everyone's accounts, for admins.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::error::Result;
use crate::service::account::admin::{Admin, RoleChange, UserList, UserSearch, VouchedAddress};
use crate::service::account::reset::ResetLink;
use crate::store::ids::UserId;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_users))
        .routes(routes!(set_user_role))
        .routes(routes!(make_reset_link))
        .routes(routes!(confirm_user_address))
        .routes(routes!(delete_users))
}

#[derive(Deserialize, ToSchema)]
struct ChosenUsers {
    /// 1000 at most.
    users: Vec<UserId>,
}

/// Search the accounts
#[utoipa::path(get, path = "/admin/users", tag = "admin", params(UserSearch),
    responses((status = 200, body = UserList)))]
async fn list_users(admin: Admin, Query(search): Query<UserSearch>) -> Result<Json<UserList>> {
    Ok(Json(admin.search(&search).await?))
}

/// Change an account's role
#[utoipa::path(put, path = "/admin/users/{account}/role", tag = "admin", responses((status = 204)))]
async fn set_user_role(
    admin: Admin,
    Path(id): Path<UserId>,
    Json(form): Json<RoleChange>,
) -> Result<StatusCode> {
    admin.set_role(id, form.role).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a link that sets an account's password, once
#[utoipa::path(post, path = "/admin/users/{account}/reset-link", tag = "admin",
    responses((status = 201, body = ResetLink)))]
async fn make_reset_link(admin: Admin, Path(id): Path<UserId>) -> Result<(StatusCode, Json<ResetLink>)> {
    Ok((StatusCode::CREATED, Json(admin.reset_link(id).await?)))
}

/// Confirm an account's mail address
#[utoipa::path(post, path = "/admin/users/{account}/confirm", tag = "admin", responses((status = 204)))]
async fn confirm_user_address(
    admin: Admin,
    Path(id): Path<UserId>,
    Json(form): Json<VouchedAddress>,
) -> Result<StatusCode> {
    admin.confirm_address(id, &form.email).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete accounts for good: all of them, or none
#[utoipa::path(post, path = "/admin/users/delete", tag = "admin", responses((status = 204)))]
async fn delete_users(admin: Admin, Json(form): Json<ChosenUsers>) -> Result<StatusCode> {
    admin.delete(&form.users).await?;
    Ok(StatusCode::NO_CONTENT)
}
