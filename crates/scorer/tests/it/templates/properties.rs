//! What must hold for any templates.

use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use tallyard_scorer::Scorer;

use super::{file, report};
use crate::support::{property_config, scorer};

/// Few words and few classes, so that twins and ties are common. Pointers may form cycles.
#[derive(Clone, Debug)]
struct Object {
    class: u8,
    optional: bool,
    slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct Slot {
    optional: bool,
    alternatives: Vec<Vec<(u8, bool)>>,
}

fn objects(is_gold: bool) -> impl Strategy<Value = Vec<Object>> {
    let optional = move || prop::bool::weighted(if is_gold { 0.2 } else { 0.0 });
    let alternatives = vec(vec((0..6u8, optional()), 0..3), 1..=1 + usize::from(is_gold));
    let slot =
        (optional(), alternatives).prop_map(|(optional, alternatives)| Slot { optional, alternatives });
    let object = (0..2u8, optional(), vec(slot, 0..4));
    vec(object.prop_map(|(class, optional, slots)| Object { class, optional, slots }), 0..7)
}

/// The second slot holds pointers. `is_reversed` turns round objects, slots and fills, and `name` gives ids.
fn written(objects: &[Object], is_reversed: bool, name: impl Fn(usize) -> usize) -> String {
    fn ordered<T>(items: impl DoubleEndedIterator<Item = T>, is_reversed: bool) -> Vec<T> {
        if is_reversed { items.rev().collect() } else { items.collect() }
    }
    let slot = |(place, slot): (usize, &Slot)| {
        let fill = |&(word, optional): &(u8, bool)| match place {
            1 => json!({"ref": name(usize::from(word) % objects.len()), "optional": optional}),
            _ => json!({"value": word % 2, "optional": optional}),
        };
        let alternatives: Vec<_> =
            slot.alternatives.iter().map(|fills| ordered(fills.iter().map(fill), is_reversed)).collect();
        (format!("slot{place}"), json!({"alternatives": alternatives, "optional": slot.optional}))
    };
    let object = |(place, object): (usize, &Object)| {
        let slots: Value =
            ordered(object.slots.iter().enumerate().map(slot), is_reversed).into_iter().collect();
        json!({"type": format!("class{}", object.class), "id": name(place), "optional": object.optional, "slots": slots})
    };
    json!({"id": "d", "objects": ordered(objects.iter().enumerate().map(object), is_reversed)}).to_string()
}

fn plainly(objects: &[Object]) -> String {
    written(objects, false, |place| place)
}

fn scorers() -> impl Strategy<Value = Scorer> {
    (select(&["optimal", "greedy-f1", "greedy-recall"][..]), any::<bool>()).prop_map(
        |(alignment, connects)| {
            scorer(&format!("kind = 'templates'\nalignment = '{alignment}'\nconnect_leftovers = {connects}"))
        },
    )
}

/// Whether it is optional, and two slots of words.
type Flat = (bool, [BTreeSet<u8>; 2]);

fn flat(is_gold: bool) -> impl Strategy<Value = Vec<Flat>> {
    let optional = prop::bool::weighted(if is_gold { 0.3 } else { 0.0 });
    vec((optional, [btree_set(0..5u8, 0..4), btree_set(0..3u8, 0..2)]), 0..6)
}

/// The most correct fills of any pairing, and then the least POS (negated).
fn brute_force(gold: &[Flat], free: &[&Flat]) -> (i64, i64) {
    let Some(((optional, slots), rest)) = gold.split_first() else { return (0, 0) };
    let size = slots.iter().map(BTreeSet::len).sum::<usize>() as i64;
    let (correct, possible) = brute_force(rest, free);
    let mut best = (correct, possible - if *optional { 0 } else { size });
    for (place, (_, answers)) in free.iter().enumerate() {
        let shared: usize =
            slots.iter().zip(answers).map(|(key, answer)| key.intersection(answer).count()).sum();
        let (correct, possible) = brute_force(rest, &[&free[..place], &free[place + 1..]].concat());
        best = best.max((correct + shared as i64, possible - size));
    }
    best
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n",
    " ",
    "\"",
    "'",
    "“",
    "\\",
    "/",
    ":",
    "?",
    "-",
    "*",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "é",
    "İ",
    "x",
    "<A-1-1> :=\n",
    "<A-1-1>",
    "<B-1-2> :=\n",
    "\nS: ",
    "\nOBJ_STATUS: OPT",
    "##",
    "\n0. MESSAGE: ID 1\n",
    "\n1. MESSAGE: TEMPLATE 1",
    "\n3. INCIDENT: LOCATION ",
    "\n20. HUM TGT: TYPE ",
    "\n99999999999999999999999. X",
    "{",
    "}",
    ",",
    "null",
    "{\"id\":1,\"objects\":[{\"slots\":{\"s\":",
    "{\"alternatives\":[]}",
    "}}]}",
];

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn the_marks_add_up_to_the_tallies(scorer in scorers(), gold in objects(true), predicted in objects(false)) {
        crate::explanations::assert_marks_add_up(&scorer, &file(&plainly(&gold)), &file(&plainly(&predicted)));
    }

