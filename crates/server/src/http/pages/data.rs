//! Downloads, and the format of each subtask's files.

use askama::Template;
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::{Subtask, markdown};

use super::active;
use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::catalog;
use crate::service::downloads::{self, RoundData};
use crate::service::visit::{RoundView, Visit};

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/data", get(show))
}

#[derive(Template)]
#[template(path = "data.html")]
struct DataPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    may_download: bool,
    /// Each phase's title, with its rounds.
    phases: Vec<(&'a str, Vec<RoundView<'a>>)>,
}

impl DataPage<'_> {
    fn has_samples(&self) -> bool {
        self.visit.definition().subtasks.iter().any(|subtask| subtask.program.is_none())
    }

    fn takes_uploads(&self) -> bool {
        self.visit.definition().rounds().any(|round| round.active.is_none())
    }

    fn has_turns(&self) -> bool {
        self.visit.definition().rounds().any(|round| round.active.is_some())
    }

    /// As HTML.
    fn format_of(&self, subtask: &Subtask) -> String {
        markdown::render(&catalog::format_of(self.visit.definition(), subtask))
    }

    /// The address of each of the subtask's runs, with the title of its phase.
    fn runs_of(&self, subtask: &Subtask) -> Vec<(String, &str)> {
        let rounds =
            self.phases.iter().flat_map(|(title, views)| views.iter().map(move |view| (*title, view)));
        rounds
            .filter(|(_, view)| view.subtask.id == subtask.id && view.round.active.is_some())
            .map(|(title, view)| (active::address(self.visit, view), title))
            .collect()
    }

    fn label(&self, data: &RoundData) -> &'static str {
        match data {
            RoundData::Inputs => "Inputs",
            RoundData::Sample => "Sample submission",
            RoundData::Gold => "Gold labels",
        }
    }
}

async fn show(frame: Frame, visit: Visit) -> Result<Response> {
    let phases =
        visit.definition().phases.iter().map(|phase| Ok((phase.title.as_str(), visit.rounds_of(&phase.id)?)));
    frame.render(DataPage {
        frame: &frame,
        visit: &visit,
        may_download: downloads::ensure_may_download(&visit).is_ok(),
        phases: phases.collect::<Result<_>>()?,
    })
}
