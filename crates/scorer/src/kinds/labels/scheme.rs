//! Which labels a task has.

use super::vocabulary::{Vocabulary, canonical};
use crate::problem::quoted;
use crate::settings::{Settings, suggestion};
use crate::{Problem, SettingsError};

/// The settings `labels`, `unscored` and `positive`.
pub(super) struct Scheme {
    /// The scored labels. Without a list, any label is accepted and scored.
    pub declared: Option<Vec<String>>,
    /// Accepted, read as the first of them, and left out of the averages.
    pub unscored: Vec<String>,
    /// The label that `f1`, `precision` and `recall` are of.
    pub positive: Option<String>,
}

impl Scheme {
    pub fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let declared = list(settings, "labels")?;
        let unscored = list(settings, "unscored")?.unwrap_or_default();
        let positive = settings.unsigned("positive")?.map(|value| name("positive", value)).transpose()?;
        if declared.as_ref().is_some_and(Vec::is_empty) {
            return Err(SettingsError::new("labels", "`labels` is empty; leave it out to accept any label"));
        }
        let mut seen = foldhash::HashSet::default();
        if let Some(twice) = declared.iter().flatten().chain(&unscored).find(|label| !seen.insert(*label)) {
            let key = if unscored.contains(twice) { "unscored" } else { "labels" };
            return Err(SettingsError::new(
                key,
                format!("{} is twice in `labels` and `unscored`", quoted(twice)),
            ));
        }
        if let Some(positive) = &positive {
            settings.sign("positive", positive);
            if let Some(declared) = declared.as_ref().filter(|declared| !declared.contains(positive)) {
                return Err(SettingsError::unknown_value(
                    "positive",
                    positive,
                    declared.iter().map(String::as_str),
                ));
            }
            if unscored.contains(positive) {
                return Err(SettingsError::new("positive", "`positive` cannot be an unscored label"));
            }
        }
        Ok(Self { declared, unscored, positive })
    }

    /// Catches a misspelt `positive` where no list of labels could.
    pub fn check_gold(&self, vocabulary: &Vocabulary) -> Result<(), Problem> {
        match &self.positive {
            Some(positive) if vocabulary.find(positive).is_none() => {
                let hint = suggestion(positive, vocabulary.names.iter().map(String::as_str));
                Err(Problem::new(format!(
                    "the `positive` label {} is not in the gold; {hint}",
                    quoted(positive)
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn is_scored(&self, label: &str) -> bool {
        self.unscored.first().is_none_or(|unscored| unscored != label)
    }

    /// A valid answer that tells nothing of the gold.
    pub fn placeholder(&self) -> &str {
        let known = self.unscored.iter().chain(self.declared.iter().flatten()).chain(&self.positive).next();
        known.map_or("LABEL", String::as_str)
    }

    /// Markdown paragraphs to follow a format's description.
    pub fn describe(&self) -> String {
        let listed = |labels: &[String]| format!("`{}`", labels.join("`, `"));
        let mut text = match &self.declared {
            Some(declared) => format!("\n\nThe labels are {}.", listed(declared)),
            None => "\n\nSpell each label as the training data does.".to_owned(),
        };
        if !self.unscored.is_empty() {
            text += &format!(" These are accepted but not scored: {}.", listed(&self.unscored));
        }
        text
    }
}

fn name(key: &str, value: toml::Value) -> Result<String, SettingsError> {
    match value {
        toml::Value::String(text) if !text.trim().is_empty() => Ok(canonical(text.trim()).into_owned()),
        toml::Value::Integer(_) | toml::Value::Float(_) | toml::Value::Boolean(_) => {
            Ok(canonical(&value.to_string()).into_owned())
        }
        other => Err(SettingsError::new(key, format!("`{key}`: expected a label, found {other}"))),
    }
}

pub(super) fn list(settings: &mut Settings, key: &'static str) -> Result<Option<Vec<String>>, SettingsError> {
    let Some(values) = settings.unsigned::<Vec<toml::Value>>(key)? else { return Ok(None) };
    let names = values.into_iter().map(|value| name(key, value)).collect::<Result<Vec<_>, _>>()?;
    settings.sign(key, &names);
    Ok(Some(names))
}