    #[test]
    fn order_never_matters_under_optimal_alignment(gold in objects(true), answer in objects(false), connects: bool) {
        let scorer = scorer(&format!("kind = 'templates'\nconnect_leftovers = {connects}"));
        let [gold_reversed, answer_reversed] = [&gold, &answer].map(|side| written(side, true, |place| place));
        let expected = report(&scorer, &plainly(&gold), &plainly(&answer));
        prop_assert_eq!(&report(&scorer, &gold_reversed, &answer_reversed), &expected);
    }

    #[test]
    fn a_right_response_is_perfect_however_it_numbers_its_objects(gold in objects(false), shift in 0..7usize) {
        let renamed = written(&gold, true, |place| (place * 3 + shift) % 7);
        let counts = report(&scorer("kind = 'templates'"), &plainly(&gold), &renamed).counts.unwrap();
        prop_assert_eq!((counts.pos, counts.act), (counts.cor, counts.cor));
    }

    #[test]
    fn gold_against_itself_is_perfect(gold in objects(true), scorer in scorers()) {
        let loaded = scorer.load_gold(&file(&plainly(&gold))).unwrap();
        let itself = scorer.report(&loaded.score_itself().unwrap(), None).counts.unwrap();
        prop_assert_eq!((itself.pos, itself.act), (itself.cor, itself.cor));
        prop_assert_eq!(report(&scorer, &plainly(&gold), &plainly(&gold)).counts.unwrap(), itself);
    }

    #[test]
    fn tallies_add_up(gold in objects(true), answer in objects(false), scorer in scorers()) {
        let report = report(&scorer, &plainly(&gold), &plainly(&answer));
        let fills = answer.iter().flat_map(|object| &object.slots).map(|slot| slot.alternatives[0].len());
        prop_assert_eq!(report.counts.unwrap().act, fills.sum::<usize>() as u64);
        let (total, slots) = report.tables[0].rows.split_last().unwrap();
        for column in 0..8 {
            let sum: f64 = slots.iter().filter_map(|row| row.values[column]).sum();
            prop_assert_eq!(Some(sum), total.values[column]);
        }
    }

    #[test]
    fn alignment_equals_brute_force(gold in flat(true), answer in flat(false)) {
        let text = |objects: &[Flat]| {
            let object = |(optional, [a, b]): &Flat| json!({"optional": optional, "slots": {"a": a, "b": b}});
            json!({"id": "d", "objects": objects.iter().map(object).collect::<Vec<_>>()}).to_string()
        };
        let counts = report(&scorer("kind = 'templates'"), &text(&gold), &text(&answer)).counts.unwrap();
        let best = brute_force(&gold, &answer.iter().collect::<Vec<_>>());
        prop_assert_eq!((counts.cor as i64, -(counts.pos as i64)), best);
    }

    #[test]
    fn readers_never_panic(pieces in vec(select(PIECES), 0..25)) {
        let formats = [
            ("preset = 'muc'", "<A-1-1> :=\nS: x"),
            ("preset = 'muc4'", "0. MESSAGE: ID 1\n1. MESSAGE: TEMPLATE 1\n20. HUM TGT: TYPE x"),
            ("kind = 'templates'", "{\"id\":1,\"objects\":[]}\n"),
        ];
        for (settings, valid) in formats {
            let scorer = scorer(settings);
            let noisy = file(&(valid.to_owned() + &pieces.concat()));
            let golds = [scorer.load_gold(&file(valid)), scorer.load_gold(&noisy)];
            for gold in golds.into_iter().flatten() {
                if let Ok(prediction) = gold.validate(&noisy) {
                    let f1 = scorer.report(&prediction.score(), None).scores.get("f1");
                    prop_assert!(f1.is_some_and(|f1| (0.0..=1.0).contains(&f1)));
                }
            }
        }
    }
}
