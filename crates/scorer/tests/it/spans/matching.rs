use super::{document, gold_error, scored, tallies};
use crate::support::{assert_score, refusal, scorer};

const TEXT: &str = "aa bb cc dd ee ff gg hh";

#[test]
fn one_result_has_all_three_criteria_and_muc_measures_of_the_primary() {
    let gold = r#"[0,2,"X"], [3,5,"X"], [9,14,"X"], [18,20,"Y"]"#;
    let predicted = r#"[0,2,"X"], [3,8,"X"], [12,17,"X"], [18,20,"X"], [21,23,"X"]"#;
    let report = scored("match = 'contains'\ncredit = 'half'", TEXT, gold, predicted);
    assert_eq!(tallies(&report), [1, 1, 1, 1, 2, 0]);
    let expected = [
        ("f1", 3.0 / 9.0),
        ("precision", 0.3),
        ("recall", 0.375),
        ("f0.5", 1.25 * 0.3 * 0.375 / (0.25 * 0.3 + 0.375)),
        ("f2", 5.0 * 0.3 * 0.375 / (4.0 * 0.3 + 0.375)),
        ("und", 0.25),
        ("ovg", 0.4),
        ("sub", 0.5),
        ("err", 0.75),
        ("ser", 1.125),
        ("exact_f1", 2.0 / 9.0),
        ("contains_f1", 3.0 / 9.0),
        ("overlap_f1", 4.0 / 9.0),
        ("macro_f1", 0.375 / 2.0),
        ("weighted_f1", 0.375 * 0.75),
        ("iou", 6.0 / 21.0),
    ];
    expected.into_iter().for_each(|(measure, value)| assert_score(&report, measure, value));
    let rows = report.tables[0].rows.iter().map(|row| (row.label.as_str(), row.values[0].unwrap()));
    assert_eq!(rows.collect::<Vec<_>>(), [("X", 3.0), ("Y", 1.0), ("ALL SLOTS", 4.0)]);
}

#[test]
fn with_nothing_to_count_scores_are_zero_and_error_rates_undefined() {
    let report = scored("", TEXT, "", "");
    assert_eq!(["f1", "err", "iou"].map(|measure| report.scores.get(measure)), [Some(0.0), None, Some(1.0)]);
}

#[test]
fn exact_pairs_give_way_only_where_that_earns_more() {
    let gold = r#"[1,4,"X"], [3,7,"X"], [6,9,"X"]"#;
    let predicted = r#"[0,2,"X"], [1,4,"X"], [3,7,"X"]"#;
    assert_eq!(tallies(&scored("match = 'overlap'", TEXT, gold, predicted)), [3, 0, 0, 0, 0, 0]);
    assert_eq!(
        tallies(&scored("match = 'overlap'\ncredit = 'half'", TEXT, gold, predicted)),
        [2, 0, 0, 1, 1, 0]
    );
}

