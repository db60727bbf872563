//! For every kind: a part of the gold is reported, and resampled, as if the rest did not exist.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use tallyard_scorer::significance::Resampler;
use tallyard_scorer::{Files, Gold, Report, Scorer, Statistics};

use crate::support::{files, property_config, scorer};

/// Three small numbers, from which each format makes one side of a document.
type Answer = [usize; 3];

/// A document's number, whether this is the gold, and the answer.
type Writer = fn(usize, bool, Answer) -> String;

/// Settings, a file's extension and header, and its content. Each document is a file.
const FORMATS: [(&str, &str, &str, Writer); 19] = [
    (
        "preset = 'classification'\ncorpora = ['1', '2']\nprimary = 'macro_f1@1'",
        "csv",
        "id,label\n",
        |_, _, [a, ..]| format!("1,L{a}\n"),
    ),
    ("preset = 'classification'", "csv", "id,label\n", |_, _, [a, ..]| format!("1,L{a}\n")),
    ("preset = 'defteval-1'", "deft", "", |_, _, [a, b, _]| format!("x\t{}\ny\t{}\n", a % 2, b % 2)),
    ("kind = 'classification'\nformat = 'tokens'", "txt", "", |_, _, [a, b, c]| {
        format!("x\tL{a}\ny\tL{b}\n\nz\tL{c}\n")
    }),
    ("preset = 'multilabel'", "csv", "id,label\n", |_, _, [a, b, _]| format!("1,L{a};M{b}\n")),
    ("kind = 'relations'\nformat = 'tokens'\nunscored = ['0']", "txt", "", relations),
    ("preset = 'defteval-3'", "deft", "", |_, _, [a, b, _]| {
        format!("x\tB-Term\tT1\t0\t0\ny\tB-Definition\tT2\tT{}\t{}\n", a % 2, ["AKA", "Refers-To"][b % 2])
    }),
    ("preset = 'conll'\nprimary = 'macro_f1'", "conll", "", |_, _, [a, b, c]| {
        format!("x B-L{a}\ny O\n\nz B-L{b}\nw B-L{c}\n")
    }),
    ("preset = 'spans'\nmatch = 'overlap'\ncredit = 'half'", "jsonl", "", |id, _, [a, b, c]| {
        json!({"id": id, "text": "one two three four", "spans": [[a, a + 1 + b, format!("L{c}")]]})
            .to_string()
    }),
    ("preset = 'regression'", "csv", "id,score\n", numbers),
    ("preset = 'regression'\nprimary = 'pearson'", "csv", "id,score\n", numbers),
    ("preset = 'regression'\nprimary = 'rmse'", "csv", "id,score\n", numbers),
    ("preset = 'wsd-keys'", "key", "", |id, _, [a, b, _]| {
        format!("d{id}.s0.t0 s{a}\nd{id}.s0.t1 s{}\n", b % 2)
    }),
    ("preset = 'rouge'", "csv", "id,text\n", text),
    ("preset = 'bleu'", "csv", "id,text\n", text),
    ("preset = 'chrf'", "csv", "id,text\n", text),
    ("preset = 'ranking'", "txt", "", |id, is_gold, [a, b, _]| match is_gold {
        true => format!("q{id} 0 d{a} 2\nq{id} 0 e{b} 1\n"),
        false => format!("q{id} Q0 e{b} 1 2.0 run\nq{id} Q0 d{a} 2 1.0 run\n"),
    }),
    ("kind = 'templates'", "jsonl", "", templates),
    (
        "kind = 'templates'\n[[objects]]\nname = 'c0'\nslots = [{name = 'same'}, {name = 's0'}, {name = 's1'}]",
        "jsonl",
        "",
        |id, is_gold, [_, b, c]| templates(id, is_gold, [0, b % 2, c]),
    ),
];

fn relations(_: usize, _: bool, [a, b, _]: Answer) -> String {
    format!("x\tB-Term\tT1\t0\t0\n\ny\tB-Definition\tT2\tT{}\tR{b}\n", a % 2)
}

fn numbers(_: usize, _: bool, [a, b, c]: Answer) -> String {
    format!("1,{a}.1\n2,{b}.7\n3,{c}\n")
}

fn text(_: usize, _: bool, [a, b, c]: Answer) -> String {
    format!("1,it is a w{a} of w{b} w{c}\n")
}

fn templates(id: usize, _: bool, [a, b, c]: Answer) -> String {
    let slots: Value = [("same".to_owned(), 0), (format!("s{b}"), c % 2)].into_iter().collect();
    json!({"id": id, "objects": [{"type": format!("c{}", a % 3), "slots": slots}]}).to_string()
}

/// Without the scores that only a whole set has.
fn splittable(scorer: &Scorer, report: Report) -> Report {
    let measures = scorer.measures().iter().filter(|measure| !measure.whole_set_only);
    let scores = measures.map(|measure| (&measure.name, report.scores.get(&measure.name))).collect();
    Report { scores, ..report }
}

/// The gold, and the statistics of two systems, on the documents that are kept.
fn scored(
    scorer: &Scorer,
    write: impl Fn(usize, bool, Answer) -> (String, String),
    documents: &[[Answer; 3]],
    keep: impl Fn(usize) -> bool,
) -> (Gold, [Statistics; 2]) {
    let side = |side: usize| -> Files {
        let kept = documents.iter().enumerate().filter(|&(id, _)| keep(id));
        kept.map(|(id, answers)| write(id, side == 0, answers[side]))
            .map(|(name, text)| (name, text.into()))
            .collect()
    };
    let gold = scorer.load_gold(&side(0)).unwrap();
    let statistics = [1, 2].map(|system| gold.validate(&side(system)).unwrap().score());
    (gold, statistics)
}

