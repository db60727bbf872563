//! The settings of each sense format, and what differs between them.

use crate::formats::senses::ccl::{self, SenseKeys};
use crate::formats::senses::columns::{self, ColumnNames, SenseColumn};
use crate::formats::senses::{Occurrences, SenseOfWord, keys};
use crate::settings::Settings;
use crate::{Problems, SettingsError};

#[derive(Clone)]
pub enum Format {
    Keys,
    Columns(ColumnNames),
    Ccl(SenseKeys),
}

impl Format {
    pub fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        type Read = fn(&mut Settings) -> Result<Format, SettingsError>;
        let formats: [(&str, Read); 3] =
            [("keys", |_| Ok(Self::Keys)), ("columns", Self::columns), ("ccl", Self::ccl)];
        settings.choice("format", &formats)?(settings)
    }

    fn columns(settings: &mut Settings) -> Result<Self, SettingsError> {
        Ok(Self::Columns(ColumnNames {
            id: settings.get("id_column", "id".to_owned())?,
            word: settings.get("word_column", "word".to_owned())?,
            sense: settings.get("sense_column", "sense".to_owned())?,
        }))
    }

    fn ccl(settings: &mut Settings) -> Result<Self, SettingsError> {
        let keys = settings.get("sense_keys", vec!["sense".to_owned()])?;
        if keys.is_empty() {
            return Err(SettingsError::new("sense_keys", "`sense_keys` needs at least one key"));
        }
        Ok(Self::Ccl(SenseKeys(keys)))
    }

    /// Whether a file has every word of a text, and not just those that have senses.
    pub fn is_running_text(&self) -> bool {
        !matches!(self, Self::Keys)
    }

    pub fn default_files(&self) -> &'static str {
        match self {
            Self::Keys => "*.{key,txt,tsv}",
            Self::Columns(_) => "*.{tsv,txt,conll,csv}",
            Self::Ccl(_) => "*.{xml,ccl}",
        }
    }

    pub fn read(&self, file: &str, bytes: &[u8], sense_column: SenseColumn) -> Result<Occurrences, Problems> {
        match self {
            Self::Keys => Ok(keys::read(file, bytes)?),
            Self::Columns(names) => columns::read(file, bytes, names, sense_column),
            Self::Ccl(keys) => Ok(ccl::read(file, bytes, keys)?),
        }
    }

    pub fn write(&self, items: &Occurrences, sense: SenseOfWord) -> String {
        match self {
            Self::Keys => keys::write(items, sense),
            Self::Columns(names) => columns::write(items, names, sense),
            Self::Ccl(keys) => ccl::write(items, keys, sense),
        }
    }

    /// Ends the sentence "expected senses ...".
    pub fn place_of_senses(&self) -> String {
        match self {
            Self::Keys => "after each id and a space or tab".to_owned(),
            Self::Columns(names) => format!("in the column `{}`", names.sense),
            Self::Ccl(keys) => format!("in `prop` elements whose `key` is `{}`", keys.0.join("` or `")),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Keys => {
                "Send a key file: on each line an instance id and then its sense, with a space or tab \
                           between them. Leave out an instance to give no answer."
                    .to_owned()
            }
            Self::Columns(ColumnNames { id, sense, .. }) => format!(
                "Send each input file back under its own name, with one more column, `{sense}`. Keep the header row \
                 and the tabs between the columns. Rows are identified by `{id}`, or without that column by their \
                 position. Write `_` to give no answer, and `|` between several senses."
            ),
            Self::Ccl(keys) => format!(
                "Send each CCL file back under its own name, with all its tokens in their order. To answer, add \
                 `<prop key=\"{}\">SENSE</prop>` to a `tok`, once for each sense.",
                keys.example()
            ),
        }
    }
}
