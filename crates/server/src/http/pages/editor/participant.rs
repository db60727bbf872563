//! Entering and leaving the preview as a participant. The `Visit` extractor reads the cookie.

use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum_extra::extract::CookieJar;

use super::edit_address;
use crate::error::Result;
use crate::http::extract::PREVIEW_COOKIE;
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/edit/as-participant", post(enter))
        .add("/c/{slug}/manage/edit/as-organizer", post(leave))
}

async fn enter(frame: Frame, visit: Visit) -> Result<Response> {
    visit.organizer()?;
    let slug = &visit.competition.slug;
    let cookies = CookieJar::new().add(frame.cookie(PREVIEW_COOKIE, slug.clone()));
    Ok((cookies, frame.redirect(&format!("/c/{slug}"))).into_response())
}

async fn leave(frame: Frame, visit: Visit) -> Result<Response> {
    visit.organizer()?;
    Ok((frame.removing(PREVIEW_COOKIE), frame.redirect(&edit_address(&visit))).into_response())
}
