//! Tests of the public API, with one module for each kind.

mod ranking;
mod senses;
mod support;
mod templates;
mod text;
