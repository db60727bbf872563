//! The kinds of task, and their registry.

mod labels;
mod regression;

use crate::scorer::{Build, build};

/// One line for each kind, such as `("spans", build::<spans::Spans>)`.
pub(crate) const KINDS: &[(&str, Build)] = &[
    ("classification", build::<labels::Classification>),
    ("multilabel", build::<labels::Multilabel>),
    ("relations", build::<labels::Relations>),
    ("regression", build::<regression::Regression>),
];
