//! String clean-up, and the comparison of cleaned strings.

use unicode_normalization::UnicodeNormalization;

use crate::SettingsError;
use crate::settings::Settings;

/// A fill's text in the forms that comparisons use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Text {
    /// With even spacing and composed accents, and folded unless case matters.
    pub plain: String,
    /// Without modifiers, designators and the brackets of minimal strings, if that changes anything.
    clean: Option<String>,
    /// The cleaned parts in brackets.
    minimal: Vec<String>,
}

impl Text {
    pub fn clean(&self) -> &str {
        self.clean.as_deref().unwrap_or(&self.plain)
    }

    /// The response may be shorter than the key, down to a minimal string, but never longer.
    pub fn accepts_cleaned(&self, response: &Text) -> bool {
        let (key, response) = (self.clean(), response.clean());
        let covers =
            |minimal: &String| response == minimal || response.contains(minimal) && key.contains(response);
        key == response || self.minimal.iter().any(covers)
    }

    pub fn shares_a_word(&self, other: &Text) -> bool {
        self.clean().split(' ').any(|word| other.clean().split(' ').any(|other| word == other))
    }
}

#[derive(Clone)]
pub(super) struct Cleaner {
    case_sensitive: bool,
    minimal_strings: bool,
    premodifiers: foldhash::HashSet<String>,
    postmodifiers: Vec<char>,
    /// Each as its words, longest first.
    designators: Vec<Vec<String>>,
}

impl Cleaner {
    pub fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let mut cleaner = Self {
            case_sensitive: settings.get("case_sensitive", false)?,
            minimal_strings: settings.get("minimal_strings", false)?,
            premodifiers: Default::default(),
            postmodifiers: settings.get("postmodifiers", Vec::new())?,
            designators: Vec::new(),
        };
        for word in settings.get("premodifiers", Vec::<String>::new())? {
            let plain = cleaner.plain(&word);
            if plain.contains(' ') {
                let message = format!("`premodifiers` are single words; put `{word}` in `designators`");
                return Err(SettingsError::new("premodifiers", message));
            }
            cleaner.premodifiers.insert(plain);
        }
        for designator in settings.get("designators", Vec::<String>::new())? {
            // At the end of a string, "Inc." has already lost its full stop.
            let plain = cleaner.plain(&designator);
            for form in [plain.as_str(), cleaner.without_postmodifier(&plain)] {
                cleaner.designators.push(form.split(' ').map(str::to_owned).collect());
            }
        }
        cleaner.designators.sort_by_key(|words| std::cmp::Reverse(words.len()));
        Ok(cleaner)
    }

    pub fn is_case_sensitive(&self) -> bool {
        self.case_sensitive
    }

    pub fn plain(&self, text: &str) -> String {
        let mut plain = String::with_capacity(text.len());
        for word in text.split_whitespace() {
            if !plain.is_empty() {
                plain.push(' ');
            }
            plain.push_str(word);
        }
        if !plain.is_ascii() {
            plain = plain.nfc().collect();
        }
        if self.case_sensitive { plain } else { plain.to_lowercase() }
    }

    /// A value of a set, which no clean-up touches.
    pub fn symbol(&self, text: &str) -> Text {
        Text { plain: self.plain(text), clean: None, minimal: Vec::new() }
    }

    /// Parts from the widest to the narrowest, joined by bare colons.
    pub fn path(&self, text: &str) -> Text {
        let parts = text.split(':').map(str::trim).filter(|part| !part.is_empty());
        self.symbol(&parts.collect::<Vec<_>>().join(":"))
    }

    pub fn string(&self, text: &str) -> Text {
        let plain = self.plain(text);
        let (clean, minimal) = if self.minimal_strings && plain.contains('[') {
            let parts = plain.split('[').skip(1).filter_map(|rest| Some(self.clean(rest.split_once(']')?.0)));
            (self.clean(&plain.replace(['[', ']'], "")), parts.filter(|part| !part.is_empty()).collect())
        } else {
            (self.clean(&plain), Vec::new())
        };
        Text { clean: (clean != plain).then_some(clean), plain, minimal }
    }

    fn without_postmodifier<'a>(&self, text: &'a str) -> &'a str {
        text.strip_suffix(self.postmodifiers.as_slice()).unwrap_or(text)
    }

    fn clean(&self, text: &str) -> String {
        let words: Vec<&str> = self.without_postmodifier(text.trim()).split_whitespace().collect();
        let (mut kept, mut rest) = (Vec::new(), words.as_slice());
        while let [word, ..] = rest {
            let starts_here = |designator: &&Vec<String>| {
                rest.get(..designator.len()).is_some_and(|start| start == *designator)
            };
            let designator = self.designators.iter().find(starts_here);
            if designator.is_none() && !self.premodifiers.contains(*word) {
                kept.push(*word);
            }
            rest = &rest[designator.map_or(1, Vec::len)..];
        }
        // Otherwise "two" would equal "three" wherever both are premodifiers.
        if kept.is_empty() { text.trim().to_owned() } else { kept.join(" ") }
    }
}
