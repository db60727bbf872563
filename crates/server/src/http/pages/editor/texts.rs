//! Forms that edit one whole text: a page, the terms, or `competition.toml`.

use askama::Template;
use axum::extract::{Path, Request};
use axum::response::Response;
use axum::routing::{MethodRouter, get};

use super::{EditForm, FORM, after_save, edit_address};
use crate::app::App;
use crate::error::{Error, Result};
use crate::http::pages::frame::Frame;
use crate::http::routes::Routes;
use crate::service::editing::{self, Document, Snapshot};
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/manage/edit/source", form_of(|_| Text::Source))
        .add("/c/{slug}/manage/edit/terms", form_of(|_| Text::Markdown(Document::Terms)))
        .add("/c/{slug}/manage/edit/new-page", form_of(|_| Text::Markdown(Document::NewPage(String::new()))))
        .add("/c/{slug}/manage/edit/pages/{page}", form_of(|id| Text::Markdown(Document::Page(id))))
}

/// `text` is given the address's last parameter.
fn form_of(text: fn(String) -> Text) -> MethodRouter<App> {
    let text = move |Path(mut parameters): Path<Vec<String>>| text(parameters.pop().unwrap_or_default());
    get(move |frame, visit, path| show(frame, visit, text(path)))
        .post(move |frame, visit, path, request| save(frame, visit, text(path), request))
}

enum Text {
    Source,
    Markdown(Document),
}

impl Text {
    fn in_revision(&self, revision: &Snapshot) -> Option<String> {
        match self {
            Self::Source => Some(revision.source().to_owned()),
            Self::Markdown(document) => revision.text(document),
        }
    }
}

#[derive(Template)]
#[template(path = "editor/text.html")]
struct TextPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    heading: &'static str,
    introduction: &'static str,
    saved: String,
    /// Whether a colleague has changed this very text since the form was opened.
    is_overtaken: bool,
    asks_name: bool,
    is_removable: bool,
}

async fn show(frame: Frame, visit: Visit, text: Text) -> Result<Response> {
    let saved = text.in_revision(&Snapshot::live(visit.organizer()?));
    if let (Text::Markdown(Document::Page(id)), None) = (&text, &saved) {
        return Err(Error::not_found(format!("page \"{id}\" here")));
    }
    render(frame, &visit, &text, saved, false)
}

async fn save(frame: Frame, visit: Visit, text: Text, request: Request) -> Result<Response> {
    let organizer = visit.organizer()?;
    let form = EditForm::read(organizer, request).await?;
    let (edit, typed) = (form.edit(organizer)?, form.get("text").unwrap_or_default());
    let outcome = match &text {
        Text::Source => editing::save_source(edit, typed).await,
        Text::Markdown(document) => {
            let document = match document {
                Document::NewPage(_) => Document::NewPage(form.get("name").unwrap_or_default().to_owned()),
                known => known.clone(),
            };
            editing::save_document(edit, document, form.get("remove").is_none().then(|| typed.to_owned()))
                .await
        }
    };
    match after_save(&frame, &visit, outcome, &edit_address(&visit)) {
        Ok(response) => Ok(response),
        Err(error) => {
            let saved = text.in_revision(&Snapshot::live(organizer));
            let is_overtaken = saved != text.in_revision(&Snapshot::of(organizer, edit.based_on).await?);
            render(frame.refused(FORM, form.typed, error)?, &visit, &text, saved, is_overtaken)
        }
    }
}

fn render(
    frame: Frame,
    visit: &Visit,
    text: &Text,
    saved: Option<String>,
    is_overtaken: bool,
) -> Result<Response> {
    const MARKDOWN: &str = "Markdown, with tables. An opening “# Heading” is the page’s title.";
    let (heading, introduction) = match text {
        Text::Source => {
            ("competition.toml", "The definition that all the forms edit. They keep your comments.")
        }
        Text::Markdown(Document::Terms) => {
            ("Terms", "Markdown. Each member accepts the terms before getting any data.")
        }
        Text::Markdown(Document::NewPage(_)) => ("New page", MARKDOWN),
        Text::Markdown(Document::Page(_)) => ("Page", MARKDOWN),
    };
    let frame = &frame.under(edit_address(visit));
    frame.render(TextPage {
        frame,
        visit,
        heading,
        introduction,
        is_removable: saved.is_some() && !matches!(text, Text::Source),
        saved: saved.unwrap_or_default(),
        is_overtaken,
        asks_name: matches!(text, Text::Markdown(Document::NewPage(_))),
    })
}
