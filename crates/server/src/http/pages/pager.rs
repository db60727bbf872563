//! Links between the pages of a long list. They keep the rest of the address's query.

use std::fmt::Display;

use super::frame::Frame;

pub struct Pager {
    pub summary: String,
    pub previous: Option<String>,
    pub next: Option<String>,
    /// The texts of the two links.
    pub labels: (&'static str, &'static str),
}

impl Pager {
    /// For a list that takes `?offset=`.
    pub fn by_offset(frame: &Frame, offset: usize, limit: usize, total: usize) -> Self {
        let at = |offset: usize| frame.with_query(&[("offset", &offset.to_string())]);
        let end = offset.saturating_add(limit).min(total);
        Self {
            summary: if offset < end { format!("{}–{end} of {total}", offset + 1) } else { String::new() },
            previous: (offset > 0).then(|| at(offset.min(total).saturating_sub(limit))),
            next: (end < total).then(|| at(end)),
            labels: ("Previous", "Next"),
        }
    }

    /// For a list that starts further down its page.
    pub fn at_anchor(self, id: &str) -> Self {
        let anchored = |address: String| format!("{address}#{id}");
        Self { previous: self.previous.map(anchored), next: self.next.map(anchored), ..self }
    }

    /// For a list, newest first, that takes `?before=`.
    pub fn by_cursor(frame: &Frame, next: Option<impl Display>) -> Self {
        Self {
            summary: String::new(),
            previous: frame.parameter("before").map(|_| frame.with_query(&[("before", "")])),
            next: next.map(|before| frame.with_query(&[("before", &before.to_string())])),
            labels: ("Newest", "Older"),
        }
    }
}
