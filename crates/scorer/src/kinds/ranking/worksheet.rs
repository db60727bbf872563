//! Rankings as a system sees them: relevant documents to learn from, and queries to answer.

use indexmap::IndexSet;

use crate::files::base_name;
use crate::formats::{plain, trec};
use crate::worksheet::{Example, Ranker, Rankings};
use crate::{Files, Problem, Problems};

/// An input whose name has one of these words lists the documents.
const COLLECTION: [&str; 3] = ["documents", "collection", "corpus"];

pub(super) struct Queries;

/// Each line starts with an id. A header is left out.
fn ids(files: &Files) -> Result<IndexSet<String>, Problem> {
    let is_heading = |id: &str| {
        let headings = ["id", "qid", "query", "query_id", "docid", "docno", "doc_id", "document"];
        headings.iter().any(|heading| id.eq_ignore_ascii_case(heading))
    };
    let mut ids = IndexSet::new();
    for (name, bytes) in files.iter() {
        let text = plain::decode(name, bytes)?;
        let firsts =
            plain::lines(&text).filter_map(|(line, row)| Some((line, row.split_whitespace().next()?)));
        for (line, id) in firsts.skip_while(|(_, id)| is_heading(id)) {
            if id.starts_with(['{', '[', '<']) {
                return Err(Problem::at(name, line, "expected an id, then a tab and any text, on each line"));
            }
            ids.insert(id.to_owned());
        }
    }
    Ok(ids)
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
