//! The tokenizers of BLEU and chrF. Each gives the tokens of its namesake in sacrebleu.

use std::borrow::Cow;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::push_character;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BleuTokenizer {
    /// The rules of mteval-v13a: ASCII punctuation is split off, except inside numbers.
    Mteval,
    /// The same for the punctuation and symbols of all scripts.
    Intl,
    /// mteval's rules, with each Chinese character as a word.
    Zh,
    Char,
    /// Splits at white space only.
    None,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    /// Always a token of its own.
    Symbol,
    /// A token of its own, except inside a number.
    Punctuation,
    /// A token of its own after a digit.
    Dash,
}

impl BleuTokenizer {
    pub(super) fn space(self, text: &str, spaced: &mut Vec<u8>) {
        let text = text.trim_end_matches(is_space);
        match self {
            Self::Mteval => split(&without_markup(text), Some(Class::Space), mteval_class, spaced),
            Self::Intl => split(text, None, international_class, spaced),
            Self::Zh => split(text.trim_start_matches(is_space), None, chinese_class, spaced),
            Self::Char => split(text, None, |character| space_or(character, Class::Symbol), spaced),
            Self::None => split(text, None, |character| space_or(character, Class::Letter), spaced),
        }
    }
}

/// sacrebleu applies two patterns in turn: punctuation after a non-digit, then punctuation before
/// one. Matches of the first cannot overlap, so it skips every other mark of a run. `edge` is what
/// the patterns see beyond both ends of the text.
fn split(text: &str, edge: Option<Class>, class_of: impl Fn(char) -> Class, spaced: &mut Vec<u8>) {
    let is_non_digit = |class: Option<Class>| class.is_some_and(|class| class != Class::Digit);
    let mut before = edge;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let class = class_of(character);
        let previous = before.replace(class);
        let alone = match class {
            Class::Letter | Class::Digit | Class::Space => false,
            Class::Symbol => true,
            Class::Dash => previous == Some(Class::Digit),
            Class::Punctuation if is_non_digit(previous) => {
                before = None;
                true
            }
            Class::Punctuation => is_non_digit(characters.clone().next().map(&class_of).or(edge)),
        };
        if alone {
            spaced.push(b' ');
            push_character(spaced, character);
            spaced.push(b' ');
        } else {
            push_character(spaced, if class == Class::Space { ' ' } else { character });
        }
    }
}

fn without_markup(text: &str) -> Cow<'_, str> {
    const REPLACEMENTS: [(&str, &str); 6] =
        [("<skipped>", ""), ("-\n", ""), ("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")];
    if memchr::memchr3(b'<', b'\n', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let replace = |text: String, &(old, new): &(&str, &str)| text.replace(old, new);
    REPLACEMENTS.iter().fold(text.to_owned(), replace).into()
}

/// Python also splits at the four ASCII separator controls.
const fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1c}'..='\u{1f}')
}

const fn space_or(character: char, class: Class) -> Class {
    if is_space(character) { Class::Space } else { class }
}

fn mteval_class(character: char) -> Class {
    const ASCII: [Class; 128] = {
        let mut classes = [Class::Letter; 128];
        let mut byte = 0;
        while byte < 128u8 {
            classes[byte as usize] = match byte {
                b'0'..=b'9' => Class::Digit,
                b'.' | b',' => Class::Punctuation,
                b'-' => Class::Dash,
                b'\'' => Class::Letter,
                _ if byte.is_ascii_punctuation() => Class::Symbol,
                _ => space_or(byte as char, Class::Letter),
            };
            byte += 1;
        }
        classes
    };
    match ASCII.get(character as usize) {
        Some(&class) => class,
        None => space_or(character, Class::Letter),
    }
}

fn international_class(character: char) -> Class {
    if character.is_ascii_alphabetic() {
        return Class::Letter;
    }
    match character.general_category_group() {
        GeneralCategoryGroup::Number => Class::Digit,
        GeneralCategoryGroup::Punctuation => Class::Punctuation,
        GeneralCategoryGroup::Symbol => Class::Symbol,
        _ => space_or(character, Class::Letter),
    }
}

/// The ranges that sacrebleu tests in effect. It means its first for the characters past U+20000,
/// but Python reads only four digits of the escape.
fn chinese_class(character: char) -> Class {
    match character {
        '\u{2001}'..='\u{2a6d}'
        | '\u{2e80}'..='\u{2fdf}'
        | '\u{2ff0}'..='\u{303f}'
        | '\u{3100}'..='\u{312f}'
        | '\u{31a0}'..='\u{31ef}'
        | '\u{3200}'..='\u{4db5}'
        | '\u{4e00}'..='\u{9fbb}'
        | '\u{f900}'..='\u{fa2d}'
        | '\u{fa30}'..='\u{fa6a}'
        | '\u{fa70}'..='\u{fad9}'
        | '\u{fe10}'..='\u{fe1f}'
        | '\u{fe30}'..='\u{fe4f}'
        | '\u{ff00}'..='\u{ffef}' => space_or(character, Class::Symbol),
        _ => mteval_class(character),
    }
}

/// Splits one ASCII punctuation mark off each word: the last character, or else the first.
pub(super) fn space_chrf_words(text: &str, spaced: &mut Vec<u8>) {
    for word in text.split(is_space).map(str::as_bytes) {
        let cut = match word {
            [.., last] if last.is_ascii_punctuation() => word.len() - 1,
            [first, ..] if first.is_ascii_punctuation() => 1,
            _ => 0,
        };
        for part in [&word[..cut], &word[cut..]] {
            spaced.extend_from_slice(part);
            spaced.push(b' ');
        }
    }
}
