//! What a prediction got right and wrong in one unit, in a form that any interface can render.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One unit's gold and predicted answers, paired as they were scored. It shows the gold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// Absent where the gold does not have it, as in a table of ids and labels.
    pub text: Option<String>,
    pub items: Vec<MarkedItem>,
}

/// A pair of answers, or an answer that found no partner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkedItem {
    pub mark: Mark,
    pub gold: Option<Answer>,
    pub predicted: Option<Answer>,
}

/// In rising order of how much it stands out in marked text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Correct,
    Partial,
    Wrong,
    Missing,
    Spurious,
}

/// What one side says. Each part is empty where the kind has no such thing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Answer {
    /// A class, a span's label, a relation, a slot, a sense, a rank or a grade.
    pub label: String,
    /// The words that it covers, a fill, a number, a text or a document's id.
    pub value: String,
    /// The template that a fill belongs to.
    pub object: String,
    /// Where it lies in the unit's text, in characters and without the end.
    pub ranges: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Gold,
    Predicted,
}

/// A stretch of the text that is marked in one way throughout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Segment<'a> {
    pub text: &'a str,
    /// Where answers overlap, an error covers what is correct.
    pub mark: Option<Mark>,
    /// The labels of the answers that end here.
    pub labels: Vec<&'a str>,
}

/// How a prediction fared on one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// From 0 to 1. `docs/scoring/errors.md` says what it is for each kind.
    pub credit: f64,
}

impl Outcome {
    pub fn has_errors(self) -> bool {
        // A perfect score that is a quotient of sums can be a rounding error short of 1.
        self.credit < 1.0 - 1e-12
    }

    pub(crate) fn mark(self) -> Mark {
        match self.has_errors() {
            false => Mark::Correct,
            true if self.credit > 0.0 => Mark::Partial,
            true => Mark::Wrong,
        }
    }
}

impl Mark {
    /// As it is serialized.
    pub fn name(self) -> &'static str {
        ["correct", "partial", "wrong", "missing", "spurious"][self as usize]
    }
}

impl Answer {
    pub(crate) fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), ..Self::default() }
    }

    pub(crate) fn at(self, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        Self { ranges: ranges.into_iter().collect(), ..self }
    }
}

impl MarkedItem {
    pub fn answer(&self, side: Side) -> Option<&Answer> {
        match side {
            Side::Gold => self.gold.as_ref(),
            Side::Predicted => self.predicted.as_ref(),
        }
    }

    pub(crate) fn pair(mark: Mark, gold: Answer, predicted: Answer) -> Self {
        Self { mark, gold: Some(gold), predicted: Some(predicted) }
    }

    pub(crate) fn missing(gold: Answer) -> Self {
        Self { mark: Mark::Missing, gold: Some(gold), predicted: None }
    }

    pub(crate) fn spurious(predicted: Answer) -> Self {
        Self { mark: Mark::Spurious, gold: None, predicted: Some(predicted) }
    }

    /// Two answers to one question, either of which may be blank. `judge` marks them if neither is.
    pub(crate) fn compare(
        gold: Option<Answer>,
        predicted: Option<Answer>,
        judge: impl FnOnce(&Answer, &Answer) -> Mark,
    ) -> Option<Self> {
        match (gold, predicted) {
            (Some(gold), Some(predicted)) => Some(Self::pair(judge(&gold, &predicted), gold, predicted)),
            (gold, predicted) => gold.map(Self::missing).or(predicted.map(Self::spurious)),
        }
    }

    /// Like [`compare`](Self::compare), where the labels decide.
    pub(crate) fn of_labels(gold: Option<Answer>, predicted: Option<Answer>) -> Option<Self> {
        let judge = |one: &Answer, other: &Answer| match one.label == other.label {
            true => Mark::Correct,
            false => Mark::Wrong,
        };
        Self::compare(gold, predicted, judge)
    }
}

impl Explanation {
    /// The whole text, cut wherever one of this side's answers starts or ends.
    pub fn segments(&self, side: Side) -> Vec<Segment<'_>> {
        #[derive(Default)]
        struct Cut<'a> {
            changes: Vec<(Mark, isize)>,
            labels: Vec<&'a str>,
        }
        let Some(mut rest) = self.text.as_deref() else { return Vec::new() };
        let mut cuts = BTreeMap::from([(usize::MAX, Cut::default())]);
        for (mark, answer) in self.items.iter().filter_map(|item| Some((item.mark, item.answer(side)?))) {
            for range in &answer.ranges {
                cuts.entry(range.start).or_default().changes.push((mark, 1));
                let end = cuts.entry(range.end).or_default();
                end.changes.push((mark, -1));
                end.labels.extend((answer.ranges.last() == Some(range)).then_some(answer.label.as_str()));
            }
        }
        let (mut segments, mut open, mut start) = (Vec::new(), BTreeMap::<Mark, isize>::new(), 0);
        for (offset, Cut { changes, labels }) in cuts {
            let length = rest.char_indices().nth(offset - start).map_or(rest.len(), |(length, _)| length);
            let (text, after) = rest.split_at(length);
            if !text.is_empty() {
                let mark = open.iter().rfind(|&(_, &count)| count > 0).map(|(&mark, _)| mark);
                segments.push(Segment { text, mark, labels });
            }
            changes.into_iter().for_each(|(mark, change)| *open.entry(mark).or_default() += change);
            (rest, start) = (after, offset);
        }
        segments
    }
}

/// The words with a space between them, and where each lies.
pub(crate) fn spaced<'a>(words: impl Iterator<Item = &'a str>) -> (String, Vec<Range<usize>>) {
    let (mut text, mut ranges) = (String::new(), Vec::<Range<usize>>::new());
    for word in words {
        let start = ranges.last().map_or(0, |before| before.end + 1);
        text.extend([if start > 0 { " " } else { "" }, word]);
        ranges.push(start..start + word.chars().count());
    }
    (text, ranges)
}
