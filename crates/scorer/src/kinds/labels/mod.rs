//! Kinds whose answers are labels, and whose measures are averages of each label's precision and recall.

mod classification;
mod list;
mod measures;
mod multilabel;
mod relation_sheet;
mod relations;
mod scheme;
mod tallies;
mod vocabulary;

pub(super) use classification::Classification;
pub(super) use multilabel::Multilabel;
pub(super) use relations::Relations;
