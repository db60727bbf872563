//! Problem documents as pages that offer a way on.

use askama::Template;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::frame::{Frame, referrer};
use crate::app::App;
use crate::http::ProblemDocument;
use crate::http::extract::Caller;

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    frame: &'a Frame,
    problem: &'a ProblemDocument,
    heading: &'static str,
    /// Addresses, with their texts.
    ways_on: Vec<(String, &'static str)>,
}

/// Applies outside the API, and to links into it, such as downloads, that a browser follows.
pub async fn as_pages(State(app): State<App>, request: Request, next: Next) -> Response {
    let is_followed_link = request.headers().get("sec-fetch-mode").is_some_and(|mode| mode == "navigate");
    if request.uri().path().starts_with("/api/") && !is_followed_link {
        return next.run(request).await;
    }
    let (mut parts, body) = request.into_parts();
    let response = next.run(Request::from_parts(parts.clone(), body)).await;
    let Some(problem) = response.extensions().get::<ProblemDocument>().cloned() else { return response };

    // During an outage, asking who this is would only double the wait.
    let user = match problem.status() {
        StatusCode::SERVICE_UNAVAILABLE => None,
        _ => Caller::from_request_parts(&mut parts, &app).await.ok().and_then(|caller| caller.0),
    };
    let frame = Frame::new(&app, &parts, user);
    if problem.code == "login_needed" {
        return frame.redirect(&frame.returning("/login"));
    }
    let ways_on = ways_on(&frame, &parts, &problem);
    let page = ErrorPage { frame: &frame, problem: &problem, heading: heading(problem.status), ways_on };
    let Ok(mut page) = frame.render(page) else { return response };
    *page.status_mut() = response.status();
    if let Some(wait) = response.headers().get(header::RETRY_AFTER) {
        page.headers_mut().insert(header::RETRY_AFTER, wait.clone());
    }
    page
}

fn heading(status: u16) -> &'static str {
    match status {
        401 | 403 => "This is not open to you",
        404 => "Nothing here",
        413 => "That is too large",
        429 | 503 => "Please wait a little",
        500.. => "Something broke on our side",
        _ => "That did not work",
    }
}

fn ways_on(frame: &Frame, parts: &Parts, problem: &ProblemDocument) -> Vec<(String, &'static str)> {
    let path = parts.uri.path();
    let inside = path.strip_prefix("/c/").or(path.strip_prefix("/api/v1/competitions/"));
    let slug = inside.and_then(|rest| rest.split('/').next());
    let team = slug.filter(|_| problem.code == "no_team" || problem.code.starts_with("team_"));
    let is_dead_reset_link = problem.code == "invalid_link" && path.starts_with("/reset/");
    // A login would lead back to the dead link.
    let may_need_login = !is_dead_reset_link && frame.user.is_none() && matches!(problem.status, 403 | 404);
    let ways = [
        is_dead_reset_link.then(|| ("/reset".to_owned(), "Ask for a new link")),
        team.map(|slug| (format!("/c/{slug}/team"), "Go to the team page")),
        referrer(parts).map(|address| (address, "Go back")),
        Some(("/".to_owned(), "All competitions")),
        may_need_login.then(|| (frame.returning("/login"), "Log in")),
    ];
    ways.into_iter().flatten().collect()
}
