//! Request bodies that carry a file, read up to a limit. The page and the API share these.

use std::collections::BTreeMap;

use anyhow::Context;
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Multipart, Request};
use axum::http::header;
use bytes::Bytes;
use futures_util::TryStreamExt;

use super::extract::{Caller, ClientAddress};
use super::pace::Reception;
use crate::clock::Time;
use crate::error::{Error, Kind, Refusal, Result};
use crate::service::intake::{Origin, Received, Room, Spool};
use crate::service::upload::Upload;

/// Room for a form's other fields and its boundaries.
const FORM_OVERHEAD: usize = 256 * 1024;

/// A multipart form with one file, in the field `file`.
pub struct FileForm {
    pub file_name: String,
    pub content: Bytes,
    /// The text fields that are not empty.
    pub fields: BTreeMap<String, String>,
    received_at: Time,
    room: Room,
}

/// A multipart form with any number of files.
pub struct Parts {
    /// The text fields, in order.
    pub fields: Vec<(String, String)>,
    /// Each with its field and its name.
    pub files: Vec<(String, String, Bytes)>,
    pub received_at: Time,
    pub room: Room,
}

impl Parts {
    /// `limit` is for all the files together.
    pub async fn read(request: Request, limit: usize) -> Result<Self> {
        let kind = request.headers().get(header::CONTENT_TYPE).cloned().ok_or_else(no_file)?;
        let Received { content, at, room } = receive(request, limit, FORM_OVERHEAD).await?;
        let mut whole = Request::new(content.into());
        whole.headers_mut().insert(header::CONTENT_TYPE, kind);
        DefaultBodyLimit::disable().apply(&mut whole);
        let mut multipart = Multipart::from_request(whole, &()).await.map_err(|_| no_file())?;
        let mut parts = Self { fields: Vec::new(), files: Vec::new(), received_at: at, room };
        while let Some(field) = multipart.next_field().await.map_err(broken)? {
            let name = field.name().unwrap_or_default().to_owned();
            if name != "file" && field.file_name().is_none() {
                parts.fields.push((name, field.text().await.map_err(broken)?));
                continue;
            }
            let file_name = field.file_name().unwrap_or_default().to_owned();
            let content = field.bytes().await.map_err(broken)?;
            // A browser sends an empty part without a name when no file was chosen.
            if !file_name.is_empty() || !content.is_empty() {
                parts.files.push((name, file_name, content));
            }
        }
        if parts.files.iter().map(|(.., content)| content.len()).sum::<usize>() > limit {
            return Err(too_large(limit));
        }
        Ok(parts)
    }
}

fn no_file() -> Error {
    let expected = "Send multipart/form-data with the file in the field \"file\", as curl -F file=@predictions.zip does.";
    Error::invalid("no_file", format!("The request holds no file. {expected}"))
}

impl FileForm {
    pub async fn read(request: Request, limit: usize) -> Result<Self> {
        let Parts { fields, files, received_at, room } = Parts::read(request, limit).await?;
        let mut fields = BTreeMap::from_iter(fields);
        let mut file = None;
        for (field, file_name, content) in files {
            if field != "file" {
                // Some clients give every part a file name.
                fields.insert(field, String::from_utf8_lossy(&content).into_owned());
            } else if file.replace((file_name, content)).is_some() {
                return Err(Error::invalid("several_files", "Send one file. Put several into one zip."));
            }
        }
        let (file_name, content) = file.ok_or_else(no_file)?;
        fields.retain(|_, value| !value.trim().is_empty());
        Ok(Self { file_name, content, fields, received_at, room })
    }

    pub fn into_upload(mut self, idempotency_key: Option<String>) -> Result<Upload> {
        let answers = self
            .fields
            .iter()
            .filter_map(|(name, text)| Some((name.strip_prefix("answer.")?.to_owned(), text.clone())));
        let answers = answers.collect();
        let upload = Upload {
            received_at: self.received_at,
            room: self.room,
            subtask: self.fields.remove("subtask").map(|subtask| subtask.trim().to_owned()),
            track: self.fields.remove("track").unwrap_or_default(),
            description: self.fields.remove("description").unwrap_or_default(),
            baseline: self.fields.remove("baseline"),
            file_name: self.file_name,
            content: self.content,
            answers,
            idempotency_key,
            is_refereed: false,
            among: Vec::new(),
        };
        // Ignoring a misspelt field, or `dry_run` sent as one, would spend a submission that was not meant.
        match self.fields.keys().find(|name| !name.starts_with("answer.")) {
            None => Ok(upload),
            Some(name) => Err(Error::invalid(
                "unknown_field",
                format!(
                    "There is no form field \"{name}\". The fields are file, subtask, track, description, baseline and \
                     answer.ID; wait and dry_run go in the address."
                ),
            )),
        }
    }
}

/// A body that is one file.
pub async fn read_body(request: Request, limit: usize) -> Result<Received> {
    receive(request, limit, 0).await
}

/// Refuses a declared length at once, and caps a body that declares none. The file counts against the share
/// of the request's [`Caller`], or else of its address.
async fn receive(request: Request, limit: usize, overhead: usize) -> Result<Received> {
    let declared = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if declared.is_some_and(|length| length > limit + overhead) {
        return Err(too_large(limit));
    }
    let (mut head, body) = request.into_parts();
    let reception =
        head.extensions.get::<Reception>().cloned().context("a body was read without its time limits")?;
    reception.mark_spooled();
    let Ok(ClientAddress(address)) = ClientAddress::from_request_parts(&mut head, &reception.app).await;
    let user = head.extensions.get::<Caller>().and_then(|caller| caller.0.as_ref());
    let sender = user.map_or(Origin::Visitor(address), |user| Origin::Person(user.id));
    let mut spool = Spool::open(&reception.app, sender)?;
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if spool.bytes() + chunk.len() > limit + overhead {
            return Err(too_large(limit));
        }
        spool.write(&chunk).await?;
    }
    spool.finish().await
}

fn broken(_: impl std::error::Error) -> Error {
    Error::invalid(
        "invalid_request",
        "The upload broke off or is malformed. Nothing was charged; send it again.",
    )
}

fn too_large(limit: usize) -> Error {
    let detail = format!(
        "The file is larger than the limit of {}. Nothing was charged.",
        indicatif::HumanBytes(limit as u64)
    );
    Refusal::new(Kind::TooLarge, "too_large", detail).into()
}
