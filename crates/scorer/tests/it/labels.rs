//! Classification and multilabel. The expected values are worked out by hand.

use tallyard_scorer::Files;

use crate::support::{assert_score, files, refusal, report, scorer, warnings};

fn table(labels: &[&str]) -> Files {
    let rows: String = labels.iter().zip(0..).map(|(label, id)| format!("{id}\t{label}\n")).collect();
    files(&[("labels.tsv", &format!("id\tlabel\n{rows}"))])
}

fn animals() -> (Files, Files) {
    (table(&["cat", "cat", "cat", "dog", "dog", "eel"]), table(&["cat", "cat", "dog", "dog", "fox", "cat"]))
}

#[test]
fn undeclared_labels_are_those_of_either_side() {
    let (gold, prediction) = animals();
    let report = report(&scorer("preset = 'classification'"), &gold, &prediction);
    assert_score(&report, "macro_f1", (2.0 / 3.0 + 0.5) / 4.0);
    assert_score(&report, "micro_f1", 0.5);
    assert_score(&report, "weighted_f1", 0.5);
    assert_score(&report, "accuracy", 0.5);
    assert_score(&report, "mcc", 5.0 / 22.0);
    let confusion = report.confusion.unwrap();
    assert_eq!(confusion.labels, ["cat", "dog", "eel", "fox"]);
    assert_eq!(confusion.counts, [[2, 1, 0, 0], [0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 0, 0]]);
}

#[test]
fn a_declared_label_counts_even_if_absent_and_no_other_is_accepted() {
    let (gold, prediction) = animals();
    let wide = scorer("preset = 'classification'\nlabels = ['cat', 'dog', 'eel', 'fox', 'gnu']");
    assert_score(&report(&wide, &gold, &prediction), "macro_f1", (2.0 / 3.0 + 0.5) / 5.0);
    assert_eq!(
        refusal(&scorer("preset = 'classification'\nlabels = ['cat', 'dog', 'eel']"), &gold, &prediction),
        r#"labels.tsv:6: `label`: "fox" is not a label of this task; expected one of cat, dog, eel"#
    );
}

#[test]
fn an_unscored_label_is_left_out_of_the_averages() {
    let (gold, prediction) = animals();
    let report = report(&scorer("preset = 'classification'\nunscored = ['cat']"), &gold, &prediction);
    assert_score(&report, "macro_f1", 0.5 / 3.0);
    assert_score(&report, "micro_f1", 1.0 / 3.0);
}

