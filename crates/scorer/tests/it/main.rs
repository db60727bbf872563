//! Tests of the public API, with one module for each kind.

mod support;
