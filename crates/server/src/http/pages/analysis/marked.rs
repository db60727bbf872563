//! A unit with the gold's and the prediction's answers marked in its text.

use askama::Template;
use tallyard_scorer::{Answer, Explanation, Mark, MarkedItem, Segment, Side};

use crate::service::analysis::errors::MarkedUnit;

/// How many characters of a long unmarked stretch are kept at each end.
const CONTEXT: usize = 300;
/// A page of long documents stays light. The API has every item.
const MOST_ITEMS: usize = 200;

#[derive(Template)]
#[template(path = "analysis/unit.html")]
pub struct Marked<'a> {
    unit: &'a MarkedUnit,
    /// The text under each heading: once for each side, or once without marks.
    texts: Vec<(&'static str, Vec<Stretch>)>,
    items: Vec<Item>,
    omitted: usize,
}

struct Stretch {
    text: String,
    look: Option<Look>,
    labels: String,
}

struct Item {
    look: Look,
    gold: Option<String>,
    predicted: Option<String>,
    note: String,
}

/// A mark has a sign and a name beside its colour.
#[derive(Clone, Copy)]
pub struct Look {
    pub name: &'static str,
    pub sign: &'static str,
    pub tone: &'static str,
}

impl Look {
    pub fn all() -> [Self; 5] {
        [Mark::Correct, Mark::Partial, Mark::Wrong, Mark::Missing, Mark::Spurious].map(Self::of)
    }

    fn of(mark: Mark) -> Self {
        let (sign, tone) = match mark {
            Mark::Correct => ("✓", "good"),
            Mark::Partial => ("≈", "accent"),
            Mark::Wrong => ("✗", "bad"),
            Mark::Missing => ("−", "warn"),
            Mark::Spurious => ("+", "info"),
        };
        Self { name: mark.name(), sign, tone }
    }
}

impl<'a> Marked<'a> {
    /// `note` gives a remark on the item at a place.
    pub fn of(unit: &'a MarkedUnit, note: impl Fn(usize) -> String) -> Self {
        let mut noted: Vec<(MarkedItem, String)> = unit
            .explanation
            .items
            .iter()
            .enumerate()
            .map(|(place, item)| (item.clone(), note(place)))
            .collect();
        noted.dedup_by(|(next, next_note), (run, note)| next_note == note && extend_item(run, next));
        let (items, notes): (Vec<MarkedItem>, Vec<String>) = noted.into_iter().unzip();
        let explanation = Explanation { text: unit.explanation.text.clone(), items };
        let is_in_text = |item: &MarkedItem| {
            let mut answers = item.gold.iter().chain(&item.predicted);
            explanation.text.is_some() && answers.any(|answer| !answer.ranges.is_empty())
        };
        let stretches = |side| explanation.segments(side).into_iter().map(stretch).collect();
        let texts = match explanation.text {
            Some(_) if explanation.items.iter().any(is_in_text) => {
                vec![("Gold", stretches(Side::Gold)), ("Predicted", stretches(Side::Predicted))]
            }
            Some(_) => vec![("Text", stretches(Side::Gold))],
            None => Vec::new(),
        };
        let mut listed: Vec<(&MarkedItem, String)> = explanation.items.iter().zip(notes).collect();
        listed.retain(|(item, _)| item.mark != Mark::Correct || !is_in_text(item));
        listed.sort_by_key(|(item, _)| item.mark == Mark::Correct);
        let omitted = listed.len().saturating_sub(MOST_ITEMS);
        let shown = |(item, note): (&MarkedItem, String)| Item {
            look: Look::of(item.mark),
            gold: item.gold.as_ref().map(described),
            predicted: item.predicted.as_ref().map(described),
            note,
        };
        let items = listed.into_iter().take(MOST_ITEMS).map(shown).collect();
        Self { unit, texts, items, omitted }
    }
}

/// Takes the next token into a run, if it fared in the same way.
fn extend_item(run: &mut MarkedItem, next: &MarkedItem) -> bool {
    let fits =
        [Side::Gold, Side::Predicted].into_iter().all(|side| match (run.answer(side), next.answer(side)) {
            (Some(run), Some(next)) => continues(run, next),
            (run, next) => run.is_none() && next.is_none(),
        });
    if !fits || run.mark != next.mark {
        return false;
    }
    for (run, next) in [(&mut run.gold, &next.gold), (&mut run.predicted, &next.predicted)] {
        if let (Some(run), Some(next)) = (run, next) {
            extend(run, next);
        }
    }
    true
}

/// Neighbouring tokens with the same inside tag read better as one answer.
fn continues(run: &Answer, next: &Answer) -> bool {
    let is_adjacent =
        matches!((&run.ranges[..], &next.ranges[..]), ([one], [other]) if one.end + 1 == other.start);
    is_adjacent && run.label == next.label && run.label.starts_with("I-")
}

/// Takes the next answer into a run, if it continues it.
pub fn extend(run: &mut Answer, next: &Answer) -> bool {
    let is_continued = continues(run, next);
    if is_continued {
        run.ranges[0].end = next.ranges[0].end;
        run.value.extend([" ", next.value.as_str()]);
    }
    is_continued
}

fn stretch(Segment { text, mark, labels }: Segment<'_>) -> Stretch {
    Stretch { text: abridged(text), look: mark.map(Look::of), labels: labels.join(", ") }
}

pub fn abridged(text: &str) -> String {
    let head = text.char_indices().nth(CONTEXT).map(|(end, _)| end);
    let tail = text.char_indices().nth_back(CONTEXT).map(|(start, _)| start);
    match head.zip(tail) {
        Some((head, tail)) if head + CONTEXT < tail => format!("{} […] {}", &text[..head], &text[tail..]),
        _ => text.to_owned(),
    }
}

pub fn described(Answer { label, value, object, .. }: &Answer) -> String {
    let value = if value.is_empty() { String::new() } else { format!("“{}”", abridged(value)) };
    let parts = [object.as_str(), label.as_str(), value.as_str()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
