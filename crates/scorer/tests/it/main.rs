//! Tests of the public API, with one module for each kind.

mod agreement;
mod candidates;
mod defteval;
mod explanations;
mod groups;
mod label_properties;
mod labels;
mod metric_reference;
mod parts;
mod programs;
mod ranking;
mod regression;
mod senses;
mod settings;
mod significance;
mod spans;
mod support;
mod tables;
mod templates;
mod text;
