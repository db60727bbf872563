//! The organizer's editor, used as a browser would use it.

mod files;
mod form;
mod participant;
mod programs;
mod release;
mod rescoring;
mod settings;
mod texts;

use tallyard_scorer::Files;

use crate::support::{COMPETITION, Client};

const EDIT: &str = "/c/terms/manage/edit";
const REVISIONS: &str = "/c/terms/manage/revisions";

async fn revision_count(organizer: &Client) -> usize {
    organizer.get(&format!("{COMPETITION}/revisions")).await.ok()["revisions"].as_array().unwrap().len()
}

async fn live_folder(organizer: &Client) -> Files {
    let live = organizer.get(COMPETITION).await.ok()["revision"].take();
    organizer.get(&format!("{COMPETITION}/revisions/{live}/folder")).await.unzipped()
}

async fn live_source(organizer: &Client) -> String {
    String::from_utf8(live_folder(organizer).await.get("competition.toml").unwrap().to_vec()).unwrap()
}
