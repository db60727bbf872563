//! The one page of a finished competition's archive. It refers only to files beside it.

use anyhow::Context;
use askama::Template;
use bytes::Bytes;

use super::assets;
use crate::error::Result;
use crate::service::manage::export::{Site, prediction_path};
use crate::service::visit::GoldPart;

#[derive(Template)]
#[template(path = "site.html")]
struct SitePage<'a> {
    site: &'a Site,
}

pub fn files(site: &Site) -> Result<Vec<(String, Bytes)>> {
    let page = SitePage { site }.render().context("cannot render the archive's page")?;
    let style = assets::content("style.css").context("the stylesheet is not embedded")?;
    Ok(vec![("index.html".to_owned(), page.into()), ("style.css".to_owned(), style)])
}
