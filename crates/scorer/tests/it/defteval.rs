//! The three DeftEval presets, and with them rows that align by position.

use tallyard_scorer::Files;

use crate::support::{assert_score, files, refusal, report, scorer, warnings};

const SENTENCES: &str =
    "\" A tally is a count .\"\t\"1\"\n\" She said \"\"no\"\" .\"\t\"0\"\n\" A yard is a place .\"\t\"1\"\n";

/// Token rows from `token/column/column` words; `|` ends a sentence.
fn tokens(rows: &str) -> String {
    let row = |row: &str| match row {
        "|" => "\n".to_owned(),
        _ => row.replace('/', "\t ").replacen('\t', "\t source.txt\t 0\t 1\t", 1) + "\n",
    };
    rows.split_whitespace().map(row).collect()
}

fn tag_file(rows: &str) -> Files {
    files(&[("task_2.deft", &tokens(rows))])
}

/// Rows `w0`, `w1` and so on, each with the columns that its number gives.
fn numbered(numbers: impl Iterator<Item = usize>, columns: impl Fn(usize) -> &'static str) -> String {
    numbers.map(|number| format!("w{number}\t{}\n", columns(number))).collect()
}

#[test]
fn sentences_are_scored_by_the_positive_label_with_or_without_quoting() {
    let gold = files(&[("task_1.deft", SENTENCES)]);
    for prediction in [
        "\" A tally is a count .\"\t\"1\"\n\" She said \"\"no\"\" .\"\t\"1\"\n\" A yard is a place .\"\t\"1\"\n",
        "\u{feff}a tally is a count.\t1.0\r\n\r\nShe said \"no\" .\t 1\t\r\nA yard is a place .\t \"1\"",
        "\"A tally is a count .\t1\nShe said \"no\" .\t1\nA yard is a place .\t1\n",
    ] {
        let (scorer, prediction) = (scorer("preset = 'defteval-1'"), files(&[("answer.txt", prediction)]));
        let report = report(&scorer, &gold, &prediction);
        assert_eq!(report.scores.iter().next(), Some(("f1", Some(0.8))));
        assert_score(&report, "precision", 2.0 / 3.0);
        assert_score(&report, "recall", 1.0);
        assert_eq!(warnings(&scorer, &gold, &prediction), "");
    }
}

#[test]
fn tags_average_over_all_twelve_and_the_rest_of_the_schema_counts_as_outside() {
    let gold = tag_file("A/O tally/B-Term | is/B-Ordered-Term a/B-Definition count/I-Definition");
    let prediction = tag_file("A/I-Term-frag tally/B-Term is/O a/B-Definition count/B-Definition");
    let report = report(&scorer("preset = 'defteval-2'"), &gold, &prediction);
    assert_score(&report, "macro_f1", (1.0 + 2.0 / 3.0) / 12.0);
    assert_score(&report, "micro_f1", 2.0 / 3.0);
    assert_score(&report, "accuracy", 0.8);
    assert_eq!(report.tables[0].rows.len(), 12);
}

#[test]
fn a_token_row_may_have_a_space_for_a_tab_or_quotes_around_its_cells() {
    let prediction = files(&[("task_2.deft", "A source.txt\t0\t1\tO\n\"tally\" \"B-Term\"\n")]);
    let report = report(&scorer("preset = 'defteval-2'"), &tag_file("A/O tally/B-Term"), &prediction);
    assert_score(&report, "micro_f1", 1.0);
}

