//! Pairing of gold items with predicted items, apart from any file format or measure.

pub(crate) mod assignment;
pub(crate) mod sequences;
pub(crate) mod spans;
