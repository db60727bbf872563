//! `scores.json` and `scores.txt`, in every form that either platform reads.

use indexmap::IndexMap;
use serde_json::Value;

use crate::Problem;
use crate::formats::plain;

/// By name, in the file's order.
pub(super) type Written = IndexMap<String, Score>;

/// A finite number, or else what stands in its place.
pub(super) type Score = Result<f64, String>;

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Written, Problem> {
    let text = plain::decode(name, bytes)?;
    if name.ends_with(".json") {
        return from_json(&text)
            .map_err(|error| Problem::in_file(name, format!("this is no JSON object: {error}")));
    }
    // Codabench reads the text file as YAML, so a program may have printed a whole mapping into it.
    let mapping = text.trim_start().starts_with('{').then(|| from_json(&text.replace('\'', "\"")).ok());
    Ok(mapping
        .flatten()
        .unwrap_or_else(|| plain::lines(&text).filter_map(|(_, line)| from_line(line)).collect()))
}

fn from_line(line: &str) -> Option<(String, Score)> {
    fn bare(text: &str) -> &str {
        let text = text.trim();
        ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
    }
    let split =
        |text: &str| text.rsplit_once(':').map(|(name, value)| (bare(name).to_owned(), number(bare(value))));
    let whole = split(line)?;
    let without_comment = || split(line.split_once(" #")?.0).filter(|(_, value)| value.is_ok());
    Some(if whole.1.is_ok() { whole } else { without_comment().unwrap_or(whole) })
}

fn number(text: &str) -> Score {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| text.to_owned())
}

fn from_json(text: &str) -> serde_json::Result<Written> {
    let scores: serde_json::Map<String, Value> = serde_json::from_str(&with_non_finite_quoted(text))?;
    let value = |value: Value| match value {
        Value::String(text) => number(&text),
        other => other.as_f64().ok_or_else(|| other.to_string()),
    };
    Ok(scores.into_iter().map(|(name, written)| (name, value(written))).collect())
}

/// Python writes numbers that are not finite as bare words, which JSON lacks. They become strings.
fn with_non_finite_quoted(text: &str) -> String {
    const WORDS: [&str; 6] = ["-Infinity", "Infinity", "NaN", "-inf", "inf", "nan"];
    let (mut strict, mut rest) = (String::with_capacity(text.len()), text);
    let (mut is_quoted, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        if !is_quoted && let Some(word) = WORDS.into_iter().find(|word| rest.starts_with(word)) {
            strict.extend(["\"", word, "\""]);
            rest = &rest[word.len()..];
            continue;
        }
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        strict.push(character);
        rest = &rest[character.len_utf8()..];
    }
    strict
}
