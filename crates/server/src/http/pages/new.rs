//! Creating a competition from its zipped folder.

use askama::Template;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::get;

use super::format;
use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::http::upload_form::FileForm;
use crate::service::publishing::{self, SaveOptions, Saved};
use crate::store::users::User;

pub fn routes() -> Routes {
    Routes::default().add("/new", get(show).post(upload))
}

#[derive(Template)]
#[template(path = "new.html")]
struct NewPage<'a> {
    frame: &'a Frame,
    file_hint: String,
    /// A save that went through with warnings.
    saved: Option<Saved>,
}

pub(super) async fn show(frame: Frame, user: User) -> Result<Response> {
    publishing::ensure_may_save(&frame.app, &user, None).await?;
    new_page(&frame, None)
}

fn new_page(frame: &Frame, saved: Option<Saved>) -> Result<Response> {
    let file_hint = format!("Up to {}.", format::size(frame.app.limits().competition_bytes));
    frame.render(NewPage { frame, file_hint, saved })
}

async fn upload(frame: Frame, user: User, request: Request) -> Result<Response> {
    // Asked first, so that only organizers can make the server hold a body this large.
    publishing::ensure_may_save(&frame.app, &user, None).await?;
    let saved = async {
        let form = FileForm::read(request, frame.app.limits().competition_bytes).await?;
        publishing::save_zip(&frame.app, &user, None, form.content, &SaveOptions::default()).await
    };
    match saved.await {
        Ok(saved) if saved.warnings.is_empty() => {
            Ok(frame.done(&format!("/c/{}", saved.slug), outcome(&saved)))
        }
        Ok(saved) => new_page(&frame, Some(saved)),
        Err(error) => new_page(&frame.refused("zip", Vec::new(), error)?, None),
    }
}

fn outcome(saved: &Saved) -> &'static str {
    match saved {
        Saved { created: true, .. } => "The competition is created.",
        Saved { changed: true, .. } => "The competition is updated.",
        _ => "The competition already has these very files.",
    }
}
