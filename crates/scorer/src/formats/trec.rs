//! TREC's two line formats: relevance judgments (qrels) and runs.

use super::plain;
use crate::problem::quoted;
use crate::{Problem, Problems};

/// A line of either file. Its value is a relevance grade or a retrieval score.
pub(crate) struct Entry<'a, Value> {
    pub line: usize,
    pub query: &'a str,
    pub document: &'a str,
    pub value: Value,
}

const MOST_FIELDS: usize = 6;

/// Reads `query iteration document grade`, or the same without the unused second field.
pub(crate) fn read_judgments<'a>(
    file: &str,
    text: &'a str,
    problems: &mut Problems,
    visit: impl FnMut(Entry<'a, i32>),
) {
    read(file, text, problems, visit, |fields| match *fields {
        [query, _, document, grade] | [query, document, grade] => {
            let whole = grade.strip_suffix(".0").unwrap_or(grade).parse();
            let fault = |_| format!("expected a whole number as the relevance, found {}", quoted(grade));
            Ok((query, document, whole.map_err(fault)?))
        }
        _ => Err(wrong_fields("query 0 document relevance", fields)),
    });
}

/// Reads `query Q0 document rank score tag`. The tag may be left out, and the rank is not used.
pub(crate) fn read_run<'a>(
    file: &str,
    text: &'a str,
    problems: &mut Problems,
    visit: impl FnMut(Entry<'a, f64>),
) {
    read(file, text, problems, visit, |fields| match *fields {
        [query, _, document, rank, score] | [query, _, document, rank, score, _] => {
            // A rank that is no number means that a field is missing or was split.
            if !rank.bytes().all(|byte| byte.is_ascii_digit()) && rank.parse::<f64>().is_err() {
                return Err(format!("expected a number as the rank, found {}", quoted(rank)));
            }
            match score.parse::<f64>() {
                Ok(score) if score.is_finite() => Ok((query, document, score)),
                _ => {
                    Err(format!("expected a finite number such as 0.5 as the score, found {}", quoted(score)))
                }
            }
        }
        _ => Err(wrong_fields("query Q0 document rank score tag", fields)),
    });
}

fn wrong_fields(expected: &str, fields: &[&str]) -> String {
    let more = if fields.len() > MOST_FIELDS { " …" } else { "" };
    let found = quoted(&(fields[..fields.len().min(MOST_FIELDS)].join(" ") + more));
    format!("expected the fields `{expected}` with spaces or tabs between them, found {found}")
}

fn read<'a, Value>(
    file: &str,
    text: &'a str,
    problems: &mut Problems,
    mut visit: impl FnMut(Entry<'a, Value>),
    parse: impl Fn(&[&'a str]) -> Result<(&'a str, &'a str, Value), String>,
) {
    let mut header_allowed = true;
    for (line, content) in plain::lines(text) {
        let mut fields = [""; MOST_FIELDS + 1];
        let mut count = 0;
        for (slot, field) in fields.iter_mut().zip(content.split_ascii_whitespace()) {
            *slot = field;
            count += 1;
        }
        if count == 0 || fields[0].starts_with('#') {
            continue;
        }
        match parse(&fields[..count]) {
            Ok((query, document, value)) => visit(Entry { line, query, document, value }),
            Err(_) if header_allowed && is_header(&fields[..count]) => {}
            Err(message) => problems.push_with(|| Problem::at(file, line, message)),
        }
        header_allowed = false;
    }
}

fn is_header(fields: &[&str]) -> bool {
    let names = ["score", "sim", "rel", "relevance", "label"];
    fields.iter().any(|field| names.iter().any(|name| field.eq_ignore_ascii_case(name)))
}
