//! What one item is: an occurrence, a different string or a slot.

use foldhash::HashMap;

use crate::matching::spans::Item;
use crate::span::{Span, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Count {
    Occurrence,
    String,
    Slot,
}

impl Count {
    pub const NAMES: [(&str, Self); 3] =
        [("occurrence", Self::Occurrence), ("string", Self::String), ("slot", Self::Slot)];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Occurrence => "Every occurrence counts.",
            Self::String => "Spans of one label and the same text count once in a document.",
            Self::Slot => {
                "Each label takes one answer in a document: the span with the highest `confidence`, or else the \
                 earliest. The others are ignored."
            }
        }
    }

    /// Adds the items that the gold spans of one label make.
    pub fn gold<'a>(self, spans: &[(u32, &'a Span)], text: Option<&Text>, items: &mut Vec<Item<'a>>) {
        let spans = spans.iter().map(|&(_, span)| span);
        match (self, text) {
            (Self::Slot, _) => items.extend(any_of(spans)),
            (Self::String, Some(text)) => {
                let mut groups: HashMap<String, Vec<&Span>> = HashMap::default();
                spans.for_each(|span| groups.entry(string(span, text)).or_default().push(span));
                items.extend(groups.into_values().filter_map(|group| any_of(group.into_iter())));
            }
            _ => items.extend(spans.map(|span| Item::new(&span.extent, &span.alternatives, span.optional))),
        }
    }

    /// Adds the items that the predicted spans of one label make.
    pub fn predicted<'a>(self, spans: &[(u32, &'a Span)], text: Option<&Text>, items: &mut Vec<Item<'a>>) {
        if self != Self::Slot {
            return self.gold(spans, text, items);
        }
        let confidence = |span: &Span| span.confidence.unwrap_or(f64::NEG_INFINITY) + 0.0;
        let best = spans.iter().map(|&(_, span)| span).min_by(|one, other| {
            confidence(other).total_cmp(&confidence(one)).then_with(|| one.extent.cmp(&other.extent))
        });
        items.extend(any_of(best.into_iter()));
    }
}

/// One item that any of the spans fills. It is optional only if they all are.
fn any_of<'a>(spans: impl Iterator<Item = &'a Span> + Clone) -> Option<Item<'a>> {
    let optional = spans.clone().all(|span| span.optional);
    let mut extents = spans.flat_map(Span::extents);
    Some(Item::new(extents.next()?, extents, optional))
}

/// The span's words, each followed by one space.
fn string(span: &Span, text: &Text) -> String {
    let words = span.extent.pieces().flat_map(|piece| text.slice(piece).split_whitespace());
    words.flat_map(|word| [word, " "]).collect()
}
