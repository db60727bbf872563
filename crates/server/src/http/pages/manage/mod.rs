//! The pages on which organizers run a campaign.

mod announcements;
mod chart;
mod dashboard;
mod judging;
mod people;
mod records;
mod release;
mod team;
mod teams;

use std::fmt::Display;

use serde::Deserialize;

use crate::http::routes::Routes;
use crate::service::visit::Visit;

pub fn routes() -> Routes {
    let pages = [
        announcements::routes(),
        dashboard::routes(),
        judging::routes(),
        people::routes(),
        records::routes(),
        release::routes(),
        team::routes(),
        teams::routes(),
    ];
    pages.into_iter().fold(Routes::default(), Routes::merge)
}

/// The address of a page under the competition's `/manage`.
fn at(visit: &Visit, page: impl Display) -> String {
    format!("/c/{}/manage/{page}", visit.competition.slug)
}

#[derive(Deserialize)]
struct Reason {
    #[serde(default)]
    reason: String,
}
