//! The gold of a ranking task, and a run joined to it.

use foldhash::HashMap;

use super::measures::Hit;
use crate::formats::{plain, trec};
use crate::problem::{Findings, quoted};
use crate::{Problem, Problems};

/// One qrels file.
pub struct Judgments {
    pub file: String,
    /// Sorted by id, since the file's order may follow the grades.
    pub queries: Vec<Query>,
    positions: HashMap<Box<str>, usize>,
}

pub struct Query {
    pub id: Box<str>,
    /// Only documents with a positive grade can change a score. They are kept from the highest.
    pub documents: Vec<Box<str>>,
    pub grades: Vec<i32>,
}

/// What a run retrieved for one query.
pub struct Results {
    /// For each of the query's graded documents, counted from 1.
    pub ranks: Vec<Option<u32>>,
    /// The first [`TOP`] documents.
    pub top: Vec<Box<str>>,
}

/// How many documents an explanation lists.
const TOP: usize = 10;

impl Results {
    /// In rank order.
    pub fn hits(&self, query: &Query) -> Vec<Hit> {
        let graded = self.ranks.iter().zip(&query.grades);
        let mut hits: Vec<Hit> =
            graded.filter_map(|(&rank, &grade)| Some(Hit { rank: rank?, grade })).collect();
        hits.sort_unstable_by_key(|hit| hit.rank);
        hits
    }
}

/// How finely scores are told apart before ties go to the document id.
#[derive(Clone, Copy)]
pub enum ScorePrecision {
    Single,
    Double,
}

struct Retrieved<'a> {
    document: &'a str,
    score: f64,
    line: usize,
}

impl Judgments {
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, Problems> {
        let text = plain::decode_composed(file, bytes)?;
        let mut problems = Problems::default();
        let mut by_query: HashMap<&str, Vec<trec::Entry<i32>>> = HashMap::default();
        trec::read_judgments(file, &text, &mut problems, |entry| {
            by_query.entry(entry.query).or_default().push(entry)
        });
        if by_query.is_empty() && problems.is_empty() {
            problems.push(Problem::in_file(file, "this file has no judgments"));
        }
        let mut by_query: Vec<_> = by_query.into_iter().collect();
        by_query.sort_unstable_by_key(|&(id, _)| id);

        let mut seen = HashMap::default();
        let mut queries = Vec::with_capacity(by_query.len());
        for (id, mut entries) in by_query {
            seen.clear();
            seen.shrink_to(2 * entries.len());
            entries.retain(|entry| match seen.insert(entry.document, (entry.value, entry.line)) {
                Some((grade, line)) if grade != entry.value => {
                    let (document, query) = (quoted(entry.document), quoted(id));
                    let message =
                        format!("document {document} has another relevance for query {query} on line {line}");
                    problems.push(Problem::at(file, entry.line, message));
                    false
                }
                earlier => earlier.is_none() && entry.value > 0,
            });
            entries.sort_by_key(|entry| std::cmp::Reverse(entry.value));
            let (documents, grades) =
                entries.iter().map(|entry| (entry.document.into(), entry.value)).unzip();
            queries.push(Query { id: id.into(), documents, grades });
        }
        let positions = queries.iter().map(|query| query.id.clone()).zip(0..).collect();
        problems.into_result(Self { file: file.to_owned(), queries, positions })
    }

    pub fn query(&self, id: &str) -> Option<&Query> {
        self.positions.get(id).map(|&position| &self.queries[position])
    }

    /// For each query, where the run puts its graded documents.
    pub fn join(
        &self,
        file: &str,
        bytes: &[u8],
        precision: ScorePrecision,
        findings: &mut Findings,
    ) -> Vec<Results> {
        let Some(text) = findings.errors.check(plain::decode_composed(file, bytes)) else {
            return Vec::new();
        };
        let errors_before = findings.errors.total();
        let lists = self.retrieved(file, &text, precision, findings);
        if lists.iter().all(Vec::is_empty) && findings.errors.total() == errors_before {
            let example = quoted(&self.queries[0].id);
            let message = format!("this run has none of the expected queries, such as {example}");
            findings.errors.push(Problem::in_file(file, message));
        }

        let mut ranks = HashMap::default();
        let mut joined = Vec::with_capacity(lists.len());
        for (query, mut list) in self.queries.iter().zip(lists) {
            if list.is_empty() {
                findings.warnings.push_with(|| {
                    Problem::in_file(
                        file,
                        format!("query {} has no results, so it scores 0", quoted(&query.id)),
                    )
                });
            }
            list.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| b.document.cmp(a.document)));
            // One huge query must not make clearing slow for all that follow.
            ranks.clear();
            ranks.shrink_to(2 * list.len());
            let mut top = Vec::new();
            for Retrieved { document, line, .. } in list {
                let rank = ranks.len() as u32 + 1;
                if *ranks.entry(document).or_insert(rank) != rank {
                    findings.warnings.push_with(|| {
                        let (document, query) = (quoted(document), quoted(&query.id));
                        let message = format!(
                            "document {document} is repeated for query {query}; its highest score counts"
                        );
                        Problem::at(file, line, message)
                    });
                } else if top.len() < TOP {
                    top.push(document.into());
                }
            }
            let ranks = query.documents.iter().map(|document| ranks.get(&**document).copied()).collect();
            joined.push(Results { ranks, top });
        }
        joined
    }

    fn retrieved<'a>(
        &self,
        file: &str,
        text: &'a str,
        precision: ScorePrecision,
        findings: &mut Findings,
    ) -> Vec<Vec<Retrieved<'a>>> {
        let mut lists: Vec<Vec<Retrieved>> = self.queries.iter().map(|_| Vec::new()).collect();
        let mut unknown = foldhash::HashSet::default();
        // A run lists a query's results together, so most lines need no look-up.
        let mut current = ("", None);
        trec::read_run(file, text, &mut findings.errors, |trec::Entry { line, query, document, value }| {
            if query != current.0 {
                current = (query, self.positions.get(query).copied());
                if current.1.is_none() && unknown.insert(query) {
                    findings.warnings.push_with(|| {
                        Problem::at(
                            file,
                            line,
                            format!("query {} is not judged, so it is ignored", quoted(query)),
                        )
                    });
                }
            }
            let score = match precision {
                ScorePrecision::Single => f64::from(value as f32),
                ScorePrecision::Double => value,
            };
            if let Some(position) = current.1 {
                // Adding zero makes -0.0 tie with 0.0.
                lists[position].push(Retrieved { document, score: score + 0.0, line });
            }
        });
        lists
    }
}
