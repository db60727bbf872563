//! MUC's tallies and measures, which spans and templates share.

use std::ops::AddAssign;

use crate::fractions::{Hits, ratio};
use crate::statistics::{ColumnId, StatisticsBuilder};
use crate::{Column, Columns, Counts, Formula, Measure, Report, Row, Statistics, Table};

/// How the fills of a slot fared. The counts are reals because units can be weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tallies {
    /// Pairs with full credit.
    pub cor: f64,
    /// Pairs with half credit.
    pub par: f64,
    /// Pairs with no credit.
    pub inc: f64,
    /// Required gold fills with no partner.
    pub mis: f64,
    /// Predicted fills with no partner.
    pub spu: f64,
    /// Empty or optional gold left unanswered. It enters no measure.
    pub non: f64,
}

impl Tallies {
    pub fn pos(self) -> f64 {
        self.cor + self.par + self.inc + self.mis
    }

    pub fn act(self) -> f64 {
        self.cor + self.par + self.inc + self.spu
    }

    pub fn hits(self) -> Hits {
        Hits { correct: self.cor + self.par / 2.0, predicted: self.act(), gold: self.pos() }
    }

    fn substituted(self) -> f64 {
        self.inc + self.par / 2.0
    }

    fn errors(self) -> f64 {
        self.substituted() + self.mis + self.spu
    }

    fn to_array(self) -> [f64; 6] {
        [self.cor, self.par, self.inc, self.mis, self.spu, self.non]
    }

    fn counts(self) -> Counts {
        let [cor, par, inc, mis, spu, non] = self.to_array().map(|count| count.round() as u64);
        Counts { cor, par, inc, mis, spu, non, pos: cor + par + inc + mis, act: cor + par + inc + spu }
    }
}

impl AddAssign for Tallies {
    fn add_assign(&mut self, other: Self) {
        self.cor += other.cor;
        self.par += other.par;
        self.inc += other.inc;
        self.mis += other.mis;
        self.spu += other.spu;
        self.non += other.non;
    }
}

const NAMES: [&str; 6] = ["cor", "par", "inc", "mis", "spu", "non"];

/// The six columns of one set of tallies. Its `family` keeps it apart from other sets with the same label.
#[derive(Clone, Copy)]
pub(crate) struct TallyColumns([ColumnId; 6]);

impl TallyColumns {
    pub fn new(statistics: &mut StatisticsBuilder, label: &str, family: &str) -> Self {
        Self(NAMES.map(|tally| statistics.column(label, &format!("{family}_{tally}"))))
    }

    pub fn find(columns: &Columns, label: &str, family: &str) -> Self {
        Self(NAMES.map(|tally| columns.find(label, &format!("{family}_{tally}"))))
    }

    /// Adds to the current unit.
    #[inline]
    pub fn add(&self, statistics: &mut StatisticsBuilder, tallies: Tallies) {
        for (column, count) in self.0.into_iter().zip(tallies.to_array()) {
            if count != 0.0 {
                statistics.add(column, count);
            }
        }
    }

    #[inline]
    pub fn of(&self, totals: &[f64]) -> Tallies {
        let [cor, par, inc, mis, spu, non] = self.0.map(|column| column.of(totals));
        Tallies { cor, par, inc, mis, spu, non }
    }
}

/// The columns of one slot. The total has its own, so a measure costs the same however many slots there are.
#[derive(Clone, Copy)]
pub(crate) struct SlotColumns {
    slot: TallyColumns,
    total: TallyColumns,
}

impl SlotColumns {
    /// The score table lists slots in the order of these calls.
    pub fn new(statistics: &mut StatisticsBuilder, slot: &str) -> Self {
        Self {
            total: TallyColumns::new(statistics, "", "all"),
            slot: TallyColumns::new(statistics, slot, "slot"),
        }
    }

    /// Adds to the slot and to the total, in the current unit.
    #[inline]
    pub fn add(&self, statistics: &mut StatisticsBuilder, tallies: Tallies) {
        self.slot.add(statistics, tallies);
        self.total.add(statistics, tallies);
    }
}

fn total_columns(columns: &Columns) -> TallyColumns {
    TallyColumns::find(columns, "", "all")
}

/// Each slot's name and columns, in order.
pub(crate) fn slots(columns: &Columns) -> impl Iterator<Item = (&str, TallyColumns)> {
    columns.with_tally("slot_cor").map(|slot| (slot, TallyColumns::find(columns, slot, "slot")))
}

/// Each slot's name and tallies, in order.
pub(crate) fn by_slot<'a>(
    columns: &'a Columns,
    totals: &'a [f64],
) -> impl Iterator<Item = (&'a str, Tallies)> {
    slots(columns).map(|(slot, tallies)| (slot, tallies.of(totals)))
}

struct Definition {
    name: &'static str,
    /// Its heading in the score table.
    heading: &'static str,
    formula: &'static str,
    value: fn(Tallies) -> Option<f64>,
}

const RECALL: Definition = Definition {
    name: "recall",
    heading: "REC",
    formula: "(COR + PAR/2) / POS",
    value: |tallies| Some(tallies.hits().recall()),
};