#[test]
fn a_positive_label_leads_and_must_exist() {
    let (gold, prediction) = animals();
    let report = report(&scorer("preset = 'classification'\npositive = 'dog'"), &gold, &prediction);
    assert_eq!(report.scores.iter().next(), Some(("f1", Some(0.5))));
    let problems = scorer("preset = 'classification'\npositive = 'Dog'").load_gold(&gold).unwrap_err();
    assert_eq!(problems.to_string(), r#"the `positive` label "Dog" is not in the gold; did you mean `dog`?"#);
}

#[test]
fn respelled_numbers_and_truth_values_are_the_same_labels() {
    let (gold, prediction) =
        (table(&["1", "10", "-2", "true", "1.5"]), table(&["1.0", "10,00", "-2.0", "TRUE", "1"]));
    assert_score(&report(&scorer("preset = 'classification'"), &gold, &prediction), "accuracy", 0.8);
}

#[test]
fn letter_case_is_ignored_unless_labels_are_declared_or_the_gold_needs_it() {
    let open = scorer("preset = 'classification'");
    let (gold, prediction) = (table(&["café", "tea", "1"]), table(&["cafe\u{301}", "TEA", "1.000e+00"]));
    assert_score(&report(&open, &gold, &prediction), "accuracy", 1.0);
    assert_score(&report(&open, &table(&["a", "A", "b"]), &table(&["a", "a", "B"])), "accuracy", 1.0 / 3.0);
    assert_eq!(
        refusal(&scorer("preset = 'classification'\nlabels = ['café', 'tea', 1]"), &gold, &prediction),
        r#"labels.tsv:3: `label`: "TEA" is not a label of this task; did you mean `tea`?"#
    );
}

#[test]
fn a_part_of_the_gold_shows_no_label_of_another_part() {
    let (gold, prediction) = animals();
    let scorer = scorer("preset = 'classification'");
    let statistics = scorer.load_gold(&gold).unwrap().validate(&prediction).unwrap().score();
    let part = scorer.report(&statistics, Some(&[1.0, 1.0, 1.0, 1.0, 0.0, 0.0]));
    assert_eq!(
        part,
        report(&scorer, &table(&["cat", "cat", "cat", "dog"]), &table(&["cat", "cat", "dog", "dog"]))
    );
}

#[test]
fn thousands_of_labels_give_a_bounded_report() {
    let labels: Vec<String> = (0..5_000).map(|label| format!("c{label}")).collect();
    let gold = table(&labels.iter().map(String::as_str).collect::<Vec<_>>());
    let report = report(&scorer("preset = 'classification'"), &gold, &gold);
    assert_score(&report, "macro_f1", 1.0);
    assert_eq!((report.tables[0].rows.len(), report.confusion), (1_000, None));
}

#[test]
fn a_list_that_python_printed_gives_its_labels() {
    let cases = [
        (r#"["a", "b"]"#, "['a' 'b']"),
        (r#"["a", "b"]"#, "('a', 'b')"),
        (r#"["a", "b"]"#, "{'b', 'a'}"),
        (r#"["a", "b"]"#, "[np.str_('a'), np.str_('b')]"),
        (r#"["a", "b"]"#, "[a;b]"),
        (r#"["a", "b"]"#, "'a','b'"),
        (r#"["a, b", "it's"]"#, r#"['a, b', "it's"]"#),
        (r#"["\u017c"]"#, r#"["\u017c"]"#),
        (r#"["(other)"]"#, "(other)"),
        (r#"["'90s", "'80s"]"#, "'90s;'80s"),
        ("[1, 20]", "[ 1 20]"),
        ("[1, 20]", "1 20"),
        ("[1, 20]", "[np.int64(1), np.int64(20)]"),
        ("[]", "set()"),
    ];
    let scorer = scorer("preset = 'multilabel'");
    for (list, cell) in cases {
        let rows = format!("{{\"id\": 0, \"label\": {list}}}\n{{\"id\": 1, \"label\": \"z\"}}");
        let report = report(&scorer, &files(&[("gold.jsonl", &rows)]), &table(&[cell, "z"]));
        assert_eq!(report.scores.get("accuracy"), Some(1.0), "{cell}");
    }
    assert!(refusal(&scorer, &table(&["a"]), &table(&["['a]"])).contains("is never closed"));
    assert_eq!(warnings(&scorer, &table(&["a"]), &table(&[""])), "the prediction gives no item a label");
}

#[test]
fn gold_whose_labels_seem_parted_by_spaces_must_say_so() {
    let gold = table(&["rain wind", "rain"]);
    let refused = scorer("preset = 'multilabel'").load_gold(&gold).unwrap_err().to_string();
    assert!(refused.contains("separators"), "{refused}");
    let spaced = scorer("preset = 'multilabel'\nseparators = ' '");
    assert_score(&report(&spaced, &gold, &table(&["wind", "rain"])), "micro_f1", 0.8);
}

#[test]
fn truth_values_answer_a_binary_task_and_probabilities_draw_a_warning() {
    let (scorer, numbers) = (scorer("preset = 'classification'"), table(&["0", "1", "1"]));
    let truths = table(&["False", "True", "False"]);
    assert_score(&report(&scorer, &numbers, &truths), "accuracy", 2.0 / 3.0);
    assert_score(&report(&scorer, &truths, &numbers), "accuracy", 2.0 / 3.0);
    assert!(warnings(&scorer, &numbers, &table(&["0.2", "0.9", "1"])).contains("not probabilities"));
}

#[test]
fn sets_of_labels_score_the_same_however_they_are_written() {
    let gold = table(&["a,b", "b", "", "c"]);
    let lists = r#"[{"id": 0, "label": ["a"]}, {"id": 1, "label": ["b", "c"]}, {"id": 2, "label": []}, {"id": 3, "label": "c"}]"#;
    for prediction in [
        table(&["a|a", "c; b", "", "c"]),
        table(&["['a']", "['b', 'c']", "[]", "[\"c\"]"]),
        files(&[("sets.json", lists)]),
    ] {
        let report = report(&scorer("preset = 'multilabel'"), &gold, &prediction);
        assert_score(&report, "macro_f1", (1.0 + 2.0 / 3.0 + 2.0 / 3.0) / 3.0);
        assert_score(&report, "micro_f1", 0.75);
        assert_score(&report, "weighted_f1", 0.75);
        assert_score(&report, "accuracy", 0.5);
    }
}
