//! Time zones, windows, and times as people type them.

mod typed;
mod zone;

use jiff::Timestamp;
use serde::Serialize;

pub(crate) use typed::{DayEdge, parse_time};
pub use zone::Zone;

/// When a round takes uploads: from `opens`, up to but not including `closes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Window {
    pub opens: Timestamp,
    pub closes: Option<Timestamp>,
}

impl Window {
    pub fn contains(&self, time: Timestamp) -> bool {
        self.opens <= time && self.closes.is_none_or(|closes| time < closes)
    }
}
