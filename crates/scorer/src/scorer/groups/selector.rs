//! Which units a corpus or a fold has.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::files::{base_name, stem};
use crate::problem::quoted;

pub(super) enum Selector {
    /// A file or a folder above it has the group's name.
    Named(String),
    Stated {
        files: GlobSet,
        id_prefixes: Vec<String>,
    },
}

impl Selector {
    pub fn named(name: &str) -> Self {
        Self::Named(plain_name(name))
    }

    /// Reads a pattern of files, `{ id_prefix = "..." }`, or a list of those.
    pub fn parse(value: &toml::Value) -> Result<Self, String> {
        let (mut files, mut id_prefixes) = (GlobSetBuilder::new(), Vec::new());
        for member in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let only_key = member.as_table().filter(|table| table.len() == 1);
            if let Some(pattern) = member.as_str() {
                let glob = GlobBuilder::new(pattern).case_insensitive(true).build();
                files.add(glob.map_err(|error| format!("{}: {}", quoted(pattern), error.kind()))?);
            } else if let Some(prefix) = only_key.and_then(|table| table.get("id_prefix")?.as_str()) {
                id_prefixes.push(prefix.to_owned());
            } else {
                let expected = r#"a pattern such as "news/*", or { id_prefix = "news." }"#;
                return Err(format!("expected {expected}, found {member}"));
            }
        }
        Ok(Self::Stated { files: files.build().map_err(|error| error.to_string())?, id_prefixes })
    }

    pub fn has_file(&self, path: &str) -> bool {
        match self {
            Self::Named(name) => stem(path).split('/').any(|part| plain_name(part) == *name),
            Self::Stated { files, .. } => files.is_match(path) || files.is_match(base_name(path)),
        }
    }

    pub fn id_prefixes(&self) -> &[String] {
        match self {
            Self::Named(_) => &[],
            Self::Stated { id_prefixes, .. } => id_prefixes,
        }
    }
}

/// A name as its letters and its final number.
pub(super) fn numbered(name: &str) -> (&str, Option<u64>) {
    let letters = name.trim_end_matches(|character: char| character.is_ascii_digit());
    name[letters.len()..].parse().map_or((name, None), |number| (letters, Some(number)))
}

/// `Fold_01` and `fold1` are one name.
fn plain_name(name: &str) -> String {
    match numbered(name) {
        (letters, Some(number)) => {
            format!("{}{number}", letters.trim_end_matches(['-', '_', ' ']).to_lowercase())
        }
        _ => name.to_lowercase(),
    }
}
