//! Labelled stretches of text, as every span format yields them. Offsets count characters and exclude the end.

mod extent;
mod labels;
mod text;

use std::ops::Range;

pub(crate) use extent::{Extent, merged};
pub(crate) use labels::{LabelId, LabelRules, Labels};
pub(crate) use text::{Text, Tokens, visible};

#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub label: LabelId,
    pub extent: Extent,
    /// Other extents that are as good. Gold only.
    pub alternatives: Box<[Extent]>,
    /// It counts only when it is found. Gold only.
    pub optional: bool,
    pub confidence: Option<f64>,
}

impl Span {
    pub fn new(label: LabelId, extent: Extent) -> Self {
        Self { label, extent, alternatives: Box::default(), optional: false, confidence: None }
    }

    pub fn extents(&self) -> impl Iterator<Item = &Extent> {
        std::iter::once(&self.extent).chain(&self.alternatives)
    }
}

/// One side's spans in one document.
#[derive(Debug, Default)]
pub(crate) struct Document {
    pub file: String,
    /// Unique within its file.
    pub id: String,
    /// Standoff formats can do without it. A token file's is its tokens, with a space after each, or a line
    /// break where a sentence ends.
    pub text: Option<Text>,
    /// In the order of the text if there are `sentences`, and otherwise in any order.
    pub spans: Vec<Span>,
    /// Token files only. No span crosses from one into the next.
    pub sentences: Vec<Range<u32>>,
}

impl Document {
    pub fn text_or_empty(&self) -> &str {
        self.text.as_ref().map_or("", Text::as_str)
    }

    pub fn tokens(&self) -> Tokens {
        match self.sentences.is_empty() {
            true => Tokens::of(self.text_or_empty()),
            false => Tokens::of_rows(self.text_or_empty()),
        }
    }

    /// Each sentence, with those of `spans` that lie in it.
    pub fn by_sentence<'a>(
        &'a self,
        mut spans: &'a [Span],
    ) -> impl Iterator<Item = (Range<u32>, &'a [Span])> {
        self.sentences.iter().map(move |sentence| {
            let count = spans.iter().take_while(|span| span.extent.start() < sentence.end).count();
            let (within, rest) = spans.split_at(count);
            spans = rest;
            (sentence.clone(), within)
        })
    }
}