#[test]
fn max_extra_counts_tokens_on_both_sides_together() {
    let found = |most: u32, text, gold, predicted| {
        tallies(&scored(&format!("match = 'contains'\nmax_extra = {most}"), text, gold, predicted))[0]
    };
    assert_eq!([1, 2].map(|most| found(most, TEXT, r#"[3,5,"X"]"#, r#"[0,8,"X"]"#)), [0, 1]);
    assert_eq!([2, 3].map(|most| found(most, "我们在北京见", r#"[3,5,"X"]"#, r#"[0,5,"X"]"#)), [0, 1]);
}

#[test]
fn the_three_counting_modes_find_three_two_and_one_items() {
    let (text, gold) = ("2pm 2pm 2:00", r#"[0,3,"T"], [4,7,"T"], [8,12,"T"]"#);
    let counted = |count| tallies(&scored(&format!("count = '{count}'"), text, gold, r#"[4,7,"T"]"#));
    assert_eq!(counted("occurrence"), [1, 0, 0, 2, 0, 0]);
    assert_eq!(counted("string"), [1, 0, 0, 1, 0, 0]);
    assert_eq!(counted("slot"), [1, 0, 0, 0, 0, 0]);
}

#[test]
fn a_slot_takes_the_most_confident_span_or_else_the_earliest() {
    let slot = |predicted| tallies(&scored("count = 'slot'", TEXT, r#"[3,5,"X"]"#, predicted));
    assert_eq!(slot(r#"[3,5,"X"], [0,2,"X"]"#), [0, 0, 0, 1, 1, 0]);
    assert_eq!(slot(r#"[0,2,"X"], {"start":3,"end":5,"label":"X","confidence":0.2}"#), [1, 0, 0, 0, 0, 0]);
}

#[test]
fn optional_gold_counts_only_when_found_and_alternatives_count_once() {
    let gold = r#"{"start":0,"end":5,"label":"X","alternatives":[[3,5]]}, {"start":9,"end":11,"label":"X","optional":true}"#;
    let report = scored("", TEXT, gold, r#"[3,5,"X"]"#);
    assert_eq!(tallies(&report), [1, 0, 0, 0, 0, 1]);
    assert_score(&report, "iou", 1.0);
    assert_eq!(tallies(&scored("", TEXT, gold, r#"[3,5,"X"], [0,5,"X"], [9,11,"X"]"#)), [2, 0, 0, 0, 1, 0]);
}

#[test]
fn a_prediction_cannot_hedge_with_alternatives() {
    let predicted = r#"{"start":0,"end":2,"label":"X","optional":true,"alternatives":[[3,5]]}"#;
    assert_eq!(tallies(&scored("", TEXT, r#"[3,5,"X"]"#, predicted)), [0, 0, 0, 1, 1, 0]);
}

#[test]
fn the_gap_of_a_discontinuous_span_is_no_part_of_it() {
    let gold = r#"{"pieces":[[0,2],[6,8]],"label":"X"}"#;
    let f1 = |predicted| {
        let report = scored("", TEXT, gold, predicted);
        ["exact_f1", "contains_f1", "overlap_f1"].map(|measure| report.scores.get(measure).unwrap())
    };
    assert_eq!(f1(r#"{"pieces":[[6,8],[0,1],[1,2]],"label":"X"}"#), [1.0, 1.0, 1.0]);
    assert_eq!(f1(r#"[0,8,"X"]"#), [0.0, 1.0, 1.0]);
    assert_eq!(f1(r#"[2,6,"X"]"#), [0.0, 0.0, 0.0]);
}

#[test]
fn twenty_thousand_spans_that_all_overlap_are_all_paired() {
    const COUNT: usize = 20_000;
    let spans =
        |shift| (0..COUNT).map(|at| format!(r#"[{at},{},"X"]"#, at + COUNT + shift)).collect::<Vec<_>>();
    let report = scored("", &"a ".repeat(COUNT + 1), &spans(0).join(","), &spans(1).join(","));
    assert_eq!(tallies(&report), [0, 0, COUNT as u64, 0, 0, 0]);
    assert_score(&report, "contains_f1", 1.0);
}

#[test]
fn input_that_would_take_quadratic_time_is_refused() {
    let gold = document(&"a".repeat(1000), "");
    let many = |span| document("", &[span; 201].join(","));
    assert_eq!(
        refusal(&scorer("preset = 'spans'"), &gold, &many(r#"{"pieces":[[0,1],[5,6]],"label":"X"}"#)),
        r#"a.jsonl: the document "1" has more than 200 discontinuous spans across offset 0"#
    );
    assert_eq!(
        refusal(&scorer("preset = 'spans'\ncount = 'string'"), &gold, &many(r#"[0,1000,"X"]"#)),
        r#"a.jsonl: the document "1" has spans that cover its text more than 200 times"#
    );
}

#[test]
fn settings_that_need_the_text_refuse_gold_without_it() {
    assert_eq!(
        gold_error("preset = 'brat'\nmax_extra = 1", &[("a.ann", "")]),
        r#"a.ann: the document "a" comes without its text, which `max_extra` needs"#
    );
}
