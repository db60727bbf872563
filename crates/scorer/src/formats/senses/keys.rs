//! Key files of the unified WSD framework: an instance id and its senses on each line.

use std::fmt::Write;

use super::{Occurrence, SenseOfWord, is_sense};
use crate::Problem;
use crate::formats::plain;

pub(crate) fn read(file: &str, bytes: &[u8]) -> Result<Vec<Occurrence>, Problem> {
    let text = plain::decode_composed(file, bytes)?;
    let mut occurrences = Vec::new();
    for (line, content) in plain::lines(&text) {
        // Senseval's files end lines with comments after `!!`.
        let mut fields = content.split_whitespace().take_while(|field| !field.starts_with("!!"));
        let Some(id) = fields.next() else { continue };
        let is_header = || ["id", "instance", "instance_id"].iter().any(|name| id.eq_ignore_ascii_case(name));
        if id.starts_with('#') || occurrences.is_empty() && is_header() {
            continue;
        }
        let senses = fields.filter(|field| is_sense(field)).map(str::to_owned).collect();
        occurrences.push(Occurrence { line, id: Some(id.to_owned()), word: String::new(), senses });
    }
    Ok(occurrences)
}

/// Answers every occurrence with `sense`. The ids are sorted, since the gold may be in order of sense.
pub(crate) fn write(occurrences: &[Occurrence], sense: SenseOfWord) -> String {
    let mut ids: Vec<_> = occurrences.iter().filter_map(|occurrence| occurrence.id.as_ref()).collect();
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
