//! Ranked retrieval: TREC runs against relevance judgments. The unit is the query.

mod explain;
mod judgments;
mod measures;
mod worksheet;

use std::fmt::Write;

use judgments::{Judgments, Results, ScorePrecision};
use measures::RankingMeasure;

use crate::fractions::ratio;
use crate::kind::Kind;
use crate::pairing::{FileRules, pair_files};
use crate::problem::Findings;
use crate::settings::Settings;
use crate::statistics::StatisticsBuilder;
use crate::worksheet::Worksheet;
use crate::{
    Columns, Explanation, Files, Formula, Measure, Problem, Problems, SettingsError, Statistics, Unit,
};

const QUERIES: &str = "queries";

pub(crate) struct Ranking {
    measures: Vec<RankingMeasure>,
    min_relevance: i32,
    score_precision: ScorePrecision,
}

impl Kind for Ranking {
    type Gold = Vec<Judgments>;
    /// By query.
    type Prediction = Vec<Results>;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        settings.choice("format", &[("trec", ())])?;
        let names = settings.measure_names(&["ndcg@10", "map", "mrr", "recall@100"])?;
        let measures = names.iter().map(|name| RankingMeasure::parse(name)).collect::<Result<_, _>>()?;
        let min_relevance = settings.get("min_relevance", 1)?;
        if min_relevance < 1 {
            return Err(SettingsError::new("min_relevance", "`min_relevance` must be 1 or more"));
        }
        let precisions = [("single", ScorePrecision::Single), ("double", ScorePrecision::Double)];
        Ok(Self {
            measures,
            min_relevance,
            score_precision: settings.choice("score_precision", &precisions)?,
        })
    }

    fn measures(&self) -> Vec<Measure> {
        self.measures.iter().map(RankingMeasure::describe).collect()
    }

    fn default_files(&self) -> &'static str {
        "{*.txt,*.tsv,*.trec,*.res,*.run,*.qrel,*.qrels,run*,qrels*}"
    }

    fn describe_format(&self) -> String {
        "Send a TREC run: one line for each retrieved document, with spaces or tabs between the fields.\n\n\
         ```\nquery Q0 document rank score tag\n```\n\n\
         Documents are ordered by `score`, highest first, and equal scores by document id, last first. \
         The `rank` field is not used. A query that you leave out scores 0. \
         A document that is repeated for a query counts once, with its highest score.\n"
            .to_owned()
    }

    fn load_gold(&self, files: &Files) -> Result<Self::Gold, Problems> {
        let mut problems = Problems::default();
        let mut gold = Vec::new();
        for (file, bytes) in files.iter() {
            match Judgments::read(file, bytes) {
                Ok(judgments) if judgments.queries.iter().all(|query| query.grades.is_empty()) => {
                    problems.push(Problem::in_file(file, "no document has a relevance above 0"));
                }
                Ok(judgments) => gold.push(judgments),
                Err(found) => problems.extend(found),
            }
        }
        problems.into_result(gold)
    }

    fn units(&self, gold: &Self::Gold) -> Vec<Unit> {
        let queries = gold.iter().flat_map(|part| part.queries.iter().map(|query| (&part.file, &*query.id)));
        queries
            .map(|(file, id)| Unit { id: id.to_owned(), file: file.clone(), document: id.to_owned() })
            .collect()
    }

    fn expected_files(&self, gold: &Self::Gold) -> Vec<String> {
        gold.iter().map(|part| part.file.clone()).collect()
    }

    fn read_prediction(&self, gold: &Self::Gold, files: &Files, findings: &mut Findings) -> Self::Prediction {
        let runs = pair_files(&self.expected_files(gold), files, FileRules::ALL_NEEDED, findings);
        let pairs = gold.iter().zip(runs).filter_map(|(part, run)| Some((part, run?)));
        pairs
            .flat_map(|(part, (file, bytes))| part.join(file, bytes, self.score_precision, findings))
            .collect()
    }

    fn score(&self, gold: &Self::Gold, prediction: &Self::Prediction) -> Statistics {
        let mut builder = StatisticsBuilder::default();
        let queries = builder.column("", QUERIES);
        let columns: Vec<_> = self.measures.iter().map(|measure| builder.column("", &measure.name)).collect();
        for (query, results) in gold.iter().flat_map(|part| &part.queries).zip(prediction) {
            let hits = results.hits(query);
            builder.add(queries, 1.0);
            for (measure, &column) in self.measures.iter().zip(&columns) {
                builder.add(column, measure.of_query(&hits, &query.grades, self.min_relevance));
            }
            builder.end_unit();
        }
        builder.finish()
    }

    fn explain(&self, gold: &Self::Gold, prediction: &Self::Prediction, unit: usize) -> Explanation {
        let query = gold.iter().flat_map(|part| &part.queries).nth(unit);
        query.map(|query| explain::explain(query, &prediction[unit], self.min_relevance)).unwrap_or_default()
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        let first = statistics.columns().find("", &self.measures[0].name);
        statistics.map_units(|row| first.of(row))
    }

    fn score_itself(&self, gold: &Self::Gold) -> Result<Statistics, Problems> {
        let queries = gold.iter().flat_map(|part| &part.queries);
        let best = queries.map(|query| Results {
            ranks: (1..=query.grades.len() as u32).map(Some).collect(),
            top: Vec::new(),
        });
        Ok(self.score(gold, &best.collect()))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Rankings(Box::new(worksheet::Queries)))
    }

    fn sample_prediction(&self, gold: &Self::Gold) -> Files {
        let run = |part: &Judgments| {
            part.queries.iter().fold(String::new(), |mut run, query| {
                let _ = writeln!(run, "{} Q0 document-id 1 1.0 sample", query.id);
                run
            })
        };
        gold.iter().map(|part| (part.file.clone(), run(part).into())).collect()
    }

    /// A file reveals the gold if it is a qrels file with the relevant documents of most queries.
    fn revealed_by(&self, gold: &Self::Gold, files: &Files) -> Vec<String> {
        let reveals = |other: &Judgments, part: &Judgments| {
            let answered = || part.queries.iter().filter(|query| !query.grades.is_empty());
            let repeated = answered().filter(|query| {
                let known: foldhash::HashSet<_> = query.documents.iter().collect();
                other.query(&query.id).is_some_and(|other| {
                    other.documents.len() == known.len()
                        && other.documents.iter().all(|name| known.contains(name))
                })
            });
            2 * repeated.count() > answered().count()
        };
        let judgments = files.iter().filter_map(|(file, bytes)| Judgments::read(file, bytes).ok());
        judgments
            .filter(|other| gold.iter().any(|part| reveals(other, part)))
            .map(|other| other.file)
            .collect()
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let (sum, queries) = (columns.find("", measure), columns.find("", QUERIES));
        Some(Box::new(move |totals| ratio(sum.of(totals), queries.of(totals))))
    }
}
