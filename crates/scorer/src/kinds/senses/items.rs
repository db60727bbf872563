//! One gold file's words, and how another file's words line up with them.

use std::ops::Range;

use foldhash::HashMap;

use crate::explanation::spaced;
use crate::formats::rows::{SHIFT, same_text};
use crate::formats::senses::Occurrence;
use crate::problem::{Findings, quoted};
use crate::{Problem, Problems};

pub struct GoldFile {
    pub name: String,
    pub items: Vec<Occurrence>,
    /// Empty if the items have no ids.
    positions: HashMap<String, usize>,
}

/// A predicted word, and the position of its item.
pub type Aligned = (usize, Occurrence);

impl GoldFile {
    /// Occurrences with one id merge if they are lines of a key file, which have no word.
    pub fn new(name: &str, occurrences: Vec<Occurrence>, problems: &mut Problems) -> Self {
        let mut gold = Self { name: name.to_owned(), items: Vec::new(), positions: HashMap::default() };
        for occurrence in occurrences {
            let next = gold.items.len();
            let position = occurrence.id.clone().map_or(next, |id| *gold.positions.entry(id).or_insert(next));
            match gold.items.get_mut(position) {
                None => gold.items.push(occurrence),
                Some(first) if first.word.is_empty() => first.senses.extend(occurrence.senses),
                Some(_) => {
                    let message = format!(
                        "the id {} is already on line {}",
                        quoted(&gold.id_of(position)),
                        gold.items[position].line
                    );
                    problems.push(Problem::at(name, occurrence.line, message));
                }
            }
        }
        for item in &mut gold.items {
            item.senses.sort_unstable();
            item.senses.dedup();
        }
        gold
    }

    /// An item's id, or else its position from 1.
    pub fn id_of(&self, position: usize) -> String {
        self.items[position].id.clone().unwrap_or_else(|| (position + 1).to_string())
    }

    /// An item's word among its neighbours, and where it lies there.
    pub fn context(&self, position: usize) -> (String, Range<usize>) {
        const NEIGHBOURS: usize = 12;
        let before = position.min(NEIGHBOURS);
        let words = self.items[position - before..].iter().take(before + 1 + NEIGHBOURS);
        let (text, mut ranges) = spaced(words.map(|item| item.word.as_str()));
        (text, ranges.swap_remove(before))
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Aligns by id where both files have ids, and otherwise by position. It never looks at the gold's
    /// senses: in running text, even which words have one is secret.
    pub fn align(&self, file: &str, found: Vec<Occurrence>, findings: &mut Findings) -> Vec<Aligned> {
        let by_id = !self.positions.is_empty() && found.iter().all(|occurrence| occurrence.id.is_some());
        let aligned =
            if by_id { self.by_id(file, found, findings) } else { self.by_position(file, found, findings) };
        let mut run = 0;
        for (index, (position, occurrence)) in aligned.iter().enumerate() {
            let item = &self.items[*position];
            run = if same_word(item, occurrence) { 0 } else { run + 1 };
            if run == SHIFT {
                let (position, first) = &aligned[index + 1 - SHIFT];
                let difference = difference(&self.items[*position], first);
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

    fn by_id(&self, file: &str, found: Vec<Occurrence>, findings: &mut Findings) -> Vec<Aligned> {
        let first = found.first().map(|first| (first.line, quoted(first.id.as_deref().unwrap_or(""))));
        let mut present = vec![false; self.items.len()];
        let mut aligned = Vec::with_capacity(found.len());
        for occurrence in found {
            let id = occurrence.id.as_deref().unwrap_or("");
            match self.position(id) {
                Some(position) => {
                    present[position] = true;
                    aligned.push((position, occurrence));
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
        let Some(example) = missing().filter_map(|(item, _)| item.id.as_deref()).min().map(quoted) else {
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

    fn by_position(&self, file: &str, found: Vec<Occurrence>, findings: &mut Findings) -> Vec<Aligned> {
        if found.len() == self.items.len() {
            return found.into_iter().enumerate().collect();
        }
        let counts = format!("expected {} tokens, found {}", self.items.len(), found.len());
        findings.errors.push(
            match self.items.iter().zip(&found).find(|(item, found)| !same_word(item, found)) {
                Some((item, first)) => Problem::at(
                    file,
                    first.line,
                    format!("{counts}; here is the first difference: {}", difference(item, first)),
                ),
                None => {
                    let last = found.get(self.items.len()).or(found.last());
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
fn same_word(item: &Occurrence, found: &Occurrence) -> bool {
    item.word.is_empty() || found.word.is_empty() || same_text(&item.word, &found.word)
}

fn difference(item: &Occurrence, found: &Occurrence) -> String {
    format!("expected the word {}, found {}", quoted(&item.word), quoted(&found.word))
}
