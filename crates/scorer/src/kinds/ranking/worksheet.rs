//! Rankings as a system sees them: relevant documents to learn from, and queries to answer.

use indexmap::IndexSet;

use crate::files::base_name;
use crate::formats::{plain, trec};
use crate::problem::quoted;
use crate::worksheet::{Example, Ranker, Rankings, has_column, read_lines, read_table_as};
use crate::{Files, Problem, Problems};

/// An input whose name has one of these words lists the documents.
const COLLECTION: [&str; 3] = ["documents", "collection", "corpus"];

const ID_COLUMNS: [&str; 7] = ["id", "_id", "qid", "query_id", "docid", "doc_id", "docno"];

pub(super) struct Queries;

/// Each file is a table with a column of ids, or has no header.
fn ids(files: &Files) -> Result<IndexSet<String>, Problems> {
    let mut ids = IndexSet::new();
    for (name, bytes) in files.iter() {
        match ID_COLUMNS.into_iter().find(|column| has_column(name, bytes, column)) {
            Some(column) => ids.extend(read_table_as(name, bytes, [column], |[id]| one_word(&id))?),
            None => ids.extend(first_cells(name, bytes)?),
        }
    }
    Ok(ids)
}

fn first_cells(name: &str, bytes: &[u8]) -> Result<Vec<String>, Problem> {
    let mut lines = read_lines(name, bytes)?;
    lines.retain(|(_, row)| !row.starts_with('#') && row.contains(char::is_alphanumeric));
    if lines.is_empty() {
        return Err(Problem::in_file(name, "this file lists no ids"));
    }
    let has_tabs = lines.iter().any(|(_, row)| row.trim().contains('\t'));
    let first = |row: &str| match row.split_once('\t') {
        Some((id, _)) if row.trim().contains('\t') => one_word(id.trim().trim_matches('"')),
        _ if has_tabs => {
            Err(format!("expected an id, a tab and a text as on other lines, found {}", quoted(row)))
        }
        _ => one_word(row.trim().split([' ', ',', ';']).next().unwrap_or_default().trim_matches('"')),
    };
    lines.iter().map(|(line, row)| first(row).map_err(|message| Problem::at(name, *line, message))).collect()
}

/// A run can hold no other id.
fn one_word(id: &str) -> Result<String, String> {
    if id.is_empty() || id.contains(char::is_whitespace) || id.starts_with(['{', '[', '<']) {
        return Err(format!("expected an id of one word, found {}", quoted(id)));
    }
    Ok(id.to_owned())
}

impl Rankings for Queries {
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let (mut examples, mut problems) = (Vec::new(), Problems::default());
        for (name, bytes) in files.iter() {
            trec::read_judgments(name, &plain::decode(name, bytes)?, &mut problems, |entry| {
                if entry.value > 0 {
                    examples.push(Example {
                        question: entry.query.to_owned(),
                        answer: entry.document.to_owned(),
                    });
                }
            });
        }
        problems.into_result(examples)
    }

    fn collection(&self, inputs: &Files) -> Result<Vec<String>, Problems> {
        Ok(ids(&inputs.filter(is_collection))?.into_iter().collect())
    }

    fn rank(&self, inputs: &Files, ranker: Ranker) -> Result<Files, Problems> {
        let queries = ids(&inputs.filter(|name| !is_collection(name)))?;
        if queries.is_empty() {
            return Err(Problem::new("the inputs list no queries").into());
        }
        let mut run = String::new();
        for query in &queries {
            let documents = ranker(query);
            for (rank, document) in (1..).zip(&documents) {
                run += &format!("{query} Q0 {document} {rank} {} baseline\n", documents.len() + 1 - rank);
            }
        }
        Ok(Files::from_iter([("run.txt".to_owned(), run.into())]))
    }
}

fn is_collection(path: &str) -> bool {
    COLLECTION.iter().any(|word| base_name(path).to_lowercase().contains(word))
}
