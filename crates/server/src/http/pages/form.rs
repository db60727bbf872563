//! Forms as they were typed, so that a refusal loses nothing.

use std::borrow::Borrow;
use std::fmt::Display;

use axum::extract::{FromRequest, RawForm, Request};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;

use crate::app::App;
use crate::error::{Error, Result};
use crate::http::ProblemDocument;
use crate::http::upload_form::FileForm;

/// A form's fields by name, in order. A name may repeat.
pub type Typed = Vec<(String, String)>;

/// A posted form, parsed and as typed. A repeated field parses as a `Vec`, and an empty one as `None`.
pub struct Posted<T>(pub T, pub Typed);

impl<T: DeserializeOwned> FromRequest<App> for Posted<T> {
    type Rejection = Response;

    async fn from_request(request: Request, app: &App) -> Result<Self, Response> {
        let RawForm(body) = RawForm::from_request(request, app).await.map_err(IntoResponse::into_response)?;
        let unreadable = |error| {
            Error::invalid("invalid_request", format!("The form cannot be read: {error}.")).into_response()
        };
        Ok(Self(
            serde_html_form::from_bytes(&body).map_err(unreadable)?,
            serde_html_form::from_bytes(&body).map_err(unreadable)?,
        ))
    }
}

/// A posted form with a file, and its text fields as typed, which are none if it cannot be read.
pub async fn read_with_file(request: Request, limit: usize) -> (Result<FileForm>, Typed) {
    let form = FileForm::read(request, limit).await;
    let typed = form.iter().flat_map(|form| form.fields.clone()).collect();
    (form, typed)
}

/// What the macros for fields read.
#[derive(Default)]
pub struct FormState {
    /// `None` until the form has been sent.
    typed: Option<Typed>,
    pub refusal: Option<ProblemDocument>,
}

impl FormState {
    pub(super) fn new(typed: Typed, refusal: Option<ProblemDocument>) -> Self {
        Self { typed: Some(typed), refusal }
    }

    pub(super) fn untouched() -> &'static Self {
        static UNTOUCHED: FormState = FormState { typed: None, refusal: None };
        &UNTOUCHED
    }

    /// What was typed into a field, or else its initial value.
    pub fn value(&self, name: impl Display, initial: impl Display) -> String {
        let name = name.to_string();
        let typed = self.typed.iter().flatten().find(|(field, _)| *field == name);
        typed.map_or_else(|| initial.to_string(), |(_, value)| value.clone())
    }

    pub fn is_selected(&self, name: impl Display, option: impl Display, initial: impl Display) -> bool {
        self.value(name, initial) == option.to_string()
    }

    pub fn is_checked(&self, name: impl Display, value: impl Display, initially: impl Borrow<bool>) -> bool {
        let checked = (name.to_string(), value.to_string());
        self.typed.as_ref().map_or(*initially.borrow(), |typed| typed.contains(&checked))
    }

    /// The refusal's message, if its code is one of `codes`.
    pub fn error(&self, codes: &str) -> Option<&str> {
        let refusal = self.refusal.as_ref()?;
        codes.split(' ').any(|code| code == refusal.code).then_some(&refusal.detail)
    }
}
