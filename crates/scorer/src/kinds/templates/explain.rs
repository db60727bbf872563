//! One document's fills, each with its partner and its mark.

use super::align::{Aligner, Compared};
use super::compare::{Comparer, Credit};
use super::document::{Document, Fill, Value};
use super::schema::Schema;
use crate::{Answer, Explanation, Mark, MarkedItem};

pub(super) fn explain(aligner: &Aligner) -> Explanation {
    let Aligner { schema, key, response, .. } = *aligner;
    let mut items = Vec::new();
    aligner.compare(|comparer, compared| {
        if !schema.slots[compared.slot].is_unscored {
            let [gold, predicted] = [(key, compared.key), (response, compared.response)]
                .map(|(document, object)| Filler { schema, document, object, slot: compared.slot });
            mark(comparer, &compared, &gold, &predicted, &mut items);
        }
    });
    Explanation { text: None, items }
}

/// The fills that earned credit are paired as they were scored. The tallies say what became of the others.
fn mark(
    comparer: &Comparer,
    compared: &Compared,
    gold: &Filler,
    predicted: &Filler,
    items: &mut Vec<MarkedItem>,
) {
    let (key, response) = (gold.fills(compared.score.alternative), predicted.fills(0));
    let mut left = [key, response].map(|fills| fills.iter().map(Some).collect::<Vec<_>>());
    for (one, other, credit) in comparer.pair_fills(&comparer.schema.slots[compared.slot], key, response) {
        (left[0][one], left[1][other]) = (None, None);
        let mark = if credit == Credit::Full { Mark::Correct } else { Mark::Partial };
        items.push(MarkedItem::pair(mark, gold.answer(&key[one]), predicted.answer(&response[other])));
    }
    left[0].sort_by_key(|fill| fill.is_some_and(|fill| fill.optional));
    let mut unfound = left[0].iter().flatten().map(|fill| gold.answer(fill));
    let mut unused = left[1].iter().flatten().map(|fill| predicted.answer(fill));
    let tallies = compared.score.tallies;
    let wrong = unfound.by_ref().zip(unused.by_ref()).take(tallies.inc as usize);
    items.extend(wrong.map(|(gold, predicted)| MarkedItem::pair(Mark::Wrong, gold, predicted)));
    items.extend(unfound.take(tallies.mis as usize).map(MarkedItem::missing));
    items.extend(unused.map(MarkedItem::spurious));
}

/// One side's slot in one object.
struct Filler<'a> {
    schema: &'a Schema,
    document: &'a Document,
    object: Option<usize>,
    slot: usize,
}

impl Filler<'_> {
    fn fills(&self, alternative: usize) -> &[Fill] {
        let slot = self.object.and_then(|object| self.document.objects[object].slot(self.slot));
        slot.map_or(&[], |slot| &slot.alternatives[alternative])
    }

    fn answer(&self, fill: &Fill) -> Answer {
        let values = fill.values.iter().map(|value| match value {
            Value::Symbol(text) | Value::String(text) | Value::Path(text) => text.plain.clone(),
            Value::Pointer(target) => format!("→ {}", self.name(*target)),
        });
        let mut value = values.collect::<Vec<_>>().join(" / ");
        if !fill.tags.is_empty() {
            let tags: Vec<&str> = fill.tags.iter().map(|tag| tag.plain.as_str()).collect();
            value += &format!(": {}", tags.join(" / "));
        }
        let object = self.object.map(|object| self.name(object)).unwrap_or_default();
        Answer { object, ..Answer::new(self.schema.label(&self.schema.slots[self.slot]), value) }
    }

    /// Its class, and its number within the class.
    fn name(&self, object: usize) -> String {
        let class = self.document.objects[object].class;
        format!("{} {}", self.schema.classes[class].name, object - self.document.of_class(class).start + 1)
    }
}
