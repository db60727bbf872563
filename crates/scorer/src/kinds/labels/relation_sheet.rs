//! Relations as questions and answers.
//!
//! The question is a mention's tag. Ids mean nothing in another file, so the answer is the relation and
//! how many mentions away its root is, such as `AKA -1`, or the relation alone.

use foldhash::HashMap;

use crate::worksheet::{Example, Items, Layout, Row, read_rows};
use crate::{Files, Problem, Problems};

pub(super) struct RelationSheet {
    pub no_relation: String,
}

/// A row's tag, id and any further columns.
fn annotation(row: &Row) -> &[String] {
    let is_tag = |cell: &String| cell == "O" || cell.starts_with("B-") || cell.starts_with("I-");
    let tag = row.cells[1..].iter().rposition(is_tag);
    tag.map_or(&[], |tag| &row.cells[tag + 1..])
}

/// The rows of a file, and the first row of each mention.
fn read(name: &str, bytes: &[u8], columns: &[&str]) -> Result<(Vec<Row>, Vec<usize>), Problems> {
    let rows = read_rows(Layout::Tokens, name, bytes)?;
    let short = rows.iter().filter(|row| annotation(row).len() < columns.len());
    let message = format!("expected a row that ends with: {}", columns.join(", "));
    short.map(|row| Problem::at(name, row.line, &message)).collect::<Problems>().into_result(())?;
    let starts = |&row: &usize| {
        let own = annotation(&rows[row]);
        own[0] != "O" && (row == 0 || annotation(&rows[row - 1])[1] != own[1])
    };
    let mentions = (0..rows.len()).filter(starts).collect();
    Ok((rows, mentions))
}

impl Items for RelationSheet {
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let mut examples = Vec::new();
        for (name, bytes) in files.iter() {
            let (rows, mentions) = read(name, bytes, &["BIO tag", "id", "root id", "relation"])?;
            let mentions = (0isize..).zip(mentions.iter().map(|&row| annotation(&rows[row])));
            let numbers: HashMap<&String, isize> =
                mentions.clone().map(|(number, own)| (&own[1], number)).collect();
            examples.extend(mentions.map(|(number, own)| {
                Example {
                    question: own[0].clone(),
                    answer: numbers
                        .get(&own[2])
                        .map_or(own[3].clone(), |root| format!("{} {}", own[3], root - number)),
                }
            }));
        }
        Ok(examples)
    }

    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let mut prediction = Files::default();
        for (name, bytes) in inputs.iter() {
            let (rows, mentions) = read(name, bytes, &["BIO tag", "id"])?;
            let mut links = HashMap::default();
            for (number, &row) in mentions.iter().enumerate() {
                let (own, link) = (annotation(&rows[row]), |answer: String| {
                    let (relation, distance) = answer.split_once(' ')?;
                    let root = *mentions.get(number.checked_add_signed(distance.parse().ok()?)?)?;
                    Some((annotation(&rows[root])[1].clone(), relation.to_owned()))
                });
                links.extend(link(answer(&own[0])).map(|link| (&own[1], link)));
            }
            let columns = |row: usize| {
                let own = annotation(&rows[row]);
                let unlinked = || ("-1".to_owned(), self.no_relation.clone());
                let (root, relation) = links.get(&own[1]).cloned().unwrap_or_else(unlinked);
                [own[0].clone(), own[1].clone(), root, relation]
            };
            prediction.insert(name, Layout::Tokens.write_rows(&rows, columns));
        }
        Ok(prediction)
    }
}
