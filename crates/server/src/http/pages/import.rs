//! Uploading a CodaLab or Codabench bundle. The editor's front page shows the report.

use askama::Template;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::get;

use super::form::read_with_file;
use super::format;
use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::importing::{self, ImportOptions};
use crate::service::publishing;
use crate::store::users::User;

pub fn routes() -> Routes {
    Routes::default().add("/new/import", get(show).post(upload))
}

#[derive(Template)]
#[template(path = "import.html")]
struct ImportPage<'a> {
    frame: &'a Frame,
    file_hint: String,
}

async fn show(frame: Frame, user: User) -> Result<Response> {
    publishing::ensure_may_save(&frame.app, &user, None).await?;
    let file_hint = format!("Up to {}.", format::size(frame.app.limits().competition_bytes));
    frame.render(ImportPage { frame: &frame, file_hint })
}

async fn upload(frame: Frame, user: User, request: Request) -> Result<Response> {
    // Asked first, so that only organizers can make the server hold a body this large.
    publishing::ensure_may_save(&frame.app, &user, None).await?;
    let (form, typed) = read_with_file(request, frame.app.limits().competition_bytes).await;
    let imported = async {
        let form = form?;
        let options = ImportOptions {
            slug: form.fields.get("slug").cloned(),
            results_only: form.fields.contains_key("results_only"),
        };
        importing::import(&frame.app, &user, form.content, options).await
    };
    match imported.await {
        Ok(draft) => {
            Ok(frame.done(&format!("/c/{}/manage/edit", draft.saved.slug), "The bundle is imported."))
        }
        Err(error) => show(frame.refused("bundle", typed, error)?, user).await,
    }
}
