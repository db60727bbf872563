//! A wordnet in plWordNet's text files, which refer to each other's rows by number.

use foldhash::HashSet;

use crate::files::base_name;
use crate::formats::plain;
use crate::problem::quoted;
use crate::{Files, Problem, Problems};

pub(crate) const LEMMAS: &str = "lemmas.txt";
pub(crate) const SYNSETS: &str = "synsets.txt";
pub(crate) const LEXICAL_UNITS: &str = "lexicalunits.txt";
const SYNSET_RELATIONS: &str = "synset_rels.txt";
const UNIT_RELATIONS: &str = "lexicalunit_rels.txt";
const GLOSSES: &str = "synset_defs_examples.txt";

/// Its three basic files. The others are read on demand.
pub struct Wordnet<'a> {
    folder: Folder<'a>,
    pub lemmas: Vec<String>,
    /// Their ids.
    pub synsets: Vec<String>,
    /// Each has a place in `lemmas` and a place in `synsets`.
    pub units: Vec<[usize; 2]>,
}

impl<'a> Wordnet<'a> {
    /// `place` tells a message where the files should be, as in "beside the gold".
    pub fn read(files: &'a Files, place: &'a str) -> Result<Self, Problems> {
        Self::read_with_ids(files, place, str::to_owned)
    }

    /// `id` gives the form in which a synset's id is kept and compared.
    pub(crate) fn read_with_ids(
        files: &'a Files,
        place: &'a str,
        id: impl Fn(&str) -> String,
    ) -> Result<Self, Problems> {
        let (folder, mut problems) = (Folder { files, place }, Problems::default());
        let (mut lemmas, mut synsets, mut units) = (Vec::new(), Vec::new(), Vec::new());
        let lemma_rows = folder.rows(LEMMAS, &mut problems, |row| {
            let cells = row.trim_end_matches(is_separator).rsplit_once([',', ';', '\t']);
            let lemma = cells.map(|(lemma, _)| unquoted(lemma.trim())).filter(|lemma| !lemma.is_empty());
            let fault = || format!("expected a lemma, a comma and a part of speech, found {}", quoted(row));
            lemmas.push(lemma.ok_or_else(fault)?.to_owned());
            Ok(())
        });
        let mut seen = HashSet::default();
        let synset_rows = folder.rows(SYNSETS, &mut problems, |row| {
            let row = unquoted(row);
            if row.contains(is_separator) {
                return Err(format!("expected one id, such as s10, found {}", quoted(row)));
            }
            synsets.push(id(row));
            seen.insert(id(row)).then_some(()).ok_or_else(|| format!("{} is repeated", quoted(row)))
        });
        folder.rows(LEXICAL_UNITS, &mut problems, |row| {
            let Some((numbers, "")) = two_numbers(row) else {
                let found = quoted(row);
                return Err(format!(
                    "expected a row of {LEMMAS}, a comma and a row of {SYNSETS}, found {found}"
                ));
            };
            units.push([index(numbers[0], LEMMAS, lemma_rows)?, index(numbers[1], SYNSETS, synset_rows)?]);
            Ok(())
        });
        problems.into_result(Self { folder, lemmas, synsets, units })
    }

    /// Calls `each` with the places of two synsets and the name of their relation.
    pub fn synset_relations(&self, each: impl FnMut([usize; 2], &str)) -> Result<(), Problems> {
        self.relations(SYNSET_RELATIONS, SYNSETS, self.synsets.len(), each)
    }

    /// Calls `each` with the places of two lexical units and the name of their relation.
    pub fn unit_relations(&self, each: impl FnMut([usize; 2], &str)) -> Result<(), Problems> {
        self.relations(UNIT_RELATIONS, LEXICAL_UNITS, self.units.len(), each)
    }

    fn relations(
        &self,
        name: &str,
        target: &str,
        rows: usize,
        mut each: impl FnMut([usize; 2], &str),
    ) -> Result<(), Problems> {
        let mut problems = Problems::default();
        self.folder.rows(name, &mut problems, |row| {
            let ([from, to], relation) =
                two_numbers(row).filter(|(_, rest)| !rest.is_empty()).ok_or_else(|| {
                    format!("expected two rows of {target} and a relation's name, found {}", quoted(row))
                })?;
            each([index(from, target, rows)?, index(to, target, rows)?], relation);
            Ok(())
        });
        problems.into_result(())
    }

    /// Calls `each` with the place of a synset and a gloss of it, in which `**` marks the word.
    pub fn glosses(&self, mut each: impl FnMut(usize, &str)) -> Result<(), Problems> {
        let places: foldhash::HashMap<&str, usize> =
            self.synsets.iter().map(String::as_str).zip(0..).collect();
        let mut problems = Problems::default();
        self.folder.rows(GLOSSES, &mut problems, |row| {
            let parts = row.trim_matches(is_separator).split_once(is_separator);
            let (id, gloss) =
                parts.ok_or_else(|| format!("expected an id and a gloss, found {}", quoted(row)))?;
            let place = places.get(id).ok_or_else(|| format!("{SYNSETS} has no id {}", quoted(id)))?;
            each(*place, gloss.trim_start_matches(is_separator));
            Ok(())
        });
        problems.into_result(())
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"')
}

fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// The numbers that open a row, and the rest of it.
fn two_numbers(row: &str) -> Option<([usize; 2], &str)> {
    fn number(text: &str) -> Option<(usize, &str)> {
        let (number, rest) = text.split_once(is_separator).unwrap_or((text, ""));
        Some((number.parse().ok()?, rest.trim_matches(is_separator)))
    }
    let (first, rest) = number(row.trim_start_matches(is_separator))?;
    let (second, rest) = number(rest)?;
    Some(([first, second], rest))
}

/// The place of a row. A file without rows has its own message, and allows any number.
fn index(number: usize, file: &str, rows: usize) -> Result<usize, String> {
    if rows > 0 && !(1..=rows).contains(&number) {
        return Err(format!("{file} has the rows 1 to {rows}, and no row {number}"));
    }
    Ok(number.saturating_sub(1))
}

struct Folder<'a> {
    files: &'a Files,
    place: &'a str,
}

impl Folder<'_> {
    fn file(&self, name: &str) -> Result<(&str, &[u8]), Problem> {
        let copies: Vec<_> =
            self.files.iter().filter(|(path, _)| base_name(path).eq_ignore_ascii_case(name)).collect();
        let [(path, bytes)] = copies[..] else {
            let message =
                format!("the wordnet needs this file once {}, but there are {}", self.place, copies.len());
            return Err(Problem::in_file(name, message));
        };
        Ok((path, bytes))
    }

    /// Reads each row that is not blank, and counts them.
    fn rows(
        &self,
        name: &str,
        problems: &mut Problems,
        mut read: impl FnMut(&str) -> Result<(), String>,
    ) -> usize {
        let Some((path, bytes)) = problems.check(self.file(name)) else { return 0 };
        let Some(text) = problems.check(plain::decode_composed(path, bytes)) else { return 0 };
        let mut count = 0;
        for (line, row) in plain::lines(&text).filter(|(_, row)| !row.chars().all(is_separator)) {
            count += 1;
            problems.check(read(row.trim()).map_err(|message| Problem::at(path, line, message)));
        }
        // Many wordnets relate only synsets.
        if count == 0 && name != UNIT_RELATIONS {
            problems.push(Problem::in_file(path, "this file has no rows"));
        }
        count
    }
}
