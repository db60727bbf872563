//! Checks on the files that participants are given: that they fit the gold, and do not give it away.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};

use super::{Corpus, Spans};
use crate::files::stem;
use crate::formats::spans::{Role, by_file};
use crate::problem::Findings;
use crate::revelation::Agreement;
use crate::span::{Document, Labels, Span};
use crate::{Files, Problem, Problems};

/// An input goes with the gold file of its name, whatever its extension. A lone input goes with a lone gold file.
pub(super) fn check(scorer: &Spans, gold: &Corpus, inputs: &Files) -> Problems {
    let by_stem: HashMap<&str, &str> = inputs.names().map(|name| (stem(name), name)).collect();
    let lone = inputs.names().next().filter(|_| inputs.len() == 1 && by_file(&gold.documents).count() == 1);
    let mut problems = Problems::default();
    for documents in by_file(&gold.documents) {
        let wanted = scorer.format.input_name(&documents[0].file);
        let other = || inputs.entry(by_stem.get(stem(&wanted)).copied().or(lone)?);
        let Some((name, bytes)) = inputs.entry(&wanted).or_else(other) else {
            problems.push(Problem::in_file(&wanted, "this input file is missing"));
            continue;
        };
        let mut findings = Findings::default();
        let input = Files::from_iter([(name.to_owned(), bytes.clone())]);
        scorer.format.read_against(documents, &input, &mut scorer.reading(Role::Input, &mut findings));
        problems.extend(findings.errors);
        problems.extend(findings.warnings);
    }
    problems
}

/// A file reveals the gold if it has nearly all the spans of a gold file, or nearly all its spans are gold.
/// Training data that shares a few sentences with the gold does neither.
pub(super) fn revealing(scorer: &Spans, gold: &Corpus, files: &Files) -> Vec<String> {
    let prints = Fingerprints {
        hasher: RandomState::default(),
        by_text: gold.documents.iter().all(|it| it.text.is_some()),
    };
    // Each gold span's file, and the gold spans behind each fingerprint.
    let (mut span_files, mut file_sizes) = (Vec::new(), Vec::new());
    let mut known: HashMap<u64, Vec<usize>> = HashMap::default();
    for documents in by_file(&gold.documents) {
        let before = span_files.len();
        prints.each_span(documents, &gold.labels, true, |prints| {
            prints.iter().for_each(|&print| known.entry(print).or_default().push(span_files.len()));
            span_files.push(file_sizes.len());
        });
        file_sizes.push(span_files.len() - before);
    }

    let reveals = |name: &&str| {
        let mut findings = Findings::default();
        let mut reading = scorer.reading(Role::Gold, &mut findings);
        let documents = scorer.format.salvage(&gold.documents, name, files, &mut reading);
        let (mut own, mut hits) = (Agreement::default(), HashSet::<u64>::default());
        prints.each_span(&documents, &reading.labels, false, |prints| {
            let found = prints.iter().filter(|print| known.contains_key(print));
            own.add(false, found.clone().next().is_some());
            hits.extend(found);
        });
        let spans: HashSet<usize> = hits.iter().flat_map(|print| &known[print]).copied().collect();
        let mut per_file: HashMap<usize, usize> = HashMap::default();
        spans.into_iter().for_each(|span| *per_file.entry(span_files[span]).or_default() += 1);
        own.reveals(span_files.len())
            || per_file.into_iter().any(|(file, found)| {
                let mut whole = Agreement::default();
                (0..file_sizes[file]).for_each(|span| whole.add(false, span < found));
                whole.reveals(file_sizes[file])
            })
    };
    files.names().filter(reveals).map(str::to_owned).collect()
}

/// Identifies a span by its label, its place and its unit, wherever that unit is copied to.
struct Fingerprints {
    hasher: RandomState,
    /// The gold has its texts, so a unit that comes with a text is known by that alone.
    by_text: bool,
}

impl Fingerprints {
    fn each_span(
        &self,
        documents: &[Document],
        labels: &Labels,
        is_gold: bool,
        mut each: impl FnMut(&[u64]),
    ) {
        let names: Vec<u64> =
            labels.names().iter().map(|name| self.hasher.hash_one(name.to_lowercase())).collect();
        let mut unit = |id: Option<&str>, text: Option<&str>, origin: u32, spans: &[Span]| {
            let own = spans.iter().map(|span| {
                let place = (span.extent.start() - origin, span.extent.end() - origin);
                self.hasher.hash_one((names[span.label as usize], place))
            });
            let mut keys = Vec::from_iter(text.map(|text| self.hasher.hash_one(text.trim_end())));
            if let Some(id) = id.filter(|_| is_gold || text.is_none() || !self.by_text) {
                keys.push(self.hasher.hash_one(id));
                // A renamed file with no text is still known by its spans together.
                keys.extend((spans.len() > 1).then(|| own.clone().fold(0, u64::wrapping_add)));
            }
            for span in own {
                each(&keys.iter().map(|key| self.hasher.hash_one((key, span))).collect::<Vec<_>>());
            }
        };
        for document in documents {
            let text = document.text.as_ref();
            if document.sentences.is_empty() {
                unit(Some(&document.id), text.map(|text| text.as_str()), 0, &document.spans);
            }
            for (sentence, spans) in document.by_sentence(&document.spans) {
                unit(None, text.map(|text| text.slice(sentence.clone())), sentence.start, spans);
            }
        }
    }
}
