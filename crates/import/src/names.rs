//! Ids for addresses and folders, made from titles.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

const LONGEST: usize = 48;

/// As many of the title's words as fit, in lower-case ASCII.
pub fn slug(title: &str, fallback: &str) -> String {
    let unaccented: String = title.nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}' | '\'')).collect();
    let mut slug = String::new();
    for word in unaccented.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() >= LONGEST {
            break;
        }
        slug += if slug.is_empty() { "" } else { "-" };
        slug += &word.to_ascii_lowercase();
    }
    if slug.is_empty() { fallback.to_owned() } else { slug }
}

/// Hands out each id once.
#[derive(Default)]
pub struct Ids(HashSet<String>);

impl Ids {
    /// The name itself, if it is fit for an id and new.
    pub fn keep(&mut self, name: &str) -> Option<String> {
        let is_fit = name.len() <= LONGEST
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        (is_fit && self.0.insert(name.to_ascii_lowercase())).then(|| name.to_owned())
    }

    /// `kind`, such as "phase", stands in for a title without Latin letters, and is dropped from the others' end.
    pub fn next(&mut self, title: &str, kind: &str) -> String {
        let whole = slug(title, kind);
        let stem = whole.strip_suffix(&format!("-{kind}")).unwrap_or(&whole);
        let mut id = stem.to_owned();
        for number in 2.. {
            if self.0.insert(id.clone()) {
                break;
            }
            id = format!("{stem}-{number}");
        }
        id
    }
}

/// The first few names in quotes, and how many follow.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(6).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
