//! What a competition is, apart from any server: its `competition.toml`, its folder, the zips that
//! carry folders and predictions, and the rules. Nothing here reads a clock or a database.
//!
//! A folder becomes [`Files`](tallyard_scorer::Files) through [`archive`], and then a [`Bundle`]:
//! the validated [`Definition`] with its gold parsed and its pages rendered. [`layout`] decides which
//! files of an upload belong to which subtask.

pub mod archive;
mod bundle;
mod definition;
pub mod layout;
pub mod markdown;
mod paths;
mod time;
mod wording;

pub use bundle::{Bundle, Page};
pub use definition::{
    Audience, Counts, DEFINITION_FILE, Definition, Feedback, FilePattern, Listing, Phase, PublishGold,
    Question, Quota, Registration, Round, Subtask,
};
pub use time::{Window, Zone};
