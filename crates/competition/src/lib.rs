//! What a competition is, apart from any server: its `competition.toml`, its folder, the zips that
//! carry folders and predictions, and the rules. Nothing here reads a clock or a database.
//!
//! A folder becomes [`Files`](tallyard_scorer::Files) through [`archive`], and then a [`Bundle`]:
//! the validated [`Definition`] with its gold parsed and its pages rendered. [`layout`] decides which
//! files of an upload belong to which subtask, [`check()`] finds what would spoil a campaign, and
//! [`edit`] changes a definition's text for the browser's forms.

pub mod archive;
mod bundle;
mod check;
mod definition;
pub mod edit;
pub mod layout;
pub mod markdown;
mod paths;
pub mod pool;
mod programs;
pub mod rules;
mod scoring;
mod split;
mod starter;
mod time;
mod wording;

pub use bundle::{Bundle, Page};
pub use check::{
    Extension, Findings, SelfTests, check, copies_are_answers, exposed_by_release, score_solutions,
};
pub use definition::{
    ActiveLearning, Audience, Counts, DEFINITION_FILE, Definition, Feedback, FilePattern, Listing, Phase,
    PublicPart, PublishGold, Question, Quota, Registration, Round, Subtask, Track,
};
pub use definition::{Board, Column, Computed, Formula};
pub use paths::{base_name, folder_of};
pub use pool::Pool;
pub use split::Split;
pub use starter::starter;
pub use time::{Window, Zone};
