//! Pages, rendered on the server. `docs/pages.md` tells how to add one.

mod assets;
mod errors;
mod form;
pub(crate) mod format;
mod frame;
mod home;
mod login;
mod pager;

pub use self::errors::as_pages;
use super::routes::Routes;

pub fn routes() -> Routes {
    let pages = [
        // One line for each module, in alphabetical order.
        assets::routes(),
        home::routes(),
        login::routes(),
    ];
    pages.into_iter().fold(Routes::default(), Routes::merge)
}
