//! The organizers' page on which annotation sets are compared.

use askama::Template;
use axum::extract::Request;
use axum::response::Response;
use tallyard_scorer::agreement::Agreement;

use super::marked;
use crate::error::Result;
use crate::http::extract::Managing;
use crate::http::pages::form::read_with_file;
use crate::http::pages::format;
use crate::http::pages::frame::Frame;
use crate::service::analysis::agreement;
use crate::service::visit::Visit;

/// The API has them all.
const MOST_DISCREPANCIES: usize = 500;

#[derive(Template)]
#[template(path = "analysis/agreement.html")]
struct AgreementPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    subtasks: Vec<(&'a str, &'a str)>,
    agreement: Option<Agreement>,
}

pub async fn show_form(frame: Frame, Managing(visit): Managing) -> Result<Response> {
    show(&frame, &visit, None)
}

pub async fn compare(frame: Frame, Managing(visit): Managing, request: Request) -> Result<Response> {
    let (form, typed) = read_with_file(request, frame.app.limits().upload_bytes).await;
    let measured = async {
        let form = form?;
        agreement::measure(visit.organizer()?, form.fields.get("subtask").map(String::as_str), form.content)
            .await
    };
    match measured.await {
        Ok(mut agreement) => {
            for found in &mut agreement.discrepancies {
                found.opinions.dedup_by(|next, run| {
                    next.sets == run.sets && marked::extend(&mut run.answer, &next.answer)
                });
            }
            show(&frame.keeping("sets", typed), &visit, Some(agreement))
        }
        Err(error) => show(&frame.refused("sets", typed, error)?, &visit, None),
    }
}

fn show(frame: &Frame, visit: &Visit, agreement: Option<Agreement>) -> Result<Response> {
    let subtasks = visit.definition().subtasks.iter();
    let subtasks = subtasks.map(|subtask| (subtask.id.as_str(), subtask.title.as_str())).collect();
    frame.render(AgreementPage { frame, visit, subtasks, agreement })
}
