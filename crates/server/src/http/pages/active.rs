//! A team's turns in active learning.

use askama::Template;
use axum::extract::{Path, Request};
use axum::response::Response;
use axum::routing::{get, post};
use serde::Deserialize;

use super::form::{Posted, read_with_file};
use super::frame::Frame;
use crate::error::Result;
use crate::http::extract::Member;
use crate::http::routes::Routes;
use crate::service::active::{self, LabelRequest, Run, Turn};
use crate::service::visit::{RoundView, Visit};

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/active/{phase}/{subtask}", get(show_run).post(ask))
        .add("/c/{slug}/active/{phase}/{subtask}/{size}", post(predict))
}

#[derive(Template)]
#[template(path = "active.html")]
struct ActivePage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    view: RoundView<'a>,
    run: Run,
    address: String,
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    documents: String,
}

pub(super) fn address(visit: &Visit, view: &RoundView<'_>) -> String {
    format!("/c/{}/active/{}/{}", visit.competition.slug, view.round.phase, view.subtask.id)
}

async fn show_run(
    frame: Frame,
    Member(visit): Member,
    Path((_, phase, subtask)): Path<(String, String, String)>,
) -> Result<Response> {
    show(frame, &visit, visit.round(&phase, &subtask)?).await
}

async fn show(frame: Frame, visit: &Visit, view: RoundView<'_>) -> Result<Response> {
    let frame = frame.under(format!("/c/{}/submit", visit.competition.slug));
    let run = active::own_run(visit, &view).await?;
    frame.render(ActivePage { frame: &frame, visit, view, run, address: address(visit, &view) })
}

async fn ask(
    frame: Frame,
    Member(visit): Member,
    Path((_, phase, subtask)): Path<(String, String, String)>,
    Posted(wanted, typed): Posted<Wanted>,
) -> Result<Response> {
    let view = visit.round(&phase, &subtask)?;
    let names = wanted.documents.split(['\n', ',']).filter(|name| !name.trim().is_empty());
    match active::ask(&visit, &view, &LabelRequest { documents: names.map(str::to_owned).collect() }).await {
        Ok(_) => Ok(frame.done(&address(&visit, &view), "The labels are in your download.")),
        Err(error) => show(frame.refused("turn", typed, error)?, &visit, view).await,
    }
}

async fn predict(
    frame: Frame,
    Member(visit): Member,
    Path((_, phase, subtask, size)): Path<(String, String, String, usize)>,
    request: Request,
) -> Result<Response> {
    let view = visit.round(&phase, &subtask)?;
    let (form, typed) = read_with_file(request, frame.app.limits().upload_bytes).await;
    let taken = async { active::predict(&visit, &view, size, form?.into_upload(None)?).await };
    match taken.await {
        Ok(taken) => Ok(match taken.submission {
            Some(id) => frame.redirect(&format!("/submissions/{id}")),
            None => {
                let warning =
                    taken.warnings.first().map(|warning| format!(" Warning: {warning}")).unwrap_or_default();
                frame.done(
                    &address(&visit, &view),
                    &format!("The predictions for {size} documents are stored.{warning}"),
                )
            }
        }),
        Err(error) => show(frame.refused("turn", typed, error)?, &visit, view).await,
    }
}

impl ActivePage<'_> {
    fn size(&self) -> usize {
        self.run.size.unwrap_or(usize::MAX)
    }

    /// Each size, and how it is marked.
    fn progress(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.run.sizes.iter().map(|&size| match size.cmp(&self.size()) {
            std::cmp::Ordering::Less => (size, "good"),
            std::cmp::Ordering::Equal => (size, "accent"),
            std::cmp::Ordering::Greater => (size, ""),
        })
    }

    fn is_last(&self) -> bool {
        self.run.sizes.last() == self.run.size.as_ref()
    }
}
