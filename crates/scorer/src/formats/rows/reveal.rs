//! Finds the gold's answers in other files, even if those were renamed, joined or lightly edited.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

use super::{Layout, Rows, folded};
use crate::Files;
use crate::formats::plain;
use crate::revelation::Agreement;

impl Rows {
    /// The files that have the answers in any column. `is_common` says whether a gold row has the most
    /// common answer, and `is_answer` whether a cell holds a gold row's answer.
    pub fn revealed_by(
        &self,
        files: &Files,
        is_common: impl Fn(usize) -> bool,
        is_answer: impl Fn(usize, &str) -> bool,
    ) -> Vec<String> {
        let gold: Vec<u64> = (0..self.len()).map(|row| fingerprint(self.text(row))).collect();
        let mut passages: HashMap<&[u64], usize> = HashMap::default();
        for file in &self.files {
            for row in file.rows.clone() {
                passages.entry(self.passage(&gold[row..file.rows.end])).or_insert(row);
            }
        }
        let reveals = |text: &str| {
            let mut found = Vec::new();
            self.layout.read(text, |row| found.push(fingerprint(row.text)));
            let mut columns: Vec<Agreement> = Vec::new();
            let (mut position, mut matched, mut current) = (0, 0, None::<usize>);
            self.layout.read(text, |row| {
                let following =
                    current.map(|before| before + 1).filter(|&next| gold.get(next) == Some(&found[position]));
                current = following.or_else(|| passages.get(self.passage(&found[position..])).copied());
                position += 1;
                let Some(number) = current else { return };
                matched += 1;
                for (column, cell) in row.columns_from_last().enumerate() {
                    columns.resize(columns.len().max(column + 1), Agreement::default());
                    columns[column].add(is_common(number), is_answer(number, cell));
                }
            });
            // Training data shares a stock phrase with the gold here and there, and is no leak for that.
            let size = found.len().min(self.len());
            2 * matched >= size && columns.iter().any(|column| column.reveals(size))
        };
        let revealing =
            files.iter().filter(|(name, bytes)| plain::decode(name, bytes).is_ok_and(|text| reveals(&text)));
        revealing.map(|(name, _)| name.to_owned()).collect()
    }

    /// Enough of the first rows to tell where in the gold they are.
    fn passage<'a>(&self, rows: &'a [u64]) -> &'a [u64] {
        &rows[..rows.len().min(if self.layout == Layout::Tokens { 8 } else { 1 })]
    }
}

fn fingerprint(text: &str) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    folded(text).for_each(|character| character.hash(&mut hasher));
    hasher.finish()
}
