use super::MEBIBYTE;
use crate::wording::quoted;

/// Why an archive was refused, in words for the person who made it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArchiveError {
    #[error("this is not a zip file; renaming a file to .zip does not make it one, so compress it as a zip")]
    NotAZip,
    #[error("this is a {format} archive, not a zip; unpack it and compress the files as a zip")]
    OtherFormat { format: &'static str },
    #[error(
        "the zip is cut short or its index is damaged; make it again, and let it finish before sending it"
    )]
    Truncated,
    #[error("{} is damaged inside the zip; make the zip again", quoted(name))]
    Damaged { name: String },
    #[error("the zip is one part of a split archive; make a single zip")]
    Split,
    #[error("there are no files in it, apart from hidden and system files")]
    Empty,
    #[error("{} is protected by a password; make the zip without one", quoted(name))]
    Encrypted { name: String },
    #[error("{} is compressed with {method}; make the zip with the usual method, Deflate", quoted(name))]
    UnsupportedCompression { name: String, method: &'static str },
    #[error("the files come to more than {} unpacked; leave out whatever is not needed", size(*limit))]
    TooLarge { limit: u64 },
    #[error("there are more than {limit} files and folders; leave out whatever is not needed")]
    TooManyEntries { limit: usize },
    #[error("{} is more than {limit} folders deep; move it nearer the top", quoted(name))]
    TooDeep { name: String, limit: usize },
    #[error("the name {} is longer than {limit} bytes; shorten it", quoted(name))]
    NameTooLong { name: String, limit: usize },
    #[error("the name {} has a control character or is not valid text; rename the file", quoted(name))]
    UnreadableName { name: String },
    #[error(
        "files in the zip share their compressed data, as in a zip bomb; make it with an ordinary zip tool"
    )]
    Overlapping,
    #[error("the path {} leads outside the zip; zip the files from inside their folder", quoted(name))]
    EscapingPath { name: String },
    #[error("{} is a link; put the file itself in the zip", quoted(name))]
    Link { name: String },
    #[error("{} is in the zip twice; make a new zip rather than adding to an old one", quoted(name))]
    Duplicate { name: String },
    #[error("cannot read {path}: {reason}")]
    Unreadable { path: String, reason: String },
}

impl ArchiveError {
    /// Whether the fault is the amount (HTTP 413) rather than the form (422).
    pub fn is_too_large(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::TooManyEntries { .. })
    }

    /// A stable name for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotAZip | Self::OtherFormat { .. } => "not_a_zip",
            Self::Truncated => "zip_truncated",
            Self::Damaged { .. } => "zip_damaged",
            Self::Split => "zip_split",
            Self::Empty => "no_files",
            Self::Encrypted { .. } => "zip_encrypted",
            Self::UnsupportedCompression { .. } => "zip_unsupported_compression",
            Self::TooLarge { .. } => "unpacked_too_large",
            Self::TooManyEntries { .. } => "too_many_files",
            Self::TooDeep { .. } => "path_too_deep",
            Self::NameTooLong { .. } | Self::UnreadableName { .. } => "bad_file_name",
            Self::Overlapping => "zip_overlapping",
            Self::EscapingPath { .. } => "zip_escaping_path",
            Self::Link { .. } => "zip_link",
            Self::Duplicate { .. } => "zip_duplicate_name",
            Self::Unreadable { .. } => "unreadable",
        }
    }
}

fn size(bytes: u64) -> String {
    if bytes.is_multiple_of(MEBIBYTE) {
        format!("{} MiB", bytes / MEBIBYTE)
    } else {
        format!("{bytes} bytes")
    }
}
