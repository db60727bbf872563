use proptest::prelude::*;
use tallyard_scorer::Files;

use super::{scored, tallies};
use crate::support::{files, property_config, report, scorer};

const TEXT: &str = "a b a bb a b aa b";

fn spans(gold: bool) -> impl Strategy<Value = Vec<String>> {
    let piece = || (0..10u32, 1..6u32).prop_map(|(start, length)| format!("[{start},{}]", start + length));
    let span = (prop::collection::vec(piece(), 1..3), "[XY]", prop::option::weighted(0.2, piece()), 0..5u8);
    let span = span.prop_map(move |(pieces, label, alternative, draw)| {
        let (pieces, alternative) = (
            pieces[..pieces.len().min(1 + usize::from(draw == 1))].join(","),
            alternative.unwrap_or_default(),
        );
        let extra = format!(r#","alternatives":[{alternative}],"optional":{}"#, draw == 0);
        format!(r#"{{"pieces":[{pieces}],"label":"{label}"{}}}"#, if gold { &extra } else { "" })
    });
    prop::collection::vec(span, 0..12)
}

fn settings() -> impl Strategy<Value = String> {
    "match = '(exact|contains|overlap)'\ncredit = '(full|half)'\ncount = '(occurrence|string|slot)'\n(max_extra = [0-2])?"
}

/// Two golds of each format that differ in their annotations alone.
const GOLDS: [(&str, &str, [&str; 2]); 5] = [
    ("conll", "a.conll", ["é B-X\nb I-X\n\n# O\n", "é O\nb B-Y\n\n# B-X\n"]),
    ("brat", "a.ann", ["T1\tX 0 1;2 3\té b\nA1\tMaybe T1\n", "T1\tY 2 3\tb\n"]),
    ("inline", "a", ["<x>é <y>b</y></x>\n", "é <z>b</z>\n"]),
    (
        "spans",
        "a.jsonl",
        [
            r#"{"id":1,"text":"é b","spans":[{"start":0,"end":3,"label":"X"}]}"#,
            r#"{"id":1,"text":"é b","spans":[[2,3,"Y"]]}"#,
        ],
    ),
    (
        "muc-ne",
        "a",
        [
            "<DOC><DOCNO>1</DOCNO><TIMEX TYPE='X' ALT=\"b\">é b</TIMEX></DOC>",
            "<DOC><DOCNO>1</DOCNO>é <NUMEX TYPE=Y>b</NUMEX></DOC>",
        ],
    ),
];

fn gold_files(name: &str, text: &str) -> Files {
    files(&[(name, text), ("a.txt", "é b")][..if name == "a.ann" { 2 } else { 1 }])
}

#[test]
fn the_sample_is_valid_scores_nothing_and_does_not_depend_on_the_labels() {
    for (preset, name, golds) in GOLDS {
        let scorer = scorer(&format!("preset = '{preset}'"));
        let [one, other] = golds.map(|text| scorer.load_gold(&gold_files(name, text)).unwrap());
        assert_eq!(one.sample_prediction(), other.sample_prediction());
        let sample = one.validate(&one.sample_prediction()).unwrap();
        assert_eq!(sample.warnings().to_string(), "the prediction marks no span at all");
        assert_eq!(scorer.report(&sample.score(), None).scores.get("recall"), Some(0.0));
        assert_eq!(scorer.report(&one.score_itself().unwrap(), None).scores.get("f1"), Some(1.0));
    }
}

proptest! {
    #![proptest_config(property_config(300))]

    #[test]
    fn a_looser_criterion_never_scores_less(settings in settings(), gold in spans(true), predicted in spans(false)) {
        let report = scored(&settings, TEXT, &gold.join(","), &predicted.join(","));
        let precision = ["exact", "contains", "overlap"].map(|name| report.scores.get(&format!("{name}_precision")));
        let f1 = ["exact_f1", "contains_f1", "overlap_f1"].map(|name| report.scores.get(name));
        prop_assert!(precision.is_sorted() && f1.is_sorted(), "{precision:?} {f1:?}");
    }

    #[test]
    fn the_marks_add_up_to_the_tallies(settings in settings(), gold in spans(true), predicted in spans(false)) {
        let [gold, predicted] = [gold, predicted].map(|spans| super::document(TEXT, &spans.join(",")));
        crate::explanations::assert_marks_add_up(&scorer(&format!("preset = 'spans'\n{settings}")), &gold, &predicted);
    }

    #[test]
    fn order_never_matters(
        settings in settings(),
        (gold, shuffled_gold) in spans(true).prop_flat_map(|spans| (Just(spans.clone()), Just(spans).prop_shuffle())),
        (predicted, shuffled) in spans(false).prop_flat_map(|spans| (Just(spans.clone()), Just(spans).prop_shuffle())),
    ) {
        prop_assert_eq!(
            scored(&settings, TEXT, &gold.join(","), &predicted.join(",")),
            scored(&settings, TEXT, &shuffled_gold.join(","), &shuffled.join(","))
        );
    }

    #[test]
    fn every_span_is_tallied_once_and_labels_add_up(settings in settings(), gold in spans(true), predicted in spans(false)) {
        let report = scored(&settings, TEXT, &gold.join(","), &predicted.join(","));
        let [cor, par, inc, mis, spu, non] = tallies(&report).map(|count| count as usize);
        if settings.contains("occurrence") {
            prop_assert_eq!((cor + par + inc + mis + non, cor + par + inc + spu), (gold.len(), predicted.len()));
        }
        let (total, labels) = report.tables[0].rows.split_last().unwrap();
        for column in 0..8 {
            prop_assert_eq!(labels.iter().map(|row| row.values[column]).sum::<Option<f64>>(), total.values[column]);
        }
    }
}

proptest! {
    #![proptest_config(property_config(1500))]

    #[test]
    fn damaged_files_never_panic_and_their_messages_ignore_the_gold_labels(
        format in 0..GOLDS.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[-<>/=\"|#;é\t\r\n 0-9BIOT\u{a0}]{0,2}"), 1..4),
    ) {
        let (preset, name, golds) = GOLDS[format];
        let mut damaged: Vec<char> = golds[0].chars().collect();
        for (place, removed, inserted) in edits {
            let start = place.index(damaged.len() + 1);
            damaged.splice(start..damaged.len().min(start + removed), inserted.chars());
        }
        let damaged = gold_files(name, &String::from_iter(damaged));
        let scorer = scorer(&format!("preset = '{preset}'\nmax_extra = 1"));
        let [one, other] = golds.map(|text| {
            let gold = scorer.load_gold(&gold_files(name, text)).unwrap();
            gold.check_inputs(&damaged);
            gold.revealed_by(&damaged);
            gold.validate(&damaged).map(|prediction| (prediction.warnings().clone(), prediction.score().unit_count()))
        });
        prop_assert_eq!(one, other);
        if let Ok(gold) = scorer.load_gold(&damaged) {
            prop_assert_eq!(tallies(&report(&scorer, &damaged, &gold.sample_prediction()))[0], 0);
        }
    }
}
