//! Scores and the tables behind them, in a form that any interface can render.

use compact_str::CompactString;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub scores: Scores,
    pub counts: Option<Counts>,
    pub tables: Vec<Table>,
    pub confusion: Option<Confusion>,
}

/// The columns in which the kinds count a row's gold.
const GOLD_COUNTS: [&str; 2] = ["gold", "POS"];

impl Report {
    /// For a part of the gold. A predicted label is spelled as the whole gold spells it, so naming one that the
    /// part lacks would tell whether the rest has it.
    pub fn without_absent_labels(mut self) -> Self {
        for table in &mut self.tables {
            if let Some(gold) = table.columns.iter().position(|column| GOLD_COUNTS.contains(&&*column.name)) {
                table.rows.retain(|row| row.values[gold] != Some(0.0));
            }
        }
        Self { confusion: self.confusion.map(Confusion::with_absent_labels_as_one), ..self }
    }
}

/// Values by measure, primary first. `None` is undefined; every other value is finite.
///
/// A leaderboard reads and copies thousands of these, so the names take no allocation of their own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores(Vec<(CompactString, Option<f64>)>);

impl Scores {
    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|(measure, _)| *measure == name).and_then(|(_, value)| value)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}

impl<Name: AsRef<str>> FromIterator<(Name, Option<f64>)> for Scores {
    fn from_iter<I: IntoIterator<Item = (Name, Option<f64>)>>(scores: I) -> Self {
        // Adding zero turns -0.0, the sum of no numbers, into 0.0.
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite()).map(|value| value + 0.0);
        Self(scores.into_iter().map(|(name, value)| (name.as_ref().into(), finite(value))).collect())
    }
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Scores {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> serde::de::Visitor<'de> for InOrder {
            type Value = Scores;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("scores by name")
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(self, mut map: M) -> Result<Scores, M::Error> {
                std::iter::from_fn(|| map.next_entry::<CompactString, Option<f64>>().transpose()).collect()
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

/// MUC's tallies: correct, partial, incorrect, missing, spurious, noncommittal, possible and actual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub cor: u64,
    pub par: u64,
    pub inc: u64,
    pub mis: u64,
    pub spu: u64,
    pub non: u64,
    pub pos: u64,
    pub act: u64,
}

/// Results by label or by slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    /// One for each of a row's values; the rows' labels have no column here.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
}

impl Column {
    pub fn count(name: &str) -> Self {
        Self { name: name.to_owned(), kind: ColumnKind::Count }
    }

    pub fn fraction(name: &str) -> Self {
        Self { name: name.to_owned(), kind: ColumnKind::Fraction }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    Count,
    Fraction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    pub values: Vec<Option<f64>>,
}

/// `counts[gold][predicted]`, both in the order of `labels`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    pub labels: Vec<String>,
    pub counts: Vec<Vec<u64>>,
}

impl Confusion {
    fn with_absent_labels_as_one(self) -> Self {
        let (present, absent): (Vec<usize>, Vec<usize>) =
            (0..self.labels.len()).partition(|&gold| self.counts[gold].iter().any(|&count| count > 0));
        let mut groups: Vec<(String, Vec<usize>)> =
            present.into_iter().map(|label| (self.labels[label].clone(), vec![label])).collect();
        if !absent.is_empty() {
            groups.push(("(other)".to_owned(), absent));
        }
        let row = |gold: usize| {
            groups
                .iter()
                .map(|(_, members)| members.iter().map(|&taken| self.counts[gold][taken]).sum())
                .collect()
        };
        let counts = groups.iter().map(|(_, members)| row(members[0])).collect();
        Self { labels: groups.into_iter().map(|(label, _)| label).collect(), counts }
    }
}
