//! All that definition mining knows of a language. It comes from four data files.

use foldhash::HashMap;
use indexmap::IndexSet;
use tallyard_scorer::worksheet::read_lines;
use tallyard_scorer::{Files, Problem, Problems};

use super::patterns::{Pattern, PatternReader};
use crate::text::words;

const ENGLISH: [(&str, &str); 4] = [
    ("tags.txt", include_str!("english/tags.txt")),
    ("endings.txt", include_str!("english/endings.txt")),
    ("patterns.txt", include_str!("english/patterns.txt")),
    ("relations.txt", include_str!("english/relations.txt")),
];
/// Every language has these. An unlisted word is a noun.
const BASIC_TAGS: [&str; 4] = ["NOUN", "DET", "NUM", "PUNCT"];
pub(super) const NOUN: Tag = 0;
pub(super) const DETERMINER: Tag = 1;
const NUMBER: Tag = 2;
const PUNCTUATION: Tag = 3;
/// An ending counts only after this many letters.
const SHORTEST_STEM: usize = 3;

/// A place among the language's tags.
pub(super) type Tag = usize;

pub(super) struct Word {
    /// In lower case.
    pub form: String,
    /// Without its inflection.
    pub base: String,
    pub tag: Tag,
}

#[derive(Default)]
pub(super) struct Language {
    tags_of_words: HashMap<String, Tag>,
    tags_of_endings: HashMap<String, Tag>,
    /// Each inflected ending, and what the base has in its place.
    endings: HashMap<String, String>,
    pub patterns: Vec<Pattern>,
    /// The names of the relations of hypernymy in lower case, and which of the two synsets is the hypernym.
    pub hypernym_places: HashMap<String, usize>,
}

impl Language {
    /// Each of `own` replaces the English file of its name.
    pub fn read(own: Option<&Files>) -> Result<Self, Problems> {
        let (mut files, mut problems) =
            (ENGLISH.map(|(name, text)| (name, text.as_bytes())), Problems::default());
        for (path, bytes) in own.iter().flat_map(|own| own.iter()) {
            let base = path.rsplit('/').next().unwrap_or(path);
            match ENGLISH.iter().position(|(name, _)| name.eq_ignore_ascii_case(base)) {
                Some(place) => files[place] = (path, bytes),
                None => {
                    let names = ENGLISH.map(|(name, _)| name).join(", ");
                    problems.push(Problem::in_file(path, format!("a language's files are named {names}")));
                }
            }
        }
        let [tags_file, endings_file, patterns_file, relations_file] = files;
        let (mut language, mut tags) = (Self::default(), IndexSet::from(BASIC_TAGS.map(str::to_owned)));
        each_row(tags_file, &mut problems, |row| language.add_tag(row, &mut tags));
        each_row(endings_file, &mut problems, |row| language.add_ending(row));
        let mut reader = PatternReader::new(&tags);
        each_row(patterns_file, &mut problems, |row| reader.read(row).map(|it| language.patterns.extend(it)));
        each_row(relations_file, &mut problems, |row| language.add_relation(row));
        if language.patterns.is_empty() && problems.is_empty() {
            problems.push(Problem::in_file(patterns_file.0, "this file has no pattern"));
        }
        problems.into_result(language)
    }

    fn add_tag(&mut self, row: &[&str], tags: &mut IndexSet<String>) -> Result<(), String> {
        if !is_name(row[0]) || row.len() < 2 {
            return Err(format!("expected a tag in capitals and then its words, found {:?}", row.join(" ")));
        }
        let (tag, _) = tags.insert_full(row[0].to_owned());
        for word in row[1..].iter().map(|word| word.to_lowercase()) {
            match word.strip_prefix('-').filter(|ending| !ending.is_empty()) {
                Some(ending) => self.tags_of_endings.entry(ending.to_owned()).or_insert(tag),
                None => self.tags_of_words.entry(word).or_insert(tag),
            };
        }
        Ok(())
    }

    fn add_ending(&mut self, row: &[&str]) -> Result<(), String> {
        let (ending, replacement) = match row {
            [ending] => (ending, ""),
            [ending, replacement] => (ending, *replacement),
            _ => return Err(format!("expected an ending and what replaces it, found {:?}", row.join(" "))),
        };
        let bare = |ending: &str| ending.trim_start_matches('-').to_lowercase();
        self.endings.insert(bare(ending), bare(replacement));
        Ok(())
    }

    fn add_relation(&mut self, row: &[&str]) -> Result<(), String> {
        let place = ["down", "up"].iter().position(|way| way.eq_ignore_ascii_case(row[0]));
        let place = place.filter(|_| row.len() > 1).ok_or_else(|| {
            format!("expected `up` or `down` and a relation's name, found {:?}", row.join(" "))
        })?;
        self.hypernym_places.insert(row[1..].join(" ").to_lowercase(), place);
        Ok(())
    }

    pub fn analyse(&self, text: &str) -> Vec<Word> {
        let analyse = |form: &str| {
            let inflection = longest_ending(form, &self.endings);
            let base = inflection.map_or(form.to_owned(), |(stem, ending)| format!("{stem}{ending}"));
            let tag = match self.tags_of_words.get(form).or_else(|| self.tags_of_words.get(&base)) {
                Some(tag) => *tag,
                None if form.starts_with(char::is_numeric) => NUMBER,
                None if !form.starts_with(char::is_alphabetic) => PUNCTUATION,
                None => longest_ending(form, &self.tags_of_endings).map_or(NOUN, |(_, tag)| *tag),
            };
            Word { form: form.to_owned(), base, tag }
        };
        words(&text.to_lowercase()).into_iter().map(analyse).collect()
    }
}

/// What comes before the longest ending that is listed, and what the list says of that ending.
fn longest_ending<'a, T>(word: &'a str, endings: &'a HashMap<String, T>) -> Option<(&'a str, &'a T)> {
    let mut starts = word.char_indices().skip(SHORTEST_STEM);
    starts.find_map(|(start, _)| Some((&word[..start], endings.get(&word[start..])?)))
}

/// Tags and phrases are named in capitals.
pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
}

/// Gives `read` the words of each line that is neither blank nor a comment.
fn each_row(
    (name, bytes): (&str, &[u8]),
    problems: &mut Problems,
    mut read: impl FnMut(&[&str]) -> Result<(), String>,
) {
    for (line, text) in problems.check(read_lines(name, bytes)).unwrap_or_default() {
        let row: Vec<&str> = text.split_whitespace().collect();
        if !row[0].starts_with('#') {
            problems.check(read(&row).map_err(|message| Problem::at(name, line, message)));
        }
    }
}
