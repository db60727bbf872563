//! Tables of one value for each id. Rows align by id, and a missing, unknown or repeated id is refused.

use bytes::Bytes;
use indexmap::IndexSet;

use super::{Cell, Format, read_rows, without_zero_fraction};
use crate::pairing::{FileRules, pair_files};
use crate::problem::{Findings, quoted};
use crate::revelation::Agreement;
use crate::settings::Settings;
use crate::{ColumnValue, Files, Problem, Problems, SettingsError, Unit};

/// The names of the two columns.
#[derive(Clone)]
pub(crate) struct KeyedTable {
    id: String,
    value: String,
}

/// The gold's ids. Items are numbered through all its files, and each is a unit.
pub(crate) struct Items {
    id_column: String,
    files: Vec<ItemFile>,
}

struct ItemFile {
    name: String,
    /// For [`Items::column`].
    bytes: Bytes,
    first_item: usize,
    ids: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

impl ItemFile {
    /// Rows usually come in the gold's order, so `likely` spares a hash.
    fn position(&self, id: &str, likely: usize) -> Option<usize> {
        if self.ids.get_index(likely).is_some_and(|found| **found == *id) {
            return Some(likely);
        }
        self.ids.get_index_of(id).or_else(|| self.ids.get_index_of(without_zero_fraction(id)))
    }

    /// Gold is often sorted by label, so its own order must not reach participants.
    fn sorted_ids(&self, keep: impl Fn(usize) -> bool) -> Vec<&str> {
        let mut ids: Vec<&str> =
            self.ids.iter().enumerate().filter(|&(at, _)| keep(at)).map(|(_, id)| &**id).collect();
        ids.sort_unstable_by_key(|id| (id.len(), *id));
        ids
    }
}

impl Items {
    pub fn file_names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.name.clone()).collect()
    }

    /// Each item's cell in a column that scoring does not read.
    pub fn column(&self, name: &str) -> Result<Vec<ColumnValue>, Problems> {
        let (mut values, mut problems) = (Vec::new(), Problems::default());
        for file in &self.files {
            let mut found = vec![None; file.ids.len()];
            read_rows(&file.name, &file.bytes, &[&self.id_column, name], &mut problems, |row| {
                let text = row.get(1).text().map_err(|cause| format!("`{name}`: {cause}"))?.to_owned();
                if let Some(position) = file.ids.get_index_of(row.get(0).text()?) {
                    found[position] = Some(ColumnValue { text, line: row.line });
                }
                Ok(())
            });
            if found.iter().any(Option::is_none) && problems.is_empty() {
                problems.push(Problem::in_file(&file.name, format!("not every item has a `{name}`")));
            }
            values.extend(found.into_iter().flatten());
        }
        problems.into_result(values)
    }

    pub fn count(&self) -> usize {
        self.files.iter().map(|file| file.ids.len()).sum()
    }

    /// Each item's file and id.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().flat_map(|file| file.ids.iter().map(|id| (file.name.as_str(), &**id)))
    }

    pub fn units(&self) -> Vec<Unit> {
        let unit = |(file, id): (&str, &str)| Unit {
            id: id.to_owned(),
            file: file.to_owned(),
            document: [file, "#", id].concat(),
        };
        self.names().map(unit).collect()
    }
}

impl KeyedTable {
    /// Reads `format`, `id_column`, and the setting `value_key` (such as `label_column`).
    pub fn from_settings(
        settings: &mut Settings,
        value_key: &'static str,
        default: &str,
    ) -> Result<Self, SettingsError> {
        settings.choice("format", &[("table", ())])?;
        Self::with_columns(settings, value_key, default)
    }

    /// Like [`from_settings`](Self::from_settings), for a kind that reads `format` itself.
    pub fn with_columns(
        settings: &mut Settings,
        value_key: &'static str,
        default: &str,
    ) -> Result<Self, SettingsError> {
        let table = Self {
            id: settings.get("id_column", "id".to_owned())?,
            value: settings.get(value_key, default.to_owned())?,
        };
        if table.id.eq_ignore_ascii_case(&table.value) {
            return Err(SettingsError::new(value_key, format!("`{value_key}` and `id_column` must differ")));
        }
        Ok(table)
    }

    /// Markdown for participants. `value` says what the value column holds, such as "a number".
    pub fn describe(&self, value: &str) -> String {
        format!(
            "Send a table with one row for each item, in any order. The column `{}` holds the item's id, and `{}` \
             holds {value}. Other columns are ignored.\n\nThe table is CSV, TSV or xlsx with a header row, a JSON \
             list of objects, or JSON Lines, as the file's extension says.",
            self.id, self.value
        )
    }

