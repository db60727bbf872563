//! One unit's spans, each with its partner and its mark.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::scoring::Slots;
use super::{Gold, Prediction, Spans};
use crate::agreement::Annotation;
use crate::matching::spans::{Item, Sides, Verdict};
use crate::span::{Document, Extent, LabelId, Labels, Span, Text, Tokens};
use crate::{Answer, Explanation, Mark, MarkedItem};

/// A span with its label's name, in the offsets of its unit.
pub(crate) type NamedSpan = (String, Span);

/// A unit: a document, or one of its sentences.
pub(super) struct Excerpt<'a> {
    /// The document's place in the gold.
    pub position: usize,
    pub document: &'a Document,
    sentence: Option<&'a Range<u32>>,
}

pub(super) fn excerpts<'a>(scorer: &'a Spans, gold: &'a Gold) -> impl Iterator<Item = Excerpt<'a>> {
    gold.corpus.documents.iter().enumerate().flat_map(move |(position, document)| {
        let sentences = if scorer.scores_sentences(document) { &document.sentences[..] } else { &[] };
        let parts = sentences.iter().map(Some).chain(sentences.is_empty().then_some(None));
        parts.map(move |sentence| Excerpt { position, document, sentence })
    })
}

impl Excerpt<'_> {
    pub fn text(&self) -> Option<&str> {
        let text = self.document.text.as_ref()?;
        Some(self.sentence.map_or(text.as_str(), |sentence| text.slice(sentence.clone())))
    }

    pub fn tokens(&self) -> Tokens {
        self.sentence.and(self.text()).map_or_else(|| self.document.tokens(), Tokens::of_rows)
    }

    /// The document's own spans, all taken as required. A token's label is that of each span that touches it.
    pub fn annotation(&self, labels: &Labels) -> Annotation {
        let mut spans = self.spans(&self.document.spans, |label| labels.names()[label as usize].as_str());
        spans.iter_mut().for_each(|(_, span)| span.optional = false);
        spans.sort_by_cached_key(|(label, _)| label.to_lowercase());
        let tokens = self.tokens();
        let mut by_token: Vec<Vec<&str>> = vec![Vec::new(); tokens.count()];
        for (label, span) in &spans {
            for token in tokens.touched(&span.extent).flatten() {
                if by_token[token].last() != Some(&label.as_str()) {
                    by_token[token].push(label);
                }
            }
        }
        let items =
            by_token.iter().map(|labels| (!labels.is_empty()).then(|| Answer::new(labels.join(" | "), "")));
        Annotation { text: self.text().map(str::to_owned), items: items.collect(), spans, tokens }
    }

    /// Those of the document's spans that lie here.
    pub fn spans<'a>(&self, spans: &[Span], name: impl Fn(LabelId) -> &'a str) -> Vec<NamedSpan> {
        let named = |span: Span| (name(span.label).to_owned(), span);
        let Some(sentence) = self.sentence else { return spans.iter().cloned().map(named).collect() };
        let before = |offset| spans.partition_point(|span| span.extent.start() < offset);
        let shifted = spans[before(sentence.start)..before(sentence.end)].iter().filter_map(|span| {
            let extent = span.extent.start() - sentence.start..span.extent.end() - sentence.start;
            Some(Span::new(span.label, Extent::new(extent)?))
        });
        shifted.map(named).collect()
    }
}

pub(super) fn explain(scorer: &Spans, gold: &Gold, prediction: &Prediction, unit: usize) -> Explanation {
    let Some(excerpt) = excerpts(scorer, gold).nth(unit) else { return Explanation::default() };
    let Slots { names, gold: gold_slots, predicted: predicted_slots } =
        Slots::new(&gold.corpus, &prediction.labels);
    let side = |spans: &[Span], slots: &[u32]| {
        excerpt.spans(spans, |label| names[slots[label as usize] as usize].as_str())
    };
    let gold = side(&excerpt.document.spans, &gold_slots);
    let predicted = side(&prediction.answers[excerpt.position], &predicted_slots);
    let items = mark(scorer, excerpt.text(), &excerpt.tokens(), [&gold, &predicted]);
    Explanation { text: excerpt.text().map(str::to_owned), items }
}

/// Pairs the gold and the predicted spans under the primary criterion. The result is in the order of the text.
pub(super) fn mark(
    scorer: &Spans,
    text: Option<&str>,
    tokens: &Tokens,
    sides: [&[NamedSpan]; 2],
) -> Vec<MarkedItem> {
    let text = text.map(|text| Text::new(text.to_owned()));
    let mut by_label: BTreeMap<&str, [Vec<(u32, &Span)>; 2]> = BTreeMap::new();
    for (side, spans) in sides.into_iter().enumerate() {
        spans.iter().for_each(|(name, span)| by_label.entry(name).or_default()[side].push((0, span)));
    }
    let mut marked = Vec::new();
    for (label, [gold_spans, predicted_spans]) in by_label {
        let (mut gold, mut predicted) = (Vec::new(), Vec::new());
        scorer.count.gold(&gold_spans, text.as_ref(), &mut gold);
        scorer.count.predicted(&predicted_spans, text.as_ref(), &mut predicted);
        let shown = |item: &Item, partner: Option<&Item>| answer(label, item.shown(partner), text.as_ref());
        // Equal items can occur twice, so they are told apart by their addresses.
        let address = |item: &Item| std::ptr::from_ref(item).addr();
        let mut paired = HashSet::default();
        let criterion = scorer.criteria(Some(tokens))[scorer.criterion];
        Sides::new(&mut gold, &mut predicted).pair(criterion, scorer.credit, |gold, predicted, verdict| {
            let mark = match verdict {
                Verdict::Correct => Mark::Correct,
                Verdict::Partial => Mark::Partial,
                Verdict::Incorrect => Mark::Wrong,
            };
            paired.extend([address(gold), address(predicted)]);
            marked.push(MarkedItem::pair(mark, shown(gold, Some(predicted)), shown(predicted, Some(gold))));
        });
        let is_left = |item: &&Item| !item.optional && !paired.contains(&address(item));
        marked.extend(gold.iter().filter(is_left).map(|item| MarkedItem::missing(shown(item, None))));
        marked.extend(predicted.iter().filter(is_left).map(|item| MarkedItem::spurious(shown(item, None))));
    }
    marked.sort_by_key(|item| item.gold.as_ref().or(item.predicted.as_ref()).map(|it| it.ranges[0].start));
    marked
}

fn answer(label: &str, extent: &Extent, text: Option<&Text>) -> Answer {
    let words = extent.pieces().map(|piece| match text {
        Some(text) => text.slice(piece).to_owned(),
        None => format!("{}-{}", piece.start, piece.end),
    });
    Answer::new(label, words.collect::<Vec<_>>().join(" … "))
        .at(extent.pieces().map(|piece| piece.start as usize..piece.end as usize))
}
