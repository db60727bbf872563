//! Labelled spans of text, scored under three criteria at once. `docs/scoring/spans.md` has the rules.

mod counting;
mod explaining;
mod inputs;
mod limits;
mod measures;
mod scoring;
mod worksheet;

use std::sync::Arc;

use crate::agreement::{Annotation, Annotations};
use crate::formats::spans::{self as formats, Answers, Reading, Role, SpanFormat, by_file, file_names};
use crate::kind::Kind;
use crate::matching::spans::{Credit, Criterion, Slack};
use crate::problem::Findings;
use crate::settings::Settings;
use crate::span::{Document, LabelRules, Labels, Span, Tokens};
use crate::worksheet::Worksheet;
use crate::{
    Columns, Explanation, Files, Formula, MarkedItem, Measure, Problem, Problems, Report, SettingsError,
    Statistics, Unit,
};
use counting::Count;
use worksheet::SpanSheet;

/// The criteria's names, from the strictest.
const CRITERIA: [&str; 3] = ["exact", "contains", "overlap"];

pub(crate) struct Spans {
    format: Arc<dyn SpanFormat>,
    /// The primary one of [`CRITERIA`].
    criterion: usize,
    max_extra: Option<u32>,
    credit: Credit,
    count: Count,
    labels: LabelRules,
}

/// One side's annotations, read without regard to the other side.
pub(crate) struct Corpus {
    pub documents: Vec<Document>,
    pub labels: Labels,
}

pub(crate) struct Gold {
    corpus: Corpus,
    /// For each document, if `max_extra` is set.
    tokens: Vec<Tokens>,
}

pub(crate) struct Prediction {
    answers: Answers,
    labels: Labels,
}

impl Spans {
    fn reading<'a>(&self, role: Role, findings: &'a mut Findings) -> Reading<'a> {
        Reading { role, labels: Labels::new(&self.labels), findings }
    }

    /// Reads annotated files, with all that gold may say.
    pub fn read_corpus(&self, files: &Files) -> Result<Corpus, Problems> {
        let mut findings = Findings::default();
        let mut reading = self.reading(Role::Gold, &mut findings);
        let documents = self.format.read(files, &mut reading);
        let corpus = Corpus { documents, labels: reading.labels };
        if corpus.documents.is_empty() && findings.errors.is_empty() {
            let pattern = self.format.default_files();
            findings.errors.push(Problem::new(format!("there is no document to score; expected {pattern}")));
        }
        findings.errors.into_result(corpus)
    }

    /// Strings and slots are counted across a document, so then its sentences cannot be scored apart.
    fn scores_sentences(&self, document: &Document) -> bool {
        self.count == Count::Occurrence && !document.sentences.is_empty()
    }

    /// In the order of [`CRITERIA`].
    fn criteria<'a>(&self, tokens: Option<&'a Tokens>) -> [Criterion<'a>; 3] {
        let slack = self.max_extra.zip(tokens).map(|(max_extra, tokens)| Slack { max_extra, tokens });
        [Criterion::Exact, Criterion::Contains(slack), Criterion::Overlap]
    }

    fn describe_scoring(&self) -> String {
        let criterion = match (CRITERIA[self.criterion], self.max_extra) {
            ("exact", _) => "has the boundaries of a gold span".to_owned(),
            ("contains", None) => "covers a gold span".to_owned(),
            ("contains", Some(most)) => format!("covers a gold span, with at most {most} extra token(s),"),
            _ => "overlaps a gold span".to_owned(),
        };
        let half = self.credit == Credit::Half && self.criterion > 0;
        let credit = if half { " A pair that is not exact earns half." } else { "" };
        format!(
            "A span counts when it {criterion} and has the same label. Each span is paired at most once.{credit} {}\n",
            self.count.describe()
        )
    }
}

