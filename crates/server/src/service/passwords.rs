//! Password rules and hashing.

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::app::App;
use crate::error::{Error, Result};

const SHORTEST: usize = 10;
const LONGEST: usize = 1000;

pub fn hint() -> String {
    format!("At least {SHORTEST} characters.")
}

/// Checks a new password, and hashes it.
pub async fn hash(app: &App, password: &str) -> Result<String> {
    if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
        return Err(Error::invalid(
            "invalid_password",
            format!("A password needs {SHORTEST} to {LONGEST} characters."),
        ));
    }
    let password = password.to_owned();
    let hashed = app
        .compute(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
    Ok(hashed.await?.map_err(|error| anyhow!("cannot hash a password: {error}"))?)
}

/// Takes as long without a hash as with one, so that timing does not tell which accounts exist.
pub async fn verify(app: &App, password: &str, hash: Option<String>) -> Result<bool> {
    let password = password.to_owned();
    app.compute(move || match hash.as_deref().map(PasswordHash::new) {
        Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        _ => {
            std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
            false
        }
    })
    .await
}
