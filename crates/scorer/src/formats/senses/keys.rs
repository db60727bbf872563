//! Key files of the unified WSD framework: an instance id and its senses on each line.

use std::fmt::Write;

use super::{Occurrences, SenseOfWord, is_sense};
use crate::Problem;
use crate::formats::plain;

pub(crate) fn read(file: &str, bytes: &[u8]) -> Result<Occurrences, Problem> {
    let text = plain::decode_composed(file, bytes)?;
    let mut occurrences = Occurrences::default();
    for (line, content) in plain::lines(&text) {
        // Senseval's files end lines with comments after `!!`.
        let mut fields = content.split_whitespace().take_while(|field| !field.starts_with("!!"));
        let Some(id) = fields.next() else { continue };
        let is_header = || ["id", "instance", "instance_id"].iter().any(|name| id.eq_ignore_ascii_case(name));
        if id.starts_with('#') || occurrences.is_empty() && is_header() {
            continue;
        }
        occurrences.push(line, Some(id), "", fields.filter(|field| is_sense(field)));
    }
    Ok(occurrences)
}

/// Answers every occurrence with `sense`. The ids are sorted, since the gold may be in order of sense.
pub(crate) fn write(occurrences: &Occurrences, sense: SenseOfWord) -> String {
    let mut ids: Vec<_> = occurrences.iter().filter_map(|occurrence| occurrence.id).collect();
    ids.sort_unstable();
    ids.iter().fold(String::new(), |mut text, id| {
        let _ = writeln!(text, "{id} {}", sense(""));
        text
    })
}

/// The document of an id such as `senseval2.d000.s003.t001`. Any other id is its own document.
pub(crate) fn document(id: &str) -> &str {
    fn before(id: &str, letter: char) -> Option<&str> {
        let stem = id.trim_end_matches(|character: char| character.is_ascii_digit());
        stem.strip_suffix(letter)?.strip_suffix('.').filter(|_| stem.len() < id.len())
    }
    before(id, 't').and_then(|sentence| before(sentence, 's')).unwrap_or(id)
}
