//! Span files as texts with marks.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::spans::{Reading, Role, SpanFormat};
use crate::problem::{Findings, quoted};
use crate::span::{LabelRules, Labels, Span, Text};
use crate::worksheet::{Mark, Marker, Passage, Passages};
use crate::{Files, Problem, Problems};

pub(super) struct SpanSheet {
    pub format: Arc<dyn SpanFormat>,
    pub labels: LabelRules,
}

impl SpanSheet {
    fn with_reading<T>(&self, work: impl FnOnce(&mut Reading) -> T) -> Result<T, Problems> {
        let mut findings = Findings::default();
        let outcome = work(&mut Reading {
            role: Role::Gold,
            labels: Labels::new(&self.labels),
            findings: &mut findings,
        });
        findings.errors.into_result(outcome)
    }
}

/// A part of a text, with those of its spans that are in one piece.
fn passage(text: &Text, part: Range<u32>, spans: &[Span], labels: &Labels) -> Passage {
    let position = |offset| text.slice(part.start..offset).len();
    let mark = |span: &Span| Mark {
        range: position(span.extent.start())..position(span.extent.end()),
        label: labels.names()[span.label as usize].clone(),
    };
    let marks = spans.iter().filter(|span| !span.extent.is_discontinuous()).map(mark).collect();
    Passage { text: text.slice(part.clone()).to_owned(), marks }
}

impl Passages for SpanSheet {
    fn examples(&self, files: &Files) -> Result<Vec<Passage>, Problems> {
        let (documents, labels) =
            self.with_reading(|reading| (self.format.read(files, reading), reading.labels.clone()))?;
        let mut passages = Vec::new();
        for document in &documents {
            let textless = || {
                Problem::in_file(&document.file, format!("the document {} has no text", quoted(&document.id)))
            };
            let text = document.text.as_ref().ok_or_else(textless)?;
            if document.sentences.is_empty() {
                passages.push(passage(text, 0..text.length(), &document.spans, &labels));
            }
            let sentences = document.by_sentence(&document.spans);
            passages.extend(sentences.map(|(sentence, spans)| passage(text, sentence, spans, &labels)));
        }
        Ok(passages)
    }

    fn mark(&self, inputs: &Files, marker: Marker) -> Result<Files, Problems> {
        let prediction = self.with_reading(|reading| self.format.mark(inputs, marker, reading))?;
        if prediction.is_empty() {
            return Err(Problem::new("the inputs have no text to mark").into());
        }
        Ok(prediction)
    }
}
