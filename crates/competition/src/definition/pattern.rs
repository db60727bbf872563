use std::fmt;

use globset::{GlobBuilder, GlobMatcher};
use tallyard_scorer::Scorer;

use crate::paths;
use crate::wording::quoted;

/// Which files of a gold or inputs folder are a subtask's.
#[derive(Clone)]
pub struct FilePattern {
    text: String,
    rule: Rule,
}

#[derive(Clone)]
enum Rule {
    Stated(GlobMatcher),
    WhateverIsReadBy(Scorer),
}

impl FilePattern {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        match GlobBuilder::new(text).case_insensitive(true).literal_separator(true).build() {
            Ok(glob) => Ok(Self { text: text.to_owned(), rule: Rule::Stated(glob.compile_matcher()) }),
            Err(error) => Err(format!("{} is not a pattern like \"*.csv\": {}", quoted(text), error.kind())),
        }
    }

    /// The pattern of a subtask that states none.
    pub(super) fn default_for(scorer: &Scorer) -> Self {
        Self { text: scorer.files().to_owned(), rule: Rule::WhateverIsReadBy(scorer.clone()) }
    }

    /// A pattern without a slash applies to the file's own name, in whatever folder.
    pub fn matches(&self, path: &str) -> bool {
        match &self.rule {
            Rule::Stated(glob) if self.text.contains('/') => glob.is_match(path),
            Rule::Stated(glob) => glob.is_match(paths::base_name(path)),
            Rule::WhateverIsReadBy(scorer) => {
                scorer.reads(path) && (scorer.program().is_some() || !paths::is_note(path))
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_stated(&self) -> bool {
        matches!(self.rule, Rule::Stated(_))
    }
}

/// The text alone: the compiled matcher would fill pages.
impl fmt::Debug for FilePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("FilePattern").field(&self.text).finish()
    }
}
