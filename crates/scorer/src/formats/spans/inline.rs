//! Inline tags: each file is a document, in which `<label>` and `</label>` enclose each span.

use foldhash::HashSet;

use super::markup::{Marked, tags, with_plain_line_ends, with_tags};
use super::{Answers, FILE_IS_DOCUMENT, Reading, SpanFormat, read_each, read_paired, rewrite_each};
use crate::Files;
use crate::span::Document;
use crate::worksheet::Marker;

pub(super) struct Inline;

/// The names that the scorer's table lists, in lower case. Take them before any file adds its own.
fn listed_names(reading: &Reading) -> HashSet<String> {
    reading.labels.names().iter().map(|name| name.to_lowercase()).collect()
}

/// Without declared labels, a name is a tag in the files that close it. Asking the gold would reveal its labels.
fn parse<'a>(file: &'a str, source: &str, listed: &HashSet<String>, reading: &mut Reading) -> Marked<'a> {
    let source = with_plain_line_ends(source);
    let closed: HashSet<String> = match reading.labels.is_closed() {
        true => HashSet::default(),
        false => tags(&source).filter(|tag| tag.closing).map(|tag| tag.name.to_lowercase()).collect(),
    };
    let is_tag = |name: &str| listed.contains(name) || closed.contains(name);
    Marked::parse((file, 1), &source, is_tag, |tag| Ok(tag.name.to_owned()), reading)
}

impl SpanFormat for Inline {
    fn default_files(&self) -> &'static str {
        "*"
    }

    fn describe(&self) -> String {
        "Send each input file under its own name, with a pair of tags around each span. Tags may nest. Change \
         nothing else in the text, and do not escape `<` or `&`.\n\n```\nWe meet in <label>Lisbon</label>.\n```\n"
            .to_owned()
    }

    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document> {
        let listed = listed_names(reading);
        read_each(files, reading, |file, source, reading| {
            let Marked { text, spans, .. } = parse(file, source, &listed, reading);
            let (file, spans) = (file.to_owned(), reading.settle(spans));
            vec![Document { id: file.clone(), file, text: Some(text), spans, sentences: Vec::new() }]
        })
    }

    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers {
        let listed = listed_names(reading);
        read_paired(gold, files, FILE_IS_DOCUMENT, reading, |gold, file, source, reading| {
            let spans = parse(file, source, &listed, reading).align(gold[0].text_or_empty(), reading);
            vec![reading.settle(spans)]
        })
    }

    fn mark(&self, inputs: &Files, marker: Marker, reading: &mut Reading) -> Files {
        let listed = listed_names(reading);
        rewrite_each(inputs, reading, |file, source, reading| {
            let Marked { text, .. } = parse(file, source, &listed, reading);
            with_tags(text.as_str(), marker, |label| [format!("<{label}>"), format!("</{label}>")])
        })
    }

    fn unmarked(&self, documents: &[Document]) -> String {
        documents.iter().map(Document::text_or_empty).collect()
    }
}
