//! A whole installation in one file, and back, between any two kinds of database and file store.
//!
//! These run as commands of their own, never inside a server, so they block on the backup's file.

mod format;
mod key_list;
mod restore;
mod save;

pub use self::format::{Summary, verify};
pub use self::restore::restore;
pub use self::save::save;
