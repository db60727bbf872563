//! Tables of one value for each id, read without a gold to follow.

use super::{KeyedTable, Row, read_rows};
use crate::worksheet::{Example, Items, Worksheet};
use crate::{Files, Problems};

/// The question is a row's other cells.
struct Sheet {
    table: KeyedTable,
    /// Joins the members of a list. Without one, they are alternatives, and the first is taken.
    separator: Option<char>,
}

impl KeyedTable {
    pub fn worksheet(&self, separator: Option<char>) -> Worksheet {
        Worksheet::Items(Box::new(Sheet { table: self.clone(), separator }))
    }
}

fn question(row: &Row) -> String {
    let others = row.cells().enumerate().filter(|(position, _)| !row.positions.contains(position));
    let mut cells: Vec<&str> = others.filter_map(|(_, cell)| cell.text().ok()).collect();
    // Training data and inputs may order their columns differently.
    cells.sort_unstable();
    cells.join("\t").trim().to_owned()
}

impl Sheet {
    fn answer_in(&self, row: &Row) -> Result<String, String> {
        let Some(members) = row.get(1).list() else { return Ok(row.get(1).text()?.to_owned()) };
        let members = members.map(|member| member.text()).collect::<Result<Vec<_>, _>>()?;
        Ok(match self.separator {
            Some(separator) => members.join(&separator.to_string()),
            None => members.first().copied().unwrap_or_default().to_owned(),
        })
    }
}

impl Items for Sheet {
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let (mut examples, mut problems) = (Vec::new(), Problems::default());
        for (name, bytes) in files.iter() {
            read_rows(name, bytes, &self.table.columns(), &mut problems, |row| {
                examples.push(Example { question: question(row), answer: self.answer_in(row)? });
                Ok(())
            });
        }
        problems.into_result(examples)
    }

    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let (mut prediction, mut problems) = (Files::default(), Problems::default());
        let columns = self.table.columns();
        for (name, bytes) in inputs.iter() {
            let has_answers = read_rows(name, bytes, &columns, &mut Problems::default(), |_| Ok(()));
            let mut rows = Vec::new();
            read_rows(
                name,
                bytes,
                if has_answers { &columns } else { &columns[..1] },
                &mut problems,
                |row| {
                    rows.push([row.get(0).text()?.to_owned(), answer(&question(row))]);
                    Ok(())
                },
            );
            let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(String::as_str)).collect();
            self.table.write(&mut prediction, name, &rows);
        }
        problems.into_result(prediction)
    }
}
