//! A copy of the columns for each group of units. A copy's tally is `@`, the group's name, a space and the tally.

use super::{ColumnId, Columns, Statistics, StatisticsBuilder};

/// The tally that counts a group's units.
pub(crate) const MEMBERS: &str = "members";

fn prefix(group: &str) -> String {
    format!("@{group} ")
}

impl Columns {
    /// A group's columns under their plain names. They keep their positions, so they read the same totals.
    pub(crate) fn of_group(&self, group: &str) -> Self {
        let (prefix, mut view) = (prefix(group), Self { watcher: self.watcher.clone(), ..Self::default() });
        for ((label, tally), position) in self.iter().zip(0..) {
            if let Some(tally) = tally.strip_prefix(&prefix) {
                view.add(label, tally, position);
            }
        }
        view
    }
}

impl Statistics {
    /// Adds the groups' columns. Each group has a name and the statistics that it copies, and `groups_of` gives
    /// a unit's places in that list, each with the unit's row in those statistics.
    pub(crate) fn with_groups<Places: Iterator<Item = (usize, usize)>>(
        &self,
        groups: &[(&str, &Statistics)],
        groups_of: impl Fn(usize) -> Places,
    ) -> Self {
        let mut builder = StatisticsBuilder::default();
        let own: Vec<_> = self.columns.iter().map(|(label, tally)| builder.column(label, tally)).collect();
        let mut copies: Vec<(ColumnId, Vec<ColumnId>)> = Vec::new();
        for (group, source) in groups {
            let prefix = prefix(group);
            let mut copy = |(label, tally): (&str, &str)| builder.column(label, &format!("{prefix}{tally}"));
            copies.push((copy(("", MEMBERS)), source.columns.iter().map(copy).collect()));
        }
        for unit in 0..self.unit_count() {
            self.unit(unit).for_each(|(column, value)| builder.add(own[column], value));
            for (group, row) in groups_of(unit) {
                let (members, columns) = &copies[group];
                builder.add(*members, 1.0);
                groups[group].1.unit(row).for_each(|(column, value)| builder.add(columns[column], value));
            }
            builder.end_unit();
        }
        Self { whole_set: self.whole_set.clone(), ..builder.finish() }
    }

    /// Units without any column.
    pub(crate) fn blank(unit_count: usize) -> Self {
        Self { unit_ends: vec![0; unit_count], ..Self::default() }
    }

    /// Those of `units` that are in a group, as statistics of their own, and their places in `units`.
    pub(crate) fn of_group(&self, group: &str, units: &[usize]) -> (Self, Vec<usize>) {
        let (prefix, mut builder) = (prefix(group), StatisticsBuilder::default());
        let members = self.columns.find("", &format!("{prefix}{MEMBERS}"));
        let plain = |(label, tally): (&str, &str)| Some(builder.column(label, tally.strip_prefix(&prefix)?));
        let columns: Vec<Option<ColumnId>> = self.columns.iter().map(plain).collect();
        let mut kept = Vec::new();
        for (place, &unit) in units.iter().enumerate() {
            if self.value(unit, members) > 0.0 {
                let cells = self.unit(unit).filter_map(|(column, value)| Some((columns[column]?, value)));
                cells.for_each(|(column, value)| builder.add(column, value));
                builder.end_unit();
                kept.push(place);
            }
        }
        (builder.finish(), kept)
    }
}
