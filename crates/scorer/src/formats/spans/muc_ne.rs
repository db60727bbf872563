//! MUC's named-entity SGML: `<DOC>` elements, with ENAMEX, TIMEX and NUMEX tags whose TYPE is the label.

use foldhash::HashSet;

use super::markup::{Marked, Tag, line_breaks, tags, with_plain_line_ends, with_tags};
use super::{Answers, Place, Reading, Roll, SpanFormat, check_unique, read_each, read_paired, rewrite_each};
use crate::Files;
use crate::pairing::FileRules;
use crate::problem::quoted;
use crate::span::Document;
use crate::worksheet::Marker;

pub(super) struct MucNe;

fn is_entity(name: &str) -> bool {
    ["ENAMEX", "TIMEX", "NUMEX"].iter().any(|element| name.eq_ignore_ascii_case(element))
}

fn label(tag: &Tag) -> Result<String, String> {
    match tag.attribute("TYPE") {
        None => Err(format!("this {} has no TYPE", tag.name)),
        Some(types) if types.contains('|') => {
            Err(format!("TYPE is {}, but a span has one type", quoted(types)))
        }
        Some(label) => Ok(label.trim().to_uppercase()),
    }
}

/// The content of DOCNO, failing that of DOCID, failing that DOC's `id` attribute.
fn id(text: &str) -> Option<&str> {
    let content = |element: &str| {
        let opening = tags(text).find(|tag| !tag.closing && tag.name.eq_ignore_ascii_case(element))?;
        text[opening.range.end..].split('<').next()
    };
    let id = content("DOCNO").or_else(|| content("DOCID")).or_else(|| tags(text).next()?.attribute("id"));
    id.map(str::trim).filter(|id| !id.is_empty())
}

/// Each document with its id. A file without any DOC element is one document.
fn documents<'a>(file: &'a str, source: &str, reading: &mut Reading) -> Vec<(String, Place<'a>, Marked<'a>)> {
    let source = with_plain_line_ends(source);
    let is_document = |tag: &Tag| tag.name.eq_ignore_ascii_case("DOC");
    if !tags(&source).any(|tag| is_document(&tag)) {
        let marked = Marked::parse((file, 1), &source, is_entity, label, reading);
        return vec![("1".to_owned(), Place::at(file, 1), marked)];
    }
    let mut documents = Vec::new();
    let (mut position, mut line, mut open) = (0, 1, None);
    for tag in tags(&source).filter(|tag| is_document(tag) || is_entity(tag.name)) {
        line += line_breaks(&source[position..tag.range.start]);
        position = tag.range.start;
        match (is_document(&tag), tag.closing, open) {
            (false, _, Some(_)) => {}
            (true, false, _) => {
                if let Some((_, line)) = open.replace((position, line)) {
                    reading.refuse(Place::at(file, line), "this <DOC> is never closed");
                }
            }
            (true, true, Some((start, first_line))) => {
                open = None;
                let place = Place::at(file, first_line);
                let marked = Marked::parse(
                    (file, first_line),
                    &source[start..tag.range.end],
                    is_entity,
                    label,
                    reading,
                );
                match id(marked.text.as_str()) {
                    Some(id) => documents.push((id.to_owned(), place, marked)),
                    None => reading.refuse(place, "this <DOC> has no <DOCNO>"),
                }
            }
            (_, _, None) => {
                reading.refuse(
                    Place::at(file, line),
                    format!("{} is outside any <DOC>", quoted(&source[tag.range])),
                );
            }
        }
    }
    if let Some((_, line)) = open {
        reading.refuse(Place::at(file, line), "this <DOC> is never closed");
    }
    documents
}

impl SpanFormat for MucNe {
    fn default_files(&self) -> &'static str {
        "*"
    }

    fn describe(&self) -> String {
        "Send each input file under its own name, with ENAMEX, TIMEX or NUMEX tags around each entity. TYPE is \
         the label. Tags may nest. Change nothing else in the text.\n\n\
         ```\n<DOC>\n<DOCNO> 1 </DOCNO>\nWe meet in <ENAMEX TYPE=\"LOCATION\">Lisbon</ENAMEX>.\n</DOC>\n```\n"
            .to_owned()
    }

    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document> {
        read_each(files, reading, |file, source, reading| {
            let mut seen = HashSet::default();
            let found = documents(file, source, reading).into_iter().map(|(id, place, marked)| {
                check_unique(&id, &mut seen, place, reading);
                let spans = reading.settle(marked.spans);
                Document { file: file.to_owned(), id, text: Some(marked.text), spans, sentences: Vec::new() }
            });
            found.collect()
        })
    }

    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers {
        read_paired(gold, files, FileRules::ALL_NEEDED, reading, |gold, file, source, reading| {
            let mut roll = Roll::new(gold);
            for (id, place, marked) in documents(file, source, reading) {
                if let Some((gold, spans)) = roll.call(&id, place, reading) {
                    spans.extend(marked.align(gold.text_or_empty(), reading));
                }
            }
            roll.finish(file, reading)
        })
    }

    fn mark(&self, inputs: &Files, marker: Marker, reading: &mut Reading) -> Files {
        let enclose = |label: &str| {
            let element = match label {
                "DATE" | "TIME" => "TIMEX",
                "MONEY" | "PERCENT" => "NUMEX",
                _ => "ENAMEX",
            };
            [format!("<{element} TYPE=\"{label}\">"), format!("</{element}>")]
        };
        rewrite_each(inputs, reading, |file, source, reading| {
            let documents = documents(file, source, reading).into_iter();
            documents.map(|(_, _, plain)| with_tags(plain.text.as_str(), marker, enclose) + "\n").collect()
        })
    }

    fn unmarked(&self, documents: &[Document]) -> String {
        documents.iter().flat_map(|document| [document.text_or_empty(), "\n"]).collect()
    }
}
