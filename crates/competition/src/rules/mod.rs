//! The rules of a round, as pure functions of the definition, stored facts and the time.

pub mod columns;
pub mod ladder;
pub mod overall;
pub mod quota;
pub mod ranking;
pub mod visibility;