impl Kind for Spans {
    type Gold = Gold;
    type Prediction = Prediction;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let spans = Self {
            format: formats::configure(settings)?.into(),
            criterion: settings.choice("match", &[0, 1, 2].map(|index| (CRITERIA[index], index)))?,
            max_extra: settings.optional("max_extra")?,
            credit: settings.choice("credit", &[("full", Credit::Full), ("half", Credit::Half)])?,
            count: settings.choice("count", &Count::NAMES)?,
            labels: LabelRules {
                declared: settings.optional("labels")?,
                ignored: settings.optional("unscored")?.unwrap_or_default(),
            },
        };
        if spans.labels.declared.is_some() && Labels::new(&spans.labels).scored().next().is_none() {
            return Err(SettingsError::new("labels", "`labels` must name a label that is scored"));
        }
        Ok(spans)
    }

    fn measures(&self) -> Vec<Measure> {
        measures::all()
    }

    fn default_files(&self) -> &'static str {
        self.format.default_files()
    }

    fn describe_format(&self) -> String {
        let labels =
            self.labels.declared.as_ref().map(|labels| format!("The labels are `{}`. ", labels.join("`, `")));
        format!("{}\n{}{}", self.format.describe(), labels.unwrap_or_default(), self.describe_scoring())
    }

    fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        let corpus = self.read_corpus(files)?;
        let mut problems = Problems::default();
        for document in &corpus.documents {
            problems.check(limits::check_text(self, document).and(limits::check(
                self,
                document,
                &document.spans,
            )));
        }
        let tokens =
            corpus.documents.iter().filter(|_| self.max_extra.is_some()).map(Document::tokens).collect();
        problems.into_result(Gold { corpus, tokens })
    }

    fn units(&self, gold: &Gold) -> Vec<Unit> {
        let mut units = Vec::new();
        for documents in by_file(&gold.corpus.documents) {
            let (file, first) = (&documents[0].file, units.len());
            for document in documents {
                let name = |id: &str| if id == file { file.clone() } else { format!("{file}#{id}") };
                if !self.scores_sentences(document) {
                    units.push(Unit {
                        id: document.id.clone(),
                        file: file.clone(),
                        document: name(&document.id),
                    });
                    continue;
                }
                // Where nothing marks documents, a split must still be able to part the file.
                let marked = gold.corpus.documents.len() > 1;
                for _ in &document.sentences {
                    let id = (units.len() - first + 1).to_string();
                    let document = name(if marked { &document.id } else { &id });
                    units.push(Unit { id, file: file.clone(), document });
                }
            }
        }
        units
    }

    fn expected_files(&self, gold: &Gold) -> Vec<String> {
        file_names(&gold.corpus.documents)
    }

    fn read_prediction(&self, gold: &Gold, files: &Files, findings: &mut Findings) -> Prediction {
        let mut reading = self.reading(Role::Prediction, findings);
        let answers = self.format.read_against(&gold.corpus.documents, files, &mut reading);
        let labels = reading.labels;
        for (document, spans) in gold.corpus.documents.iter().zip(&answers) {
            findings.errors.check(limits::check(self, document, spans));
        }
        if answers.iter().all(Vec::is_empty) {
            findings.warnings.push(Problem::new("the prediction marks no span at all"));
        }
        Prediction { answers, labels }
    }

    fn score(&self, gold: &Gold, prediction: &Prediction) -> Statistics {
        scoring::score(self, gold, prediction)
    }

    fn explain(&self, gold: &Gold, prediction: &Prediction, unit: usize) -> Explanation {
        explaining::explain(self, gold, prediction, unit)
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        crate::tallies::credits(statistics)
    }

    fn score_itself(&self, gold: &Gold) -> Result<Statistics, Problems> {
        let plain = |span: &Span| Span::new(span.label, span.extent.clone());
        let answers = gold.corpus.documents.iter().map(|it| it.spans.iter().map(plain).collect()).collect();
        Ok(self.score(gold, &Prediction { answers, labels: gold.corpus.labels.clone() }))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Passages(Box::new(SpanSheet {
            format: self.format.clone(),
            labels: self.labels.clone(),
        })))
    }

    fn sample_prediction(&self, gold: &Gold) -> Files {
        let file =
            |documents: &[Document]| (documents[0].file.clone(), self.format.unmarked(documents).into());
        by_file(&gold.corpus.documents).map(file).collect()
    }

    fn check_inputs(&self, gold: &Gold, inputs: &Files) -> Problems {
        inputs::check(self, &gold.corpus, inputs)
    }

    fn revealed_by(&self, gold: &Gold, files: &Files) -> Vec<String> {
        inputs::revealing(self, &gold.corpus, files)
    }

    fn annotations(&self, gold: &Gold) -> Option<Annotations> {
        let units = explaining::excerpts(self, gold).map(|excerpt| excerpt.annotation(&gold.corpus.labels));
        Some(Annotations::of_each(units))
    }

    fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem> {
        let with_text = if one.text.is_some() { one } else { other };
        explaining::mark(self, with_text.text.as_deref(), &with_text.tokens, [&one.spans, &other.spans])
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        measures::formula(measure, columns)
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        measures::details(columns, totals)
    }
}
