//! The life of an account after sign-up: its password and address, single sign-on, export and deletion.

pub mod address;
pub mod admin;
pub mod deletion;
pub mod export;
pub mod password;
pub mod reset;
pub mod sign_on;

use crate::app::App;
use crate::error::{Error, Kind, Refusal, Result};
use crate::mail::Mailer;

fn mailer<'a>(app: &'a App, advice: &str) -> Result<&'a Mailer> {
    let mailer = app.settings.connections.mailer.as_ref();
    mailer.ok_or_else(|| Error::conflict("no_mail", format!("This server sends no mail. {advice}")))
}

fn invalid_link() -> Error {
    Refusal::new(
        Kind::NotFound,
        "invalid_link",
        "This link has been used, or has expired. Ask for a new one.",
    )
    .into()
}
