//! The labels that one cell of text lists.

use std::borrow::Cow;

use crate::problem::quoted;

const QUOTES: [char; 2] = ['\'', '"'];

/// Reads `a;b`, a JSON list, and what Python prints for a list, tuple, set or NumPy array.
pub(super) fn members<'a>(text: &'a str, separators: &[char]) -> Result<Vec<Cow<'a, str>>, String> {
    if text.starts_with("[\"")
        && let Ok(names) = serde_json::from_str::<Vec<String>>(text)
    {
        return Ok(names.iter().map(|name| Cow::Owned(name.trim().to_owned())).collect());
    }
    let enclosed = enclosed(text);
    let is_list = enclosed.is_some();
    let parts = |character: char| match character {
        '\n' | '\r' => true,
        ',' if is_list => true,
        ' ' if is_list => false,
        _ => separators.contains(&character),
    };
    let (mut rest, mut members) = (enclosed.unwrap_or(text), Vec::new());
    loop {
        rest = rest.trim_start_matches(|character: char| parts(character) || character.is_whitespace());
        if rest.is_empty() {
            return Ok(members);
        }
        // NumPy 2 prints `np.str_('a')` and `np.int64(1)`.
        let wrapped = rest.strip_prefix("np.").filter(|_| is_list).and_then(|call| call.split_once('('));
        rest = wrapped.map_or(rest, |(_, argument)| argument);
        if let Some((member, after)) = in_quotes(rest) {
            members.push(member);
            rest = after;
        } else if is_list && rest.starts_with(QUOTES) {
            return Err(format!("a quote in the list {} is never closed", quoted(text)));
        } else {
            let end =
                rest.find(|character: char| parts(character) || (wrapped.is_some() && character == ')'));
            let (member, after) = rest.split_at(end.unwrap_or(rest.len()));
            if member.split_whitespace().all(|word| word.bytes().all(|byte| byte.is_ascii_digit())) {
                members.extend(member.split_whitespace().map(Cow::Borrowed));
            } else {
                members.push(Cow::Borrowed(member.trim_end()));
            }
            rest = after;
        }
        rest = rest.strip_prefix(')').filter(|_| wrapped.is_some()).unwrap_or(rest);
    }
}

/// What stands between a list's brackets. Round and curly ones are also found in labels, such as `(other)`.
fn enclosed(text: &str) -> Option<&str> {
    let between = |opening: char, closing: char| text.strip_prefix(opening)?.strip_suffix(closing);
    let is_printed = |inner: &&str| {
        inner.starts_with(QUOTES)
            || inner.starts_with("np.")
            || inner.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b' '))
    };
    let printed = || between('(', ')').or_else(|| between('{', '}')).filter(is_printed);
    between('[', ']').or_else(printed).or((text == "set()").then_some(""))
}

/// The quoted label at the start, and the rest. A quote that a letter follows is an apostrophe.
fn in_quotes(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    let rest = &text[1..];
    let closes =
        |&at: &usize| !rest[..at].ends_with('\\') && !rest[at + 1..].starts_with(char::is_alphanumeric);
    // A label has few quotes of its own, and an unbounded search would be quadratic in the cell.
    let end = rest.match_indices(quote).map(|(at, _)| at).take(8).find(closes)?;
    let label = rest[..end].trim();
    let label = if label.contains('\\') { label.replace("\\'", "'").into() } else { label.into() };
    Some((label, &rest[end + 1..]))
}
