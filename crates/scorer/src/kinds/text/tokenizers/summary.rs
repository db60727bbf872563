//! ROUGE's tokenizers. Both lower the case, and they agree on ASCII text.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::push_character;

/// How ROUGE finds the words of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RougeTokenizer {
    /// Runs of letters and digits of any script, after NFKC normalization. In scripts that are
    /// written without spaces, each character is a word.
    #[default]
    Unicode,
    /// Runs of `a-z` and `0-9`, as in rouge-score.
    Ascii,
}

impl RougeTokenizer {
    /// The first letter of `text` that is in no token.
    pub(crate) fn discarded_letter(self, text: &str) -> Option<char> {
        if self == Self::Unicode || text.is_ascii() {
            return None;
        }
        text.nfc().find(|character| !character.is_ascii() && character.is_alphabetic())
    }

    pub(super) fn space(self, text: &str, spaced: &mut Vec<u8>) {
        match self {
            _ if text.is_ascii() => space_ascii(text, spaced),
            // The dotted capital I and the Kelvin sign have ASCII letters in their lower case.
            Self::Ascii if text.contains('İ') || text.contains('\u{212a}') => {
                space_ascii(&text.to_lowercase(), spaced)
            }
            Self::Ascii => space_ascii(text, spaced),
            Self::Unicode => space_unicode(text, spaced),
        }
    }
}

fn space_ascii(text: &str, spaced: &mut Vec<u8>) {
    spaced.extend(text.bytes().map(|byte| {
        let lower = byte | 0x20;
        let kept = (byte.wrapping_sub(b'0') < 10) | (byte == b'\n');
        let other = if kept { byte } else { b' ' };
        if lower.wrapping_sub(b'a') < 26 { lower } else { other }
    }));
}

#[derive(Clone, Copy, PartialEq)]
enum After {
    Separator,
    Letter,
    WholeWord,
}

fn space_unicode(text: &str, spaced: &mut Vec<u8>) {
    let mut after = After::Separator;
    for character in text.chars().filter(|&character| !is_invisible(character)).nfkc() {
        let group = match character {
            _ if character.is_ascii_alphanumeric() => GeneralCategoryGroup::Letter,
            _ if character.is_ascii() => GeneralCategoryGroup::Separator,
            _ => character.general_category_group(),
        };
        match group {
            GeneralCategoryGroup::Mark if after != After::Separator => push_character(spaced, character),
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number
                if is_written_without_spaces(character) =>
            {
                spaced.push(b' ');
                push_character(spaced, character);
                after = After::WholeWord;
            }
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number => {
                if after == After::WholeWord {
                    spaced.push(b' ');
                }
                push_character(spaced, lowercase(character));
                after = After::Letter;
            }
            _ => {
                spaced.push(if character == '\n' { b'\n' } else { b' ' });
                after = After::Separator;
            }
        }
    }
}

/// Greek's two small sigmas are one letter, and `İ` becomes a plain `i`.
fn lowercase(letter: char) -> char {
    match letter {
        'ς' => 'σ',
        _ => letter.to_lowercase().next().unwrap_or(letter),
    }
}

/// Soft hyphens, joiners, direction marks and variation selectors change only how a word is drawn.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}'
    )
}

/// Whether a letter belongs to a script that puts no spaces between words.
pub fn is_written_without_spaces(letter: char) -> bool {
    matches!(
        letter,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{312f}' | '\u{31f0}'..='\u{31ff}' // kana and Bopomofo
        | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' // Han
        | '\u{20000}'..='\u{3ffff}'
    )
}
