//! Starting a competition from a template. Its form is on the page `/new`.

use std::sync::LazyLock;

use axum::response::Response;
use axum::routing::post;
use tallyard_scorer::Scorer;

use crate::error::Result;
use crate::http::pages::form::Posted;
use crate::http::pages::frame::Frame;
use crate::http::pages::new;
use crate::http::routes::Routes;
use crate::service::editing::{self, Template};
use crate::store::users::User;

pub fn routes() -> Routes {
    Routes::default().add("/new/template", post(start))
}

/// Each preset's name, and its words in a menu.
pub fn presets() -> &'static [(String, String)] {
    static PRESETS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        Scorer::presets()
            .map(|preset| (preset.name.into(), format!("{}: {}", preset.name, preset.summary)))
            .collect()
    });
    &PRESETS
}

async fn start(frame: Frame, user: User, Posted(template, typed): Posted<Template>) -> Result<Response> {
    match editing::start(&frame.app, &user, &template).await {
        Ok(saved) => Ok(frame.done(&format!("/c/{}/manage/edit", saved.slug), "Your draft is ready.")),
        Err(error) => new::show(frame.refused("template", typed, error)?, user).await,
    }
}