    /// The ids, and one parsed value for each item.
    pub fn load_gold<T>(
        &self,
        files: &Files,
        mut parse: impl FnMut(Cell<'_>) -> Result<T, String>,
    ) -> Result<(Items, Vec<T>), Problems> {
        let (mut items, mut values, mut problems) =
            (Items { id_column: self.id.clone(), files: Vec::new() }, Vec::new(), Problems::default());
        for (name, bytes) in files.iter() {
            let mut file = ItemFile {
                name: name.to_owned(),
                bytes: bytes.clone(),
                first_item: values.len(),
                ids: IndexSet::default(),
            };
            let mut lines = Vec::new();
            read_rows(name, bytes, &[&self.id, &self.value], &mut problems, |row| {
                let id = self.id_of(row.get(0))?;
                if let (position, false) = file.ids.insert_full(id.into()) {
                    return Err(repeated(id, lines[position]));
                }
                lines.push(row.line);
                values.push(parse(row.get(1)).map_err(|cause| format!("`{}`: {cause}", self.value))?);
                Ok(())
            });
            if lines.is_empty() && problems.is_empty() {
                problems.push(Problem::in_file(name, "this table has no rows"));
            }
            items.files.push(file);
        }
        problems.into_result((items, values))
    }

    /// One parsed value for each of the gold's items, in their order, unless `findings` gets an error.
    pub fn align<T>(
        &self,
        items: &Items,
        prediction: &Files,
        findings: &mut Findings,
        mut parse: impl FnMut(Cell<'_>) -> Result<T, String>,
    ) -> Vec<T> {
        let names: Vec<&str> = items
            .files
            .iter()
            .map(|file| counterpart(&file.name, prediction).unwrap_or(&file.name))
            .collect();
        let mut values = Vec::new();
        for (file, pair) in
            items.files.iter().zip(pair_files(&names, prediction, FileRules::ALL_NEEDED, findings))
        {
            let Some((name, bytes)) = pair else { continue };
            let mut found: Vec<Option<T>> = file.ids.iter().map(|_| None).collect();
            self.visit(file, name, bytes, &[&self.id, &self.value], &mut findings.errors, |position, row| {
                found[position] =
                    Some(parse(row.get(1)).map_err(|cause| format!("`{}`: {cause}", self.value))?);
                Ok(())
            });
            values.extend(found.into_iter().flatten());
        }
        values
    }

    /// Hands over each row with its id's position, and reports unknown, repeated and missing ids.
    fn visit(
        &self,
        gold: &ItemFile,
        name: &str,
        bytes: &[u8],
        wanted: &[&str],
        problems: &mut Problems,
        mut each: impl FnMut(usize, &super::Row<'_>) -> Result<(), String>,
    ) {
        let mut lines = vec![0; gold.ids.len()];
        let mut likely = 0;
        let complete = read_rows(name, bytes, wanted, problems, |row| {
            let id = self.id_of(row.get(0))?;
            let position =
                gold.position(id, likely).ok_or_else(|| format!("no item has the id {}", quoted(id)))?;
            if lines[position] != 0 {
                return Err(repeated(id, lines[position]));
            }
            (lines[position], likely) = (row.line, position + 1);
            each(position, row)
        });
        let missing = gold.sorted_ids(|position| lines[position] == 0);
        if complete && !missing.is_empty() {
            const LISTED: usize = 10;
            let listed = missing.iter().take(LISTED).map(|id| quoted(id)).collect::<Vec<_>>().join(", ");
            let more = if missing.len() > LISTED { ", …" } else { "" };
            let message = format!("no row for {} of the {} ids: {listed}{more}", missing.len(), lines.len());
            problems.push(Problem::in_file(name, message));
        }
    }

    fn id_of<'a>(&self, cell: Cell<'a>) -> Result<&'a str, String> {
        match cell.text() {
            Ok("") => Err(format!("`{}` is empty", self.id)),
            id => id.map_err(|cause| format!("`{}`: {cause}", self.id)),
        }
    }

    /// A prediction that gives every item the same value, in the gold's format (CSV for a workbook).
    pub fn sample(&self, items: &Items, value: &str) -> Files {
        let mut files = Files::default();
        for file in &items.files {
            let rows: Vec<_> = file.sorted_ids(|_| true).into_iter().map(|id| [id, value]).collect();
            self.write(&mut files, &file.name, &rows);
        }
        files
    }

    pub(super) fn columns(&self) -> [&str; 2] {
        [&self.id, &self.value]
    }

    /// Adds a table of ids and values in the format that its name says, or as CSV.
    pub(super) fn write(&self, files: &mut Files, name: &str, rows: &[[&str; 2]]) {
        let objects = || {
            rows.iter().map(|[id, value]| serde_json::json!({ &self.id: id, &self.value: value }).to_string())
        };
        let delimited = |separator| {
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            for row in std::iter::once(self.columns()).chain(rows.iter().copied()) {
                writer.write_record(row).expect("rows of one width are written to memory");
            }
            writer.into_inner().expect("memory takes every write")
        };
        match Format::of(name) {
            Some(Format::Json) => {
                files.insert(name, format!("[\n{}\n]\n", objects().collect::<Vec<_>>().join(",\n")))
            }
            Some(Format::JsonLines) => {
                files.insert(name, objects().map(|object| object + "\n").collect::<String>())
            }
            Some(Format::Xlsx) => files.insert(format!("{}.csv", stem(name)), delimited(b',')),
            Some(Format::Tsv) => files.insert(name, delimited(b'\t')),
            Some(Format::Csv) | None => files.insert(name, delimited(b',')),
        }
    }

    /// Compares each gold file's ids with the input table of its name, or else with the one that fits best.
    /// Inputs that are not tables with ids, such as images, cannot be compared.
    pub fn check_inputs(&self, items: &Items, inputs: &Files) -> Problems {
        let has_ids = |name: &str| {
            inputs.get(name).is_some_and(|bytes| {
                read_rows(name, bytes, &[&self.id], &mut Problems::default(), |_| Ok(()))
            })
        };
        let tables = inputs.filter(has_ids);
        let mut problems = Problems::default();
        for file in &items.files {
            let namesake = counterpart(&file.name, &tables);
            let candidates =
                tables.iter().filter(|(name, _)| namesake.is_none_or(|namesake| namesake == *name));
            let differences = candidates.map(|(name, bytes)| {
                let mut differences = Problems::default();
                self.visit(file, name, bytes, &[&self.id], &mut differences, |_, _| Ok(()));
                differences
            });
            problems.extend(differences.min_by_key(Problems::total).unwrap_or_default());
        }
        problems
    }

    /// The tables that have the answers in any column. `is_common` says whether an item has the most common
    /// answer, and `is_answer` whether a cell holds an item's answer.
    pub fn revealed_by(
        &self,
        items: &Items,
        files: &Files,
        is_common: impl Fn(usize) -> bool,
        is_answer: impl Fn(usize, Cell<'_>) -> bool,
    ) -> Vec<String> {
        let reveals = |name: &str, bytes: &[u8], gold: &ItemFile| {
            let mut columns: Vec<Agreement> = Vec::new();
            read_rows(name, bytes, &[&self.id], &mut Problems::default(), |row| {
                let Some(position) = gold.position(row.get(0).text()?, 0) else { return Ok(()) };
                let item = gold.first_item + position;
                for (column, cell) in row.cells().enumerate() {
                    columns.resize(columns.len().max(column + 1), Agreement::default());
                    let equal = is_answer(item, cell);
                    if equal || cell.text() != Ok("") {
                        columns[column].add(is_common(item), equal);
                    }
                }
                Ok(())
            });
            columns.iter().any(|column| column.reveals(gold.ids.len()))
        };
        let revealing =
            files.iter().filter(|(name, bytes)| items.files.iter().any(|gold| reveals(name, bytes, gold)));
        revealing.map(|(name, _)| name.to_owned()).collect()
    }
}

/// Adds a table of two columns in the format that its name says, or as CSV.
pub(crate) fn write_pairs(files: &mut Files, name: &str, [id, value]: [&str; 2], rows: &[[&str; 2]]) {
    KeyedTable { id: id.to_owned(), value: value.to_owned() }.write(files, name, rows);
}

fn repeated(id: &str, first_line: usize) -> String {
    format!("the id {} is already on line {first_line}", quoted(id))
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').filter(|_| Format::of(name).is_some()).map_or(name, |(stem, _)| stem)
}

/// The file of this name, or else the only one that differs from it just in its table format.
fn counterpart<'a>(name: &str, files: &'a Files) -> Option<&'a str> {
    files.entry(name).map(|(name, _)| name).or_else(|| {
        let mut alike = files.names().filter(|other| stem(other) == stem(name));
        alike.next().filter(|_| alike.next().is_none())
    })
}
