//! Invitation links and co-organizers.

use askama::Template;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};

use super::{Reason, at};
use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::manage::invitations::{self, InvitationLink, NewInvitation};
use crate::service::manage::organizers::{self, NewOrganizer};
use crate::service::visit::Visit;
use crate::store::ids::UserId;
use crate::store::roster::Person;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/invitations", get(show_invitations).post(invite))
        .add("/c/{slug}/manage/invitations/{invitation}/withdraw", post(withdraw))
        .add("/c/{slug}/manage/organizers", get(show_organizers).post(add_organizer))
        .add("/c/{slug}/manage/organizers/{organizer}/remove", post(remove_organizer))
}

#[derive(Template)]
#[template(path = "manage/invitations.html")]
struct InvitationsPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    links: Vec<InvitationLink>,
}

#[derive(Template)]
#[template(path = "manage/organizers.html")]
struct OrganizersPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    organizers: Vec<Person>,
}

async fn show_invitations(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    let links = invitations::list(visit.organizer()?).await?;
    frame.render(InvitationsPage { frame: &frame, visit: &visit, links })
}

async fn invite(
    frame: Frame,
    Managing(visit): Managing,
    Posted(form, typed): Posted<NewInvitation>,
) -> Result<Response> {
    match invitations::create(visit.organizer()?, &form).await {
        Ok(_) => Ok(frame.done(&at(&visit, "invitations"), "The link is ready to send.")),
        Err(error) => show_invitations(frame.refused("invite", typed, error)?, Managing(visit)).await,
    }
}

async fn withdraw(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, code)): Path<(String, String)>,
    Posted(why, _): Posted<Reason>,
) -> Result<Response> {
    let outcome = invitations::withdraw(visit.organizer()?, &code, &why.reason).await;
    frame.after(outcome, &at(&visit, "invitations"), "The link no longer works.")
}

async fn show_organizers(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    let organizers = organizers::list(visit.organizer()?).await?;
    frame.render(OrganizersPage { frame: &frame, visit: &visit, organizers })
}

async fn add_organizer(
    frame: Frame,
    Managing(visit): Managing,
    Posted(form, typed): Posted<NewOrganizer>,
) -> Result<Response> {
    match organizers::add(visit.organizer()?, &form).await {
        Ok(added) => {
            Ok(frame.done(&at(&visit, "organizers"), &format!("{} is now an organizer.", added.name)))
        }
        Err(error) => show_organizers(frame.refused("add", typed, error)?, Managing(visit)).await,
    }
}

async fn remove_organizer(
    frame: Frame,
    Managing(visit): Managing,
    Path((_, user)): Path<(String, UserId)>,
    Posted(why, _): Posted<Reason>,
) -> Result<Response> {
    let outcome = organizers::remove(visit.organizer()?, user, &why.reason).await;
    if outcome.is_ok() && user == visit.user()?.id {
        return Ok(frame.done("/", "You no longer organize that competition."));
    }
    frame.after(outcome, &at(&visit, "organizers"), "The organizer is removed.")
}
