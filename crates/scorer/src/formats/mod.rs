//! Readers: bytes in, rows or annotations out. They know nothing of matching or measures.

pub(crate) mod plain;
pub(crate) mod rows;
pub(crate) mod senses;
pub(crate) mod spans;
pub(crate) mod table;
pub(crate) mod templates;
pub(crate) mod trec;
pub(crate) mod wordnet;
