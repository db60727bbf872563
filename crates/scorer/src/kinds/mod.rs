//! The kinds of task, and their registry.

pub(crate) mod candidates;
mod labels;
pub mod program;
mod ranking;
mod regression;
mod senses;
mod spans;
mod templates;
pub(crate) mod text;

use crate::scorer::{Build, build};

/// One line for each kind, such as `("spans", build::<spans::Spans>)`.
pub(crate) const KINDS: &[(&str, Build)] = &[
    ("classification", build::<labels::Classification>),
    ("multilabel", build::<labels::Multilabel>),
    ("relations", build::<labels::Relations>),
    ("spans", build::<spans::Spans>),
    ("regression", build::<regression::Regression>),
    ("senses", build::<senses::Senses>),
    ("rouge", build::<text::Texts<text::Rouge>>),
    ("bleu", build::<text::Texts<text::Bleu>>),
    ("chrf", build::<text::Texts<text::Chrf>>),
    ("ranking", build::<ranking::Ranking>),
    ("candidates", build::<candidates::Candidates>),
    ("templates", build::<templates::Templates>),
    ("program", build::<program::Program>),
];
