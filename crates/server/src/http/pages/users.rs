//! Everyone's accounts, for admins.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::{get, post};
use serde::Deserialize;

use super::form::Posted;
use super::frame::Frame;
use super::pager::Pager;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::account::admin::{Admin, MOST_AT_ONCE, RoleChange, UserSearch, VouchedAddress};
use crate::service::account::reset::ResetLink;
use crate::store::ids::UserId;
use crate::store::users::{Role, User};
use crate::text::counted;

const USERS: &str = "/admin/users";

pub fn routes() -> Routes {
    Routes::default()
        .add(USERS, get(list))
        .add("/admin/users/review", post(review))
        .add("/admin/users/delete", post(delete))
        .add("/admin/users/{account}", get(show))
        .add("/admin/users/{account}/role", post(set_role))
        .add("/admin/users/{account}/reset-link", post(make_reset_link))
        .add("/admin/users/{account}/confirm", post(confirm_address))
}

#[derive(Template)]
#[template(path = "admin/users.html")]
struct ListPage<'a> {
    frame: &'a Frame,
    search: String,
    users: Vec<User>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "admin/deletion.html")]
struct DeletionPage<'a> {
    frame: &'a Frame,
    users: Vec<User>,
}

#[derive(Template)]
#[template(path = "admin/user.html")]
struct UserPage<'a> {
    frame: &'a Frame,
    account: User,
    reset: Option<ResetLink>,
}

#[derive(Deserialize)]
struct Selection {
    #[serde(default)]
    users: Vec<UserId>,
    /// Stands for the participants that match this search. Organizers and admins must be chosen one by one.
    matching: Option<String>,
}

async fn list(frame: Frame, admin: Admin, Query(query): Query<UserSearch>) -> Result<Response> {
    let found = admin.search(&query).await?;
    let pager = Pager::by_cursor(&frame, found.next);
    frame.render(ListPage {
        frame: &frame,
        search: query.search.unwrap_or_default(),
        users: found.users,
        pager,
    })
}

async fn review(frame: Frame, admin: Admin, Posted(selection, _): Posted<Selection>) -> Result<Response> {
    let users = match selection.matching {
        None => admin.accounts(&selection.users).await?,
        search => {
            let found = admin.search(&UserSearch { search, before: None, limit: Some(MOST_AT_ONCE) }).await?;
            found.users.into_iter().filter(|user| user.role == Role::Participant).collect()
        }
    };
    frame.render(DeletionPage { frame: &frame, users })
}

async fn delete(frame: Frame, admin: Admin, Posted(selection, typed): Posted<Selection>) -> Result<Response> {
    match admin.delete(&selection.users).await {
        Ok(count) => Ok(frame.done(USERS, &format!("Deleted {}.", counted(count, "account", "accounts")))),
        Err(error) => {
            review(frame.refused("delete", typed, error)?, admin, Posted(selection, Vec::new())).await
        }
    }
}

async fn show(frame: Frame, admin: Admin, Path(id): Path<UserId>) -> Result<Response> {
    let account = admin.account(id).await?;
    frame.render(UserPage { frame: &frame, account, reset: None })
}

async fn set_role(
    frame: Frame,
    admin: Admin,
    Path(id): Path<UserId>,
    Posted(form, _): Posted<RoleChange>,
) -> Result<Response> {
    let steps_down = form.role != Role::Admin && frame.user.as_ref().is_some_and(|user| user.id == id);
    let outcome = admin.set_role(id, form.role).await;
    let onward = if steps_down && outcome.is_ok() { "/".to_owned() } else { format!("{USERS}/{id}") };
    frame.after(outcome, &onward, "The role is saved.")
}

/// Answers with the page itself, so that the link is never in an address or a cookie.
async fn make_reset_link(frame: Frame, admin: Admin, Path(id): Path<UserId>) -> Result<Response> {
    let (account, reset) = (admin.account(id).await?, Some(admin.reset_link(id).await?));
    frame.render(UserPage { frame: &frame, account, reset })
}

async fn confirm_address(
    frame: Frame,
    admin: Admin,
    Path(id): Path<UserId>,
    Posted(form, _): Posted<VouchedAddress>,
) -> Result<Response> {
    let outcome = admin.confirm_address(id, &form.email).await;
    frame.after(outcome, &format!("{USERS}/{id}"), "The address is confirmed.")
}
