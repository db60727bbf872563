//! The legal senses: listed in the settings, or in plWordNet's text files beside the gold.

use std::collections::BTreeSet;

use crate::files::base_name;
use crate::formats::plain;
use crate::problem::quoted;
use crate::{Files, Problem, Problems};

pub type Inventory = BTreeSet<String>;

const LEMMAS: &str = "lemmas.txt";
const SYNSETS: &str = "synsets.txt";
const LEXICAL_UNITS: &str = "lexicalunits.txt";

pub const FILES: [&str; 3] = [LEMMAS, SYNSETS, LEXICAL_UNITS];

pub fn is_file(path: &str) -> bool {
    FILES.iter().any(|name| base_name(path).eq_ignore_ascii_case(name))
}

/// The synsets. The other two files are checked, so that a cut or mixed-up copy of the wordnet is caught.
pub fn read(files: &Files, without_prefix: impl Fn(&str) -> String) -> Result<Inventory, Problems> {
    let (mut inventory, mut problems) = (Inventory::new(), Problems::default());
    let lemmas = read_rows(files, LEMMAS, &mut problems, |row| match row.rsplit_once(',') {
        Some((lemma, class)) if !lemma.trim().is_empty() && !class.trim().is_empty() => Ok(()),
        _ => Err(format!("expected a lemma, a comma and a part of speech, found {}", quoted(row))),
    });
    let synsets = read_rows(files, SYNSETS, &mut problems, |row| {
        if row.contains(is_separator) {
            return Err(format!("expected one id, such as s10, found {}", quoted(row)));
        }
        inventory
            .insert(without_prefix(row))
            .then_some(())
            .ok_or_else(|| format!("{} is repeated", quoted(row)))
    });
    read_rows(files, LEXICAL_UNITS, &mut problems, |row| {
        let numbers = row.split_once(is_separator).and_then(|(lemma, synset)| {
            Some([lemma.parse::<usize>().ok()?, synset.trim_start_matches(is_separator).parse().ok()?])
        });
        let numbers = numbers.ok_or_else(|| {
            format!("expected a row of {LEMMAS}, a comma and a row of {SYNSETS}, found {}", quoted(row))
        })?;
        let mut targets = numbers.into_iter().zip([(LEMMAS, lemmas), (SYNSETS, synsets)]);
        match targets.find(|&(number, (_, count))| count > 0 && !(1..=count).contains(&number)) {
            Some((number, (file, count))) => {
                Err(format!("{file} has the rows 1 to {count}, and no row {number}"))
            }
            None => Ok(()),
        }
    });
    problems.into_result(inventory)
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// Checks each row that is not blank, and counts them.
fn read_rows(
    files: &Files,
    name: &str,
    problems: &mut Problems,
    mut check: impl FnMut(&str) -> Result<(), String>,
) -> usize {
    let copies: Vec<_> =
        files.iter().filter(|(path, _)| base_name(path).eq_ignore_ascii_case(name)).collect();
    let [(path, bytes)] = copies[..] else {
        let message =
            format!("the `inventory` needs this file once beside the gold, but there are {}", copies.len());
        problems.push(Problem::in_file(name, message));
        return 0;
    };
    let Some(text) = problems.check(plain::decode(path, bytes)) else { return 0 };
    let mut count = 0;
    for (line, row) in plain::lines(&text).filter(|(_, row)| !row.trim().is_empty()) {
        count += 1;
        problems.check(check(row.trim()).map_err(|message| Problem::at(path, line, message)));
    }
    if count == 0 {
        problems.push(Problem::in_file(path, "this file has no rows"));
    }
    count
}
