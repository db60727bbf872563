//! One gold file's words, and how another file's words line up with them.

use std::ops::Range;

use indexmap::IndexSet;

use crate::explanation::spaced;
use crate::formats::rows::{SHIFT, same_text};
use crate::formats::senses::{Occurrence, Occurrences};
use crate::problem::{Findings, quoted};
use crate::{Problem, Problems};

pub struct GoldFile {
    pub name: String,
    pub items: Occurrences,
    /// In the order of the items, and empty if they have no ids.
    ids: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

/// The position of an item, and that of a predicted word for it.
pub type Aligned = (usize, usize);

impl GoldFile {
    /// Occurrences with one id merge if they are lines of a key file, which have no word.
    pub fn new<'a>(
        name: &str,
        found: &'a Occurrences,
        without_prefix: impl Fn(&'a str) -> &'a str,
        problems: &mut Problems,
    ) -> Self {
        let mut ids: IndexSet<Box<str>, foldhash::fast::RandomState> = IndexSet::default();
        ids.reserve(found.len());
        let (mut firsts, mut senses, mut long_repeats) = (Vec::<usize>::new(), Vec::new(), Vec::new());
        for (index, occurrence) in found.iter().enumerate() {
            let position = occurrence.id.map_or(firsts.len(), |id| ids.insert_full(id.into()).0);
            match firsts.get(position).map(|&first| found.at(first)) {
                None => firsts.push(index),
                Some(first) if first.word.is_empty() => {
                    long_repeats.extend(occurrence.senses().nth(1).map(|_| occurrence.line));
                }
                Some(first) => {
                    let id = quoted(first.id.unwrap_or_default());
                    let message = format!("the id {id} is already on line {}", first.line);
                    problems.push(Problem::at(name, occurrence.line, message));
                }
            }
            senses.extend(occurrence.senses().map(|sense| (position, without_prefix(sense))));
        }
        // Merged, such lines would accept any sense of any instance of the word.
        if 2 * long_repeats.len() > found.len() {
            let message = "most lines repeat an id, as if they read `item instance sense` as in Senseval; \
                           remove the first column";
            problems.push(Problem::at(name, long_repeats[0], message));
        }
        let items = Occurrences::with_senses(firsts.iter().map(|&first| found.at(first)), senses);
        Self { name: name.to_owned(), items, ids }
    }

    /// An item's id, or else its position from 1.
    pub fn id_of(&self, position: usize) -> String {
        self.items.at(position).id.map_or_else(|| (position + 1).to_string(), str::to_owned)
    }

    /// An item's word among its neighbours, and where it lies there.
    pub fn context(&self, position: usize) -> (String, Range<usize>) {
        const NEIGHBOURS: usize = 12;
        let before = position.min(NEIGHBOURS);
        let words = (position - before..self.items.len()).take(before + 1 + NEIGHBOURS);
        let (text, mut ranges) = spaced(words.map(|at| self.items.at(at).word));
        (text, ranges.swap_remove(before))
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.ids.get_index_of(id)
    }

    /// Aligns by id where both files have ids, and otherwise by position. It never looks at the gold's
    /// senses: in running text, even which words have one is secret.
    pub fn align(&self, file: &str, found: &Occurrences, findings: &mut Findings) -> Vec<Aligned> {
        let by_id = !self.ids.is_empty() && found.iter().all(|occurrence| occurrence.id.is_some());
        let aligned =
            if by_id { self.by_id(file, found, findings) } else { self.by_position(file, found, findings) };
        let mut run = 0;
        for (index, &(position, row)) in aligned.iter().enumerate() {
            let (item, occurrence) = (self.items.at(position), found.at(row));
            run = if same_word(item, occurrence) { 0 } else { run + 1 };
            if run == SHIFT {
                let (position, row) = aligned[index + 1 - SHIFT];
                let first = found.at(row);
                let difference = difference(self.items.at(position), first);
                let message = format!("{difference}; {SHIFT} words in a row differ, so the rows are shifted");
                findings.errors.push(Problem::at(file, first.line, message));
                break;
            } else if run > 0 {
                findings
                    .warnings
                    .push_with(|| Problem::at(file, occurrence.line, difference(item, occurrence)));
            }
        }
        aligned
    }

    fn by_id(&self, file: &str, found: &Occurrences, findings: &mut Findings) -> Vec<Aligned> {
        let first = found.iter().next().map(|first| (first.line, quoted(first.id.unwrap_or(""))));
        let mut present = vec![false; self.items.len()];
        let mut aligned = Vec::with_capacity(found.len());
        for (row, occurrence) in found.iter().enumerate() {
            let id = occurrence.id.unwrap_or("");
            // Rows usually come in the gold's order, which spares a hash.
            let is_in_place = self.ids.get_index(row).is_some_and(|known| **known == *id);
            match if is_in_place { Some(row) } else { self.position(id) } {
                Some(position) => {
                    present[position] = true;
                    aligned.push((position, row));
                }
                None => findings.warnings.push_with(|| {
                    Problem::at(
                        file,
                        occurrence.line,
                        format!("no item has the id {}, so it is ignored", quoted(id)),
                    )
                }),
            }
        }
        let missing = || self.items.iter().zip(&present).filter(|(_, present)| !**present);
        let Some(example) = missing().filter_map(|(item, _)| item.id).min().map(quoted) else {
            return aligned;
        };
        match first {
            None => findings.errors.push(Problem::in_file(file, "this file has no items")),
            Some((line, id)) if aligned.is_empty() => {
                let message = format!(
                    "none of this file's ids is known: expected one such as {example}, then a space or tab, found {id}"
                );
                findings.errors.push(Problem::at(file, line, message));
            }
            Some(_) => {
                let (count, all) = (missing().count(), present.len());
                let message = format!(
                    "no row for {count} of the {all} ids, such as {example}; they count as unanswered"
                );
                findings.warnings.push(Problem::in_file(file, message));
            }
        }
        aligned
    }

    fn by_position(&self, file: &str, found: &Occurrences, findings: &mut Findings) -> Vec<Aligned> {
        if found.len() == self.items.len() {
            return (0..found.len()).enumerate().collect();
        }
        let counts = format!("expected {} tokens, found {}", self.items.len(), found.len());
        findings.errors.push(
            match self.items.iter().zip(found.iter()).find(|&(item, found)| !same_word(item, found)) {
                Some((item, first)) => Problem::at(
                    file,
                    first.line,
                    format!("{counts}; here is the first difference: {}", difference(item, first)),
                ),
                None => {
                    let last = found.iter().take(self.items.len() + 1).last();
                    Problem::at(
                        file,
                        last.map_or(1, |last| last.line),
                        format!("{counts}; they agree up to here"),
                    )
                }
            },
        );
        Vec::new()
    }
}

/// Case and spacing may differ, and a file may leave the words out.
fn same_word(item: Occurrence, found: Occurrence) -> bool {
    item.word.is_empty() || found.word.is_empty() || same_text(item.word, found.word)
}

fn difference(item: Occurrence, found: Occurrence) -> String {
    format!("expected the word {}, found {}", quoted(item.word), quoted(found.word))
}
