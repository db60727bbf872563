//! A request's fields, whether it is JSON, a form, a multipart form or a query.

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header;
use serde_json::{Map, Value};

use super::{Answer, Failure};
use crate::error::{Error, Result};

const MOST_BYTES: usize = 64 * 1024;

/// In order. A list is its elements under one name, as in a form. Nulls and empty texts are left out.
pub struct Fields(Vec<(String, Value)>);

impl Fields {
    pub async fn of_body(mut request: Request) -> Result<Self> {
        DefaultBodyLimit::max(MOST_BYTES).apply(&mut request);
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
        if content_type.starts_with("multipart/") {
            let mut parts = Multipart::from_request(request, &()).await.map_err(unreadable)?;
            let mut fields = Vec::new();
            while let Some(part) = parts.next_field().await.map_err(unreadable)? {
                let name = part.name().unwrap_or_default().to_owned();
                fields.push((name, part.text().await.map_err(unreadable)?));
            }
            return Ok(Self::of_texts(fields));
        }
        let body = Bytes::from_request(request, &()).await.map_err(unreadable)?;
        if !content_type.starts_with("application/json") {
            return Self::of_form(&body);
        }
        let object: Map<String, Value> = serde_json::from_slice(&body).map_err(unreadable)?;
        Ok(Self::new(object.into_iter().flat_map(|(name, value)| match value {
            Value::Array(values) => values.into_iter().map(|value| (name.clone(), value)).collect(),
            value => vec![(name, value)],
        })))
    }

    pub fn of_form(encoded: &[u8]) -> Result<Self> {
        serde_html_form::from_bytes(encoded).map(Self::of_texts).map_err(unreadable)
    }

    fn of_texts(pairs: Vec<(String, String)>) -> Self {
        Self::new(pairs.into_iter().map(|(name, text)| (name, Value::String(text))))
    }

    fn new(pairs: impl Iterator<Item = (String, Value)>) -> Self {
        Self(pairs.filter(|(_, value)| !value.is_null() && value.as_str() != Some("")).collect())
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| text_of(value))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.texts(name).last()
    }

    pub fn required(&self, name: &'static str) -> Answer<String> {
        self.text(name).ok_or_else(|| Failure::missing(name))
    }

    pub fn numbers(&self, name: &'static str) -> Answer<Vec<i64>> {
        let refusal = |_| Failure::Field(name, "This must be a whole number.".to_owned());
        self.texts(name).map(|text| text.trim().parse().map_err(refusal)).collect()
    }

    pub fn number(&self, name: &'static str) -> Answer<Option<i64>> {
        Ok(self.numbers(name)?.pop())
    }

    /// In a form, it is written as JSON.
    pub fn object(&self, name: &'static str) -> Answer<Map<String, Value>> {
        let object = self.text(name).map(|text| serde_json::from_str::<Option<Map<String, Value>>>(&text));
        let object =
            object.transpose().map_err(|_| Failure::Field(name, "This must be a JSON object.".to_owned()))?;
        Ok(object.flatten().unwrap_or_default())
    }
}

impl Failure {
    pub(super) fn missing(field: &'static str) -> Self {
        Self::Field(field, "This field is required.".to_owned())
    }
}

pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::invalid("invalid_request", format!("The request cannot be read: {error}."))
}
