//! What a document must satisfy for scoring to be possible, and to take near-linear time.

use super::Spans;
use super::counting::Count;
use crate::Problem;
use crate::problem::quoted;
use crate::span::{Document, Span, Text};

/// How many discontinuous spans may reach across one character. Each is tried against each gold span there.
const DEEPEST_DISCONTINUOUS: usize = 200;

/// How many times its text a document's spans may cover when their strings are compared.
const MOST_COVERINGS: u64 = 200;

/// Keeps that limit from binding on a short text.
const SHORTEST_TEXT: u32 = 1000;

fn problem(document: &Document, message: String) -> Problem {
    Problem::in_file(&document.file, format!("the document {} {message}", quoted(&document.id)))
}

pub(super) fn check_text(scorer: &Spans, document: &Document) -> Result<(), Problem> {
    let setting = match (&document.text, scorer.max_extra, scorer.count) {
        (None, Some(_), _) => "max_extra",
        (None, _, Count::String) => "count = \"string\"",
        _ => return Ok(()),
    };
    Err(problem(document, format!("comes without its text, which `{setting}` needs")))
}

pub(super) fn check(scorer: &Spans, document: &Document, spans: &[Span]) -> Result<(), Problem> {
    let discontinuous = spans.iter().map(|span| &span.extent).filter(|extent| extent.is_discontinuous());
    let (mut starts, mut ends): (Vec<u32>, Vec<u32>) = discontinuous.map(|it| (it.start(), it.end())).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    if let Some((start, _)) =
        starts.iter().skip(DEEPEST_DISCONTINUOUS).zip(&ends).find(|(start, end)| start < end)
    {
        let message =
            format!("has more than {DEEPEST_DISCONTINUOUS} discontinuous spans across offset {start}");
        return Err(problem(document, message));
    }
    if scorer.count == Count::String {
        let covered: u64 =
            spans.iter().flat_map(|span| span.extent.pieces()).map(|piece| piece.len() as u64).sum();
        let length = document.text.as_ref().map_or(0, Text::length).max(SHORTEST_TEXT);
        if covered > MOST_COVERINGS * u64::from(length) {
            return Err(problem(
                document,
                format!("has spans that cover its text more than {MOST_COVERINGS} times"),
            ));
        }
    }
    Ok(())
}
