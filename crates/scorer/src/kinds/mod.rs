//! The kinds of task, and their registry.

use crate::scorer::{Build, build};

/// One line for each kind, such as `("spans", build::<spans::Spans>)`.
pub(crate) const KINDS: &[(&str, Build)] = &[];