#[test]
fn faults_in_token_rows_are_named_with_their_lines() {
    let (scorer, gold) = (scorer("preset = 'defteval-2'"), tag_file("A/O tally/B-Term | counts/O"));
    for (prediction, message) in [
        ("A/O tally/B-term | counts/O", r#"2: "B-term" is not a label of this task; did you mean `B-Term`?"#),
        (
            "A/O tally | counts/O",
            r#"2: expected at least 2 tab-separated columns, found 1 in the row of "tally""#,
        ),
        ("A/O tally/O", r#"3: expected 3 rows, found 2; the file ends before "counts""#),
        ("A/O tally/O | counts/O ./O", "5: expected 3 rows, found 4; the extra rows start here"),
        (
            "A/O counts/O",
            r#"2: expected 3 rows, found 2; the first to differ is here: expected the text "tally", found "counts""#,
        ),
    ] {
        assert_eq!(refusal(&scorer, &gold, &tag_file(prediction)), format!("task_2.deft:{message}"));
    }
    assert!(refusal(&scorer, &gold, &tag_file("x/O y/O z/O")).starts_with("no row has the expected text"));
}

#[test]
fn nine_changed_tokens_running_are_warnings_and_ten_are_a_shift() {
    let scorer = scorer("preset = 'defteval-2'");
    let changed = |count: usize| {
        let numbers =
            (0..20).map(|number| if (2..2 + count).contains(&number) { number + 1 } else { number });
        files(&[("task_2.deft", &numbered(numbers, |_| "O"))])
    };
    assert_eq!(warnings(&scorer, &changed(0), &changed(9)).lines().count(), 9);
    assert_eq!(
        refusal(&scorer, &changed(0), &changed(10)),
        r#"task_2.deft:3: the rows are shifted or out of order: this one should be "w2", and the next 9 differ too"#
    );
}

#[test]
fn every_file_is_needed_and_others_are_ignored_with_a_warning() {
    let scorer = scorer("preset = 'defteval-2'");
    let named = |names: &[&str]| files(&names.iter().map(|&name| (name, "A\tO\n")).collect::<Vec<_>>());
    let gold = named(&["task_2_a.deft", "task_2_b.deft"]);
    assert_eq!(refusal(&scorer, &gold, &named(&["task_2_a.deft"])), "task_2_b.deft: this file is missing");
    assert_eq!(
        warnings(&scorer, &gold, &named(&["task_2_a.deft", "task_2_b.deft", "notes.txt"])),
        "notes.txt: no file of this name is expected, so it is ignored"
    );
}

#[test]
fn only_the_official_measure_confuses_the_ids_of_different_files() {
    let right = tokens(
        "tally/B-Term/T1/0/0 a/B-Definition/T2/T1/Direct-Defines count/I-Definition/T2/T1/Direct-Defines",
    );
    let silent = tokens("tally/B-Term/T1/0/0 a/B-Definition/T2/0/0 count/I-Definition/T2/0/0");
    let scorer = scorer("preset = 'defteval-3'");
    let gold = scorer.load_gold(&files(&[("a", &right), ("b", &right)])).unwrap();
    let statistics = gold.validate(&files(&[("a", &right), ("b", &silent)])).unwrap().score();

    let whole = scorer.report(&statistics, None);
    assert_eq!(whole.scores.iter().next(), Some(("official_f1", Some(0.2))));
    assert_score(&whole, "macro_f1", 2.0 / 3.0 / 5.0);
    let first_file = scorer.report(&statistics, Some(&[1.0, 0.0]));
    assert_eq!(first_file.scores.get("official_f1"), None);
    assert_score(&first_file, "macro_f1", 0.2);
}

#[test]
fn relations_take_tag_and_id_from_the_gold_and_skip_unscored_rows() {
    let file = |rows| files(&[("task_3.deft", &tokens(rows))]);
    let gold = file(
        "a/B-Alias-Term/T2/T1/AKA | b/B-Secondary-Definition/T3/T1/Supplements c/O/-1/-1/0 d/B-Term/T4/T1/fragment",
    );
    let prediction = file("a/O/T9/T1/AKA | b/B-Term/T3/T7/AKA c/B-Term/T5/T1/AKA d/B-Term/T4/0/0");
    let scorer = scorer("preset = 'defteval-3'");
    assert_score(&report(&scorer, &gold, &prediction), "micro_f1", 1.0);
    let wrong_root = file("a/O/T2/T4/AKA | b/O/-1/-1/0 c/O/-1/-1/0 d/O/-1/-1/0");
    assert_score(&report(&scorer, &gold, &wrong_root), "micro_f1", 0.0);
}

#[test]
fn each_input_file_that_differs_from_the_gold_is_named_once() {
    let tagged = numbered(0..5, |_| "O");
    let gold = files(&[("a", &tagged), ("b", &tagged), ("c", &tagged), ("d", &tagged)]);
    let inputs = files(&[
        ("a", &numbered(0..5, |_| "")),
        ("b", &numbered(1..6, |_| "")),
        ("c", &numbered(0..4, |_| "")),
    ]);
    let problems = scorer("preset = 'defteval-2'").load_gold(&gold).unwrap().check_inputs(&inputs);
    assert_eq!(
        problems.iter().map(|problem| problem.file.as_deref().unwrap()).collect::<Vec<_>>(),
        ["b", "c", "d"]
    );
}

#[test]
fn answers_are_found_in_any_column_of_any_file_that_has_the_same_text() {
    let tag = |number: usize| if number.is_multiple_of(5) { "B-Term" } else { "O" };
    let with_id = |number: usize| if number.is_multiple_of(5) { "B-Term\tT1" } else { "O\t-1" };
    let gold = files(&[("task_2.deft", &numbered(0..40, tag))]);
    let gold = scorer("preset = 'defteval-2'").load_gold(&gold).unwrap();
    let offered = files(&[
        ("blank", &numbered(0..40, |_| "0\t1")),
        ("constant", &numbered(0..40, |_| "O")),
        ("edited", &numbered((0..40).filter(|&number| number != 20), tag)),
        ("other text", &numbered(100..140, tag)),
        ("task_3.deft", &numbered(0..40, with_id)),
    ]);
    assert_eq!(gold.revealed_by(&offered), ["edited", "task_3.deft"]);
}