const PRECISION: Definition = Definition {
    name: "precision",
    heading: "PRE",
    formula: "(COR + PAR/2) / ACT",
    value: |tallies| Some(tallies.hits().precision()),
};

const F_MEASURES: [Definition; 3] = [
    Definition {
        name: "f1",
        heading: "P&R",
        formula: "MUC's P&R: (2·COR + PAR) / (POS + ACT)",
        value: |tallies| Some(tallies.hits().f1()),
    },
    Definition {
        name: "f0.5",
        heading: "2P&R",
        formula: "MUC's 2P&R, which favours precision: 1.25·(COR + PAR/2) / (POS/4 + ACT)",
        value: |tallies| Some(tallies.hits().f_beta(0.5)),
    },
    Definition {
        name: "f2",
        heading: "P&2R",
        formula: "MUC's P&2R, which favours recall: 5·(COR + PAR/2) / (4·POS + ACT)",
        value: |tallies| Some(tallies.hits().f_beta(2.0)),
    },
];

/// An error rate over nothing is undefined: 0 would be the best score there is.
const ERROR_RATES: [Definition; 5] = [
    Definition {
        name: "und",
        heading: "UND",
        formula: "Undergeneration: MIS / POS",
        value: |tallies| ratio(tallies.mis, tallies.pos()),
    },
    Definition {
        name: "ovg",
        heading: "OVG",
        formula: "Overgeneration: SPU / ACT",
        value: |tallies| ratio(tallies.spu, tallies.act()),
    },
    Definition {
        name: "sub",
        heading: "SUB",
        formula: "Substitution: (INC + PAR/2) / (COR + PAR + INC)",
        value: |tallies| ratio(tallies.substituted(), tallies.cor + tallies.par + tallies.inc),
    },
    Definition {
        name: "err",
        heading: "ERR",
        formula: "Error per response fill: (INC + PAR/2 + MIS + SPU) / (POS + SPU)",
        value: |tallies| ratio(tallies.errors(), tallies.pos() + tallies.spu),
    },
    Definition {
        name: "ser",
        heading: "SER",
        formula: "Slot error rate, which can exceed 1: (INC + PAR/2 + MIS + SPU) / POS",
        value: |tallies| ratio(tallies.errors(), tallies.pos()),
    },
];

/// In the order of the classic score table.
fn definitions() -> impl Iterator<Item = Definition> {
    [RECALL, PRECISION].into_iter().chain(ERROR_RATES).chain(F_MEASURES)
}

/// `f1`, `precision` and `recall`, then the other F weights and the error rates.
pub(crate) fn measures() -> Vec<Measure> {
    let [f1, favouring_precision, favouring_recall] = F_MEASURES;
    let scores = [f1, PRECISION, RECALL, favouring_precision, favouring_recall];
    let scores = scores.map(|score| Measure::new(score.name, score.formula, "0"));
    let rates = ERROR_RATES.map(|rate| Measure::new(rate.name, rate.formula, "undefined").lower_is_better());
    scores.into_iter().chain(rates).collect()
}

/// One of [`measures`], over all slots.
pub(crate) fn formula(measure: &str, columns: &Columns) -> Option<Formula> {
    let value = definitions().find(|definition| definition.name == measure)?.value;
    let total = total_columns(columns);
    Some(Box::new(move |totals| value(total.of(totals))))
}

/// Each unit's F1 over all slots.
pub(crate) fn credits(statistics: &Statistics) -> Vec<f64> {
    let total = total_columns(statistics.columns());
    statistics.map_units(|row| total.of(row).hits().credit())
}

/// The classic MUC score table, with these rows.
pub(crate) fn table<'a>(title: &str, rows: impl IntoIterator<Item = (&'a str, Tallies)>) -> Table {
    let counts = ["POS", "ACT", "COR", "PAR", "INC", "MIS", "SPU", "NON"].map(Column::count);
    let fractions = definitions().map(|definition| Column::fraction(definition.heading));
    let row = |(label, tallies): (&str, Tallies)| {
        let counts = [tallies.pos(), tallies.act()].into_iter().chain(tallies.to_array()).map(Some);
        let fractions = definitions().map(|definition| (definition.value)(tallies));
        Row { label: label.to_owned(), values: counts.chain(fractions).collect() }
    };
    Table {
        title: title.to_owned(),
        columns: counts.into_iter().chain(fractions).collect(),
        rows: rows.into_iter().map(row).collect(),
    }
}

/// The total counts, and the score table with a row for each slot and one for all.
///
/// Unless the slots are declared, a slot is shown only where it occurs, so one part of the gold tells nothing
/// of another.
pub(crate) fn details(columns: &Columns, totals: &[f64], is_declared: bool) -> Report {
    let total = total_columns(columns).of(totals);
    let slots = by_slot(columns, totals).filter(|(_, tallies)| is_declared || *tallies != Tallies::default());
    let rows = slots.chain([("ALL SLOTS", total)]);
    Report { counts: Some(total.counts()), tables: vec![table("MUC scores", rows)], ..Report::default() }
}