/// Calls `check` for each format with the whole set and the part's weights, and with the part alone.
fn each_format(
    documents: &[[Answer; 3]],
    is_public: &[bool],
    check: impl Fn(&Scorer, (&[Statistics; 2], &[f64]), &[Statistics; 2]),
) {
    let keep = |id: usize| id == 1 || is_public[id];
    for (settings, extension, header, write) in FORMATS {
        let scorer = scorer(settings);
        let write = |id, is_gold, answer| {
            (format!("{id}.{extension}"), header.to_owned() + &write(id, is_gold, answer))
        };
        let (gold, whole) = scored(&scorer, write, documents, |_| true);
        let (_, alone) = scored(&scorer, write, documents, keep);
        let weights: Vec<f64> =
            gold.units().iter().map(|unit| f64::from(keep(unit.file[..1].parse().unwrap()))).collect();
        check(&scorer, (&whole, &weights), &alone);
    }
}

fn documents() -> impl Strategy<Value = Vec<[Answer; 3]>> {
    vec(prop::array::uniform3(prop::array::uniform3(0..5usize)), 6)
}

proptest! {
    #![proptest_config(property_config(12))]

    #[test]
    fn the_report_of_a_part_is_the_report_of_that_part_scored_alone(documents in documents(), is_public in vec(any::<bool>(), 6)) {
        each_format(&documents, &is_public, |scorer, (whole, weights), alone| {
            let (part, alone) = (scorer.report(&whole[0], Some(weights)), scorer.report(&alone[0], None));
            assert_eq!(splittable(scorer, part), splittable(scorer, alone), "{scorer:?}");
        });
    }
}

proptest! {
    #![proptest_config(property_config(1))]

    #[test]
    fn a_part_is_resampled_as_it_is_alone(documents in documents(), is_public in vec(any::<bool>(), 6)) {
        each_format(&documents, &is_public, |scorer, (whole, weights), alone| {
            let compare = |statistics: &[Statistics; 2], part| {
                let resampler = Resampler::new(scorer, statistics[0].unit_count(), part);
                let [one, other] = statistics.each_ref().map(|statistics| resampler.prepare(statistics).unwrap());
                assert_eq!(resampler.p_value(&one, &one), 1.0, "{scorer:?}");
                (one.interval(), resampler.compare(&one, &other))
            };
            assert_eq!(compare(whole, Some(weights)), compare(alone, None), "{scorer:?}");
        });
    }
}

#[test]
fn every_kind_is_among_the_formats() {
    let kind =
        |scorer: Scorer| scorer.signature().split('|').find(|it| it.starts_with("kind:")).unwrap().to_owned();
    let tested = FORMATS.map(|(settings, ..)| kind(scorer(settings)));
    // Judged candidates have no parts.
    for preset in Scorer::presets().filter(|preset| preset.name != "candidates") {
        assert!(tested.contains(&kind(scorer(&format!("preset = '{}'", preset.name)))), "{}", preset.name);
    }
}

#[test]
fn the_number_of_private_labels_does_not_decide_whether_there_is_a_confusion_matrix() {
    let scorer = scorer("preset = 'classification'");
    let table = |label: &dyn Fn(usize) -> usize| {
        let rows: String = (0..200).map(|id| format!("{id},L{}\n", label(id))).collect();
        files(&[("a.csv", &format!("id,label\n{rows}"))])
    };
    let weights: Vec<f64> = (0..200).map(|id| f64::from(id < 3)).collect();
    let [few, many] = [3, 200].map(|labels| {
        let gold = scorer.load_gold(&table(&|id| id % labels)).unwrap();
        scorer.report(&gold.validate(&table(&|_| 0)).unwrap().score(), Some(&weights))
    });
    assert_eq!(many.confusion.as_ref().unwrap().counts, [[1, 0, 0]; 3]);
    assert_eq!(few, many);
}

#[test]
fn a_further_column_of_a_table_is_read_for_each_unit() {
    let column = |preset: &str, contents: &[(&str, &str)]| {
        let gold = scorer(&format!("preset = '{preset}'")).load_gold(&files(contents)).unwrap();
        let values = gold.column("usage").map_err(|problems| problems.to_string())?;
        Ok::<_, String>(
            values.iter().map(|value| format!("{}@{}", value.text, value.line)).collect::<Vec<_>>().join(" "),
        )
    };
    let both = [
        ("a.csv", "id,label,score,text,Usage\n2,x,1,t, Public\n\n1,y,2,t,\n"),
        ("b.jsonl", r#"{"id": 1, "label": "x", "score": 1, "text": "t", "usage": true}"#),
    ];
    for preset in ["classification", "multilabel", "regression", "rouge"] {
        assert_eq!(column(preset, &both).unwrap(), "Public@2 @4 true@1");
    }
    let lacking = column("classification", &[("a.csv", "id,label\n1,x\n")]).unwrap_err();
    assert!(lacking.starts_with("a.csv") && lacking.contains("usage"), "{lacking}");
    assert_eq!(
        column("conll", &[("a.conll", "x B-X\n")]).unwrap_err(),
        "this gold is not a table with ids, so it has no column `usage`"
    );
}
