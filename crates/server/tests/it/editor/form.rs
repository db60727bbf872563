//! The fields of an editor's page, read from its HTML and sent back as a browser sends them.

use axum::http::Method;
use tallyard_competition::archive;
use tallyard_scorer::Files;

use super::EDIT;
use crate::support::{Client, Reply};

#[derive(Clone)]
pub struct Form {
    client: Client,
    address: String,
    fields: Vec<(String, String)>,
    /// Field, file name and content.
    files: Vec<(String, String, Vec<u8>)>,
}

impl Form {
    /// `page` is below the editor's address.
    pub async fn open(client: &Client, page: &str) -> Self {
        let address = format!("{EDIT}/{page}");
        Self::read(client, &address, &client.page(&address).await)
    }

    pub fn read(client: &Client, address: &str, html: &str) -> Self {
        let (mut fields, mut menu) = (Vec::new(), String::new());
        for (tag, text) in html.split('<').filter_map(|piece| piece.split_once('>')) {
            let attribute =
                |name: &str| Some(unescaped(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?));
            let (name, value) =
                (attribute("name").unwrap_or_default(), attribute("value").unwrap_or_default());
            match (tag.split(' ').next(), attribute("type").as_deref()) {
                (Some("input"), Some("file" | "search")) => {}
                (Some("input"), Some("checkbox")) if !tag.contains("\" checked") => {}
                (Some("input"), _) => fields.push((name, value)),
                (Some("textarea"), _) => {
                    fields.push((name, unescaped(&text[1..]).replace("\r\n", "\n").replace('\n', "\r\n")));
                }
                (Some("select"), _) => menu = name,
                (Some("option"), _)
                    if tag.ends_with(" selected") || fields.iter().all(|(name, _)| *name != menu) =>
                {
                    fields.retain(|(name, _)| *name != menu);
                    fields.push((menu.clone(), value));
                }
                _ => {}
            }
        }
        Self { client: client.clone(), address: address.to_owned(), fields, files: Vec::new() }
    }

    /// The form on the page that answered this one with a refusal.
    pub fn shown_again(&self, html: &str) -> Self {
        Self::read(&self.client, &self.address, html)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    pub fn untick(mut self, name: &str) -> Self {
        self.fields.retain(|(field, _)| field != name);
        self
    }

    pub fn tick(mut self, name: &str, value: &str) -> Self {
        self.fields.push((name.to_owned(), value.to_owned()));
        self
    }

    #[track_caller]
    pub fn set(self, name: &str, value: &str) -> Self {
        assert!(self.value(name).is_some(), "the form has no field {name}");
        self.untick(name).tick(name, value)
    }

    pub fn attach(mut self, field: &str, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.files.push((field.to_owned(), name.to_owned(), content.as_ref().to_vec()));
        self
    }

    pub fn attach_zip(self, field: &str, files: &Files) -> Self {
        self.attach(field, "upload.zip", archive::write_zip(files))
    }

    pub async fn send(&self) -> Reply {
        if self.files.is_empty() {
            let fields: Vec<_> =
                self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
            return self.client.post_form(&self.address, &fields).await;
        }
        let head = |field: &str| format!("--boundary\r\nContent-Disposition: form-data; name=\"{field}\"");
        let mut body = Vec::new();
        for (field, value) in &self.fields {
            body.extend(format!("{}\r\n\r\n{value}\r\n", head(field)).bytes());
        }
        for (field, name, content) in &self.files {
            body.extend(format!("{}; filename=\"{name}\"\r\n\r\n", head(field)).bytes());
            body.extend(content.iter().chain(b"\r\n"));
        }
        body.extend(b"--boundary--\r\n");
        self.client.send(Method::POST, &self.address, "multipart/form-data; boundary=boundary", body).await
    }

    /// Sends a form that must be taken, and returns the page that follows.
    pub async fn save(&self) -> String {
        self.client.follow(&self.send().await).await
    }
}

fn unescaped(html: &str) -> String {
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(html.to_owned(), |text, (entity, character)| text.replace(entity, character))
}
