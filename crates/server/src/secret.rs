//! Random secrets. The database keeps only their hashes.

use serde::{Deserialize, Serialize};

/// A login cookie, API token or one-time link, as its owner holds it.
#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(transparent)]
pub struct Secret(String);

#[derive(Clone, Debug, sqlx::Type)]
#[sqlx(transparent)]
pub struct SecretHash(String);

impl Secret {
    /// The prefix lets secret scanners recognise a token that was committed by mistake.
    pub fn generate() -> Self {
        Self(format!("tly_{}{}", random_code(), random_code()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A fast hash is enough, since 256 random bits cannot be guessed.
    pub fn hash(&self) -> SecretHash {
        SecretHash(blake3::hash(self.0.as_bytes()).to_string())
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.trim().to_owned())
    }
}

/// 128 random bits, as text that is safe in an address or a file name.
pub fn random_code() -> String {
    format!("{:032x}", rand::random::<u128>())
}
