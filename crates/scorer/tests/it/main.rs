//! Tests of the public API, with one module for each kind.

mod ranking;
mod senses;
mod spans;
mod support;
mod templates;
mod text;
