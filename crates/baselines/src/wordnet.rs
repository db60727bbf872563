//! A wordnet in plWordNet's text files.

use foldhash::HashMap;
use tallyard_scorer::worksheet::read_lines;
use tallyard_scorer::{Files, Problem};

pub(crate) struct Wordnet {
    pub synsets: Vec<Synset>,
    /// The synsets of each lemma in lower case, in the order of `lexicalunits.txt`.
    senses: HashMap<String, Vec<usize>>,
}

pub(crate) struct Synset {
    pub id: String,
    /// Its lemmas, and its glosses once those are read.
    pub texts: Vec<String>,
}

impl Wordnet {
    pub fn read(files: &Files) -> Result<Self, Problem> {
        let lemmas = rows(files, "lemmas.txt", "a lemma, a comma and a part of speech", |row| {
            Some(row.rsplit_once(',')?.0.trim().to_lowercase())
        })?;
        let mut synsets = rows(files, "synsets.txt", "one id, such as s10", |row| {
            (!row.contains(is_separator)).then(|| Synset { id: row.to_owned(), texts: Vec::new() })
        })?;
        let units = rows(
            files,
            "lexicalunits.txt",
            "a row of lemmas.txt, a comma and a row of synsets.txt",
            |row| {
                let (lemma, synset) = row.split_once(is_separator)?;
                Some((place(lemma, lemmas.len())?, place(synset, synsets.len())?))
            },
        )?;
        let mut senses = HashMap::<String, Vec<usize>>::default();
        for (lemma, synset) in units {
            senses.entry(lemmas[lemma].clone()).or_default().push(synset);
            synsets[synset].texts.push(lemmas[lemma].clone());
        }
        Ok(Self { synsets, senses })
    }

    pub fn with_glosses(mut self, files: &Files) -> Result<Self, Problem> {
        let places: HashMap<&str, usize> =
            self.synsets.iter().enumerate().map(|(place, synset)| (synset.id.as_str(), place)).collect();
        let glosses = rows(files, "synset_defs_examples.txt", "an id of synsets.txt and a gloss", |row| {
            let (id, gloss) = row.split_once(is_separator)?;
            Some((*places.get(id)?, gloss.to_owned()))
        })?;
        glosses.into_iter().for_each(|(synset, gloss)| self.synsets[synset].texts.push(gloss));
        Ok(self)
    }

    pub fn senses(&self, lemma: &str) -> &[usize] {
        self.senses.get(&lemma.to_lowercase()).map_or(&[], Vec::as_slice)
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// The index that a row's number stands for.
fn place(number: &str, count: usize) -> Option<usize> {
    number.trim_matches(is_separator).parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < count)
}

fn rows<T>(
    files: &Files,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, Problem> {
    let has_name = |path: &str| path.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let file = files.iter().find(|(path, _)| has_name(path));
    let (path, bytes) =
        file.ok_or_else(|| Problem::in_file(name, "the wordnet given with --train lacks this file"))?;
    let parsed = |(line, row): (usize, String)| {
        parse(row.trim()).ok_or_else(|| Problem::at(path, line, format!("expected {expected}")))
    };
    read_lines(path, bytes)?.into_iter().map(parsed).collect()
}
