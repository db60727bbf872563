//! Pages, rendered on the server. `docs/pages.md` tells how to add one.

mod account;
mod account_settings;
mod active;
pub(super) mod analysis;
mod announcements;
mod assets;
mod beside;
mod board_links;
mod commands;
mod comparison;
mod data;
mod editor;
mod errors;
mod form;
pub(crate) mod format;
mod frame;
mod home;
mod import;
mod judging;
mod leaderboard;
mod link;
mod login;
mod manage;
mod new;
mod overall;
mod overview;
mod pager;
mod reference;
mod report;
mod reset;
mod rules;
mod sharing;
mod sign_on;
pub(super) mod site;
mod submissions;
mod team;
mod timeline;
mod upload;
mod users;

pub use self::errors::as_pages;
use super::routes::Routes;

pub fn routes() -> Routes {
    let pages = [
        // One line for each module, in alphabetical order.
        account::routes(),
        account_settings::routes(),
        active::routes(),
        analysis::routes(),
        announcements::routes(),
        assets::routes(),
        comparison::routes(),
        data::routes(),
        editor::routes(),
        home::routes(),
        import::routes(),
        judging::routes(),
        leaderboard::routes(),
        login::routes(),
        manage::routes(),
        new::routes(),
        overall::routes(),
        overview::routes(),
        reference::routes(),
        reset::routes(),
        rules::routes(),
        sharing::routes(),
        sign_on::routes(),
        submissions::routes(),
        team::routes(),
        upload::routes(),
        users::routes(),
    ];
    pages.into_iter().fold(Routes::default(), Routes::merge)
}
