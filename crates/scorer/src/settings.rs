//! Reads a scorer's table. Asking for a key makes it known and puts its value in the signature.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::problem::quoted;

/// A mistake in a scorer's table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SettingsError {
    /// The key at fault, for finding its line. The message names it too.
    pub key: Option<String>,
    pub message: String,
}

impl SettingsError {
    pub(crate) fn new(key: &str, message: impl Into<String>) -> Self {
        Self { key: Some(key.to_owned()), message: message.into() }
    }

    /// `found` is none of the `known` values of `key`.
    pub(crate) fn unknown_value<'a>(
        key: &str,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(key, format!("`{key}` cannot be {}; {}", quoted(found), suggestion(found, known)))
    }
}

/// The known word that `word` is most likely a slip for, if any is near.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_SLIP: usize = 200;
    if word.len() > LONGEST_SLIP {
        return None;
    }
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(3).min(3);
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < word.len())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "did you mean ...?" where a known word is near, and otherwise "expected one of ...".
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 40;
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(word, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.len() > MOST_LISTED => {
            format!(
                "expected one of {} and {} more",
                known[..MOST_LISTED].join(", "),
                known.len() - MOST_LISTED
            )
        }
        None => format!("expected one of {}", known.join(", ")),
    }
}

/// The keys that are still unread, and the signature of those that were read.
pub(crate) struct Settings {
    unread: toml::Table,
    known: Vec<&'static str>,
    signature: Vec<String>,
}

impl Settings {
    pub fn new(table: toml::Table) -> Self {
        Self { unread: table, known: Vec::new(), signature: Vec::new() }
    }

    /// A setting that cannot change a score, and so stays out of the signature.
    pub fn unsigned<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>, SettingsError> {
        self.known.push(key);
        let value = self.unread.remove(key).map(toml::Value::try_into).transpose();
        value.map_err(|error: toml::de::Error| {
            SettingsError::new(key, format!("`{key}`: {}", error.message()))
        })
    }

    /// A setting with no default. `T` must serialize in a fixed order, so no hash maps.
    pub fn optional<T>(&mut self, key: &'static str) -> Result<Option<T>, SettingsError>
    where
        T: DeserializeOwned + Serialize,
    {
        let value = self.unsigned(key)?;
        if let Some(value) = &value {
            self.sign(key, value);
        }
        Ok(value)
    }

    /// A setting with a default. The signature is the same whether the default is written out or not.
    pub fn get<T>(&mut self, key: &'static str, default: T) -> Result<T, SettingsError>
    where
        T: DeserializeOwned + Serialize,
    {
        let value = self.unsigned(key)?.unwrap_or(default);
        self.sign(key, &value);
        Ok(value)
    }

    /// One of several named values. The first is the default.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<T, SettingsError> {
        let name = self.get(key, choices[0].0.to_owned())?;
        let chosen = choices.iter().find(|(choice, _)| *choice == name).map(|&(_, value)| value);
        chosen.ok_or_else(|| SettingsError::unknown_value(key, &name, choices.iter().map(|&(name, _)| name)))
    }

    /// The `measures` setting of a kind whose measures can be chosen: at least one, and none twice.
    pub fn measure_names(&mut self, default: &[&str]) -> Result<Vec<String>, SettingsError> {
        let names: Vec<String> =
            self.get("measures", default.iter().map(|&name| name.to_owned()).collect())?;
        if names.is_empty() || names.iter().collect::<foldhash::HashSet<_>>().len() < names.len() {
            return Err(SettingsError::new("measures", "`measures` needs at least one name, and none twice"));
        }
        Ok(names)
    }

    /// Adds to the signature. A long value is replaced by its digest.
    pub fn sign(&mut self, key: &str, value: &impl Serialize) {
        const LONGEST: usize = 32;
        let text = match serde_json::to_value(value).expect("settings come from TOML, which JSON can hold") {
            serde_json::Value::String(text) if !text.contains(|c: char| c == '|' || c.is_control()) => text,
            other => other.to_string(),
        };
        let shown = if text.len() > LONGEST { format!("#{:016x}", fnv1a(text.as_bytes())) } else { text };
        self.signature.push(format!("{key}:{shown}"));
    }

    /// The signature, or an error for a key that nobody asked for.
    pub fn finish(mut self) -> Result<String, SettingsError> {
        if let Some(key) = self.unread.keys().next() {
            let hint = suggestion(key, self.known);
            return Err(SettingsError::new(
                key,
                format!("this scorer has no setting {}; {hint}", quoted(key)),
            ));
        }
        self.sign("version", &env!("CARGO_PKG_VERSION"));
        Ok(self.signature.join("|"))
    }
}

/// Signatures are stored, so their digest must never change with a library's version.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
