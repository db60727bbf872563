//! The greedy ROUGE oracle. It reads the references, so it makes training labels and a bound, never a baseline.

use foldhash::HashMap;
use tallyard_scorer::worksheet::read_table_as;
use tallyard_scorer::{Files, Problem, Problems, RougeOptions, RougeVariant, rouge};

use super::Query;
use crate::Progress;

const LABELS_FILE: &str = "sentences.csv";

#[derive(Clone, Copy, Debug)]
pub struct Oracle {
    /// Its F is what a sentence must raise.
    pub variant: RougeVariant,
    /// A query gets no labels unless it ends above this, since its paper hardly holds the definition.
    pub threshold: Option<f64>,
}

pub struct OracleRun {
    /// One table, with a row and a label for each sentence of the queries that are kept.
    pub labels: Files,
    pub queries: usize,
    pub kept: usize,
    /// The mean F of the chosen sentences, over all the queries.
    pub bounds: [(RougeVariant, f64); 3],
}

impl Oracle {
    /// `papers` are tables with `id`, `term` and `paper`, and `references` tables with `id` and `text`.
    pub fn run(
        &self,
        papers: &Files,
        references: &Files,
        progress: &dyn Fn(Progress),
    ) -> Result<OracleRun, Problems> {
        let queries = read_queries(papers, references)?;
        let mut bounds =
            [RougeVariant::L, RougeVariant::N(1), RougeVariant::N(2)].map(|variant| (variant, 0.0));
        let (mut table, mut kept) = (csv::Writer::from_writer(Vec::new()), 0);
        let mut write = |row: [&str; 5]| table.write_record(row).expect("memory takes every write");
        write(["id", "query", "term", "sentence", "label"]);
        for (done, (id, query, reference)) in (1..).zip(&queries) {
            let (chosen, is_kept) = self.choose(query, reference);
            for (variant, bound) in &mut bounds {
                *bound += f_score(*variant, reference, &query.text(&chosen)) / queries.len() as f64;
            }
            if is_kept {
                kept += 1;
                for (number, (sentence, label)) in
                    (1..).zip(query.sentences.iter().zip(query.labels(&chosen)))
                {
                    write([&format!("{id}.{number}"), id, &query.term, sentence, label]);
                }
            }
            progress(Progress { stage: "Labelling sentences", done, total: queries.len() });
        }
        let table = table.into_inner().expect("memory takes every write");
        let labels = Files::from_iter([(LABELS_FILE.to_owned(), table.into())]);
        Ok(OracleRun { labels, queries: queries.len(), kept, bounds })
    }

    /// One pass in the paper's order, keeping each sentence that raises the score. Also says whether the
    /// query passes the threshold.
    pub(super) fn choose(&self, query: &Query, reference: &str) -> (Vec<usize>, bool) {
        let (mut chosen, mut best) = (Vec::new(), 0.0);
        for position in 0..query.sentences.len() {
            chosen.push(position);
            let score = f_score(self.variant, reference, &query.text(&chosen));
            if score > best {
                best = score;
            } else {
                chosen.pop();
            }
        }
        (chosen, self.threshold.is_none_or(|threshold| best > threshold))
    }
}

fn f_score(variant: RougeVariant, reference: &str, extract: &str) -> f64 {
    rouge(variant, reference, extract, RougeOptions::default()).f1
}

/// Each query's id, paper and reference.
fn read_queries(papers: &Files, references: &Files) -> Result<Vec<(String, Query, String)>, Problems> {
    let repeated = |id: &str| format!("the id {id:?} is repeated");
    let mut texts = HashMap::default();
    for (name, bytes) in references.iter() {
        read_table_as(name, bytes, ["id", "text"], |[id, text]| {
            texts.insert(id.clone(), Some(text)).map_or(Ok(()), |_| Err(repeated(&id)))
        })?;
    }
    let mut queries = Vec::new();
    for (name, bytes) in papers.iter() {
        queries.extend(read_table_as(name, bytes, ["id", "term", "paper"], |[id, term, paper]| {
            let unused = texts.get_mut(&id).ok_or_else(|| format!("the id {id:?} has no reference"))?;
            let reference = unused.take().ok_or_else(|| repeated(&id))?;
            Ok((id, Query::new(term, &paper), reference))
        })?);
    }
    if queries.is_empty() {
        return Err(Problem::new("the input has no queries").into());
    }
    Ok(queries)
}
