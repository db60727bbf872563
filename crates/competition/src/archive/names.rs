//! Which names are kept, dropped or refused.

use super::{ArchiveError, Limits};

/// Whether a file or folder of this name is the work of a system or an editor. Hidden folders count:
/// `.ipynb_checkpoints` holds stale copies of the very files that are being sent.
pub(super) fn is_litter(part: &str) -> bool {
    const NAMES: [&str; 5] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "Icon\r"];
    part.starts_with('.')
        || part.starts_with("~$")
        || part.ends_with('~')
        || part.ends_with(":Zone.Identifier")
        || NAMES.iter().any(|name| name.eq_ignore_ascii_case(part))
}

/// Refuses a normalized name that could not be stored or shown.
pub(super) fn admit(name: &str, limits: &Limits) -> Result<(), ArchiveError> {
    if name.len() > limits.max_name_bytes {
        Err(ArchiveError::NameTooLong { name: name.to_owned(), limit: limits.max_name_bytes })
    } else if name.matches('/').count() > limits.max_depth {
        Err(ArchiveError::TooDeep { name: name.to_owned(), limit: limits.max_depth })
    } else if name.contains(char::is_control) {
        Err(ArchiveError::UnreadableName { name: name.to_owned() })
    } else {
        Ok(())
    }
}
