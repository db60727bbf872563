//! Founding, joining and leaving a team.

use askama::Template;
use axum::response::Response;
use axum::routing::{get, post};

use super::form::Posted;
use super::frame::Frame;
use super::rules;
use crate::error::{Error, Result};
use crate::http::routes::Routes;
use crate::service::teams::{self, Joining, NewTeam, TeamDetails};
use crate::service::visit::Visit;
use crate::store::teams::TeamStatus;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/team", get(show).post(found))
        .add("/c/{slug}/team/join", post(join))
        .add("/c/{slug}/team/leave", post(leave))
        .add("/c/{slug}/team/renew-link", post(renew_link))
}

#[derive(Template)]
#[template(path = "team.html")]
struct TeamPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    team: TeamDetails,
    invite_link: String,
}

#[derive(Template)]
#[template(path = "join.html")]
struct JoinPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    taking_part: String,
    /// From a member's link, with the name of the team that it leads to if it is still good.
    code: &'a str,
    invited_to: Option<String>,
    /// From an organizer's link.
    invitation: &'a str,
}

fn address(visit: &Visit) -> String {
    format!("/c/{}/team", visit.competition.slug)
}

async fn show(frame: Frame, visit: Visit) -> Result<Response> {
    if visit.team.is_some() {
        let team = teams::own(&visit).await?;
        let invite_link =
            format!("{}{}?code={}", visit.app.settings.public_url, address(&visit), team.invite_code);
        return frame.render(TeamPage { frame: &frame, visit: &visit, team, invite_link });
    }
    let code = frame.parameter("code").unwrap_or_default();
    let invited_to = match teams::invited_to(&visit, code).await {
        Err(Error::Refused(_)) => None,
        outcome => Some(outcome?),
    };
    frame.render(JoinPage {
        frame: &frame,
        visit: &visit,
        taking_part: rules::taking_part(&visit),
        code,
        invited_to,
        invitation: frame.parameter("invitation").unwrap_or_default(),
    })
}

async fn found(frame: Frame, visit: Visit, Posted(form, typed): Posted<NewTeam>) -> Result<Response> {
    match teams::found(&visit, &form).await {
        Ok(team) => Ok(frame.done(&address(&visit), &format!("You have founded {}.", team.name))),
        Err(error) => show(frame.refused("team", typed, error)?, visit).await,
    }
}

async fn join(frame: Frame, visit: Visit, Posted(form, typed): Posted<Joining>) -> Result<Response> {
    match teams::join(&visit, &form).await {
        Ok(team) => Ok(frame.done(&address(&visit), &format!("You have joined {}.", team.name))),
        Err(error) => show(frame.refused("team", typed, error)?, visit).await,
    }
}

async fn leave(frame: Frame, visit: Visit) -> Result<Response> {
    frame.after(teams::leave(&visit).await, &address(&visit), "You have left the team.")
}

async fn renew_link(frame: Frame, visit: Visit) -> Result<Response> {
    let notice = "Here is a new invitation link. The old one no longer works.";
    frame.after(teams::renew_invitation(&visit).await, &address(&visit), notice)
}
