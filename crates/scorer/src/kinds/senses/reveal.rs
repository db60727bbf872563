//! Whether a file that participants get has the gold's senses.

use super::Senses;
use super::items::GoldFile;
use crate::formats::plain;
use crate::formats::senses::columns::SenseColumn;
use crate::revelation::{Agreement, most_common};

impl Senses {
    /// Compares, under the gold file's ids or positions, the senses that `candidates` offers.
    fn is_revealed<'a>(&self, gold: &GoldFile, candidates: impl Iterator<Item = (usize, &'a str)>) -> bool {
        let common = most_common(gold.items.iter().filter_map(|item| item.senses().next()));
        let mut agreement = Agreement::default();
        for (position, sense) in candidates {
            let item = gold.items.at(position);
            if let Some(first) = item.senses().next() {
                let sense = self.without_prefix(sense);
                agreement.add(Some(first) == common, item.senses().any(|known| known == sense));
            }
        }
        agreement.reveals(gold.items.iter().filter(|item| item.has_senses()).count())
    }

    /// Ids may repeat from file to file, so each gold file is tried: by position in the scorer's own
    /// format, and by the id in the first column with each other column.
    pub(super) fn reveals(&self, gold: &[GoldFile], file: &str, bytes: &[u8]) -> bool {
        let tokens = self.format.read(file, bytes, SenseColumn::Required).unwrap_or_default();
        let answers =
            || tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.senses().next()?)));
        if gold.iter().any(|gold| gold.items.len() == tokens.len() && self.is_revealed(gold, answers())) {
            return true;
        }
        const MOST_COLUMNS: usize = 16;
        let text = plain::decode_composed(file, bytes).unwrap_or_default();
        let cells = |row| str::split(row, ['\t', ' ', ',', ';', '|']).take(MOST_COLUMNS).collect();
        let rows: Vec<Vec<&str>> = plain::lines(&text).map(|(_, row)| cells(row)).collect();
        gold.iter().any(|gold| {
            let rows: Vec<_> =
                rows.iter().filter_map(|row| Some((gold.position(row.first()?)?, row))).collect();
            let column =
                |column: usize| rows.iter().filter_map(move |&(at, row)| Some((at, *row.get(column)?)));
            !rows.is_empty() && (1..MOST_COLUMNS).any(|index| self.is_revealed(gold, column(index)))
        })
    }
}
