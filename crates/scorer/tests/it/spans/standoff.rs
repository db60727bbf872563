use tallyard_scorer::Files;

use super::{gold_error, tallies};
use crate::support::{files, refusal, report, scorer, warnings};

const SPANS: &str =
    "T1\tLOC 0 4\tŁódź\nT2\tLOC 5 10;21 28\tNorth America\nR1\tNear Arg1:T1 Arg2:T2\n#1\tNote T1\tok\n";

fn brat() -> Files {
    files(&[
        ("a.txt", "Łódź North and South America"),
        ("a.ann", SPANS),
        ("b.txt", "Oslo"),
        ("b.ann", "T1\tLOC 0 4\tOslo"),
    ])
}

#[test]
fn brat_offsets_count_characters_and_other_annotations_are_skipped() {
    let scorer = scorer("preset = 'brat'");
    assert_eq!(scorer.load_gold(&brat()).unwrap().expected_files(), ["a.ann", "b.ann"]);
    assert_eq!(tallies(&report(&scorer, &brat(), &brat())), [3, 0, 0, 0, 0, 0]);
    assert_eq!(warnings(&scorer, &brat(), &brat()), "");
}

#[test]
fn a_missing_file_a_repeated_span_and_a_wrong_text_are_warnings() {
    let scorer = scorer("preset = 'brat'");
    let prediction = files(&[("a.ann", "T1 LOC 0 4 Lodz\r\nT2\tLOC 0 4\r\n")]);
    assert_eq!(tallies(&report(&scorer, &brat(), &prediction)), [1, 0, 0, 2, 1, 0]);
    insta::assert_snapshot!(warnings(&scorer, &brat(), &prediction), @r#"
    b.ann: this file is missing, so its items count as missed
    a.ann:1: the span's text is "Lodz", but its offsets cover "Łódź"; the offsets count, and they are in characters, not bytes
    a.ann:2: the span 0-4 is repeated; only one can match a gold span
    "#);
}

#[test]
fn bad_brat_lines_and_unknown_documents_are_refused() {
    let prediction = files(&[("b.ann", "T1\tLOC 0 5\nT2\tLOC 2 2\nT3\tLOC -1 2\nOslo LOC\n"), ("z.ann", "")]);
    insta::assert_snapshot!(refusal(&scorer("preset = 'brat'"), &brat(), &prediction), @r#"
    z.ann: no file of this name is expected; did you mean `a.ann`?
    b.ann:1: the span ends at 5, but the text has 4 characters; offsets are not bytes
    b.ann:2: the span 2-2 is empty; its end is the offset after its last character
    b.ann:3: expected a label, a start and an end after the id, found "LOC -1 2"
    b.ann:4: expected an id such as T1, a tab, then a label and offsets, found "Oslo LOC"
    "#);
}

#[test]
fn brat_gold_marks_optional_spans_and_alternatives_by_declared_names() {
    let scorer = scorer("preset = 'brat'\noptional_attribute = 'Maybe'\nalternative_relation = 'Or'");
    let gold = files(&[("a.ann", "*\tOr T1 T2\nT1\tX 0 4\nT2\tX 2 4\nT3\tX 6 8\nA1\tMaybe T3\n")]);
    assert_eq!(tallies(&report(&scorer, &gold, &files(&[("a.ann", "T1\tX 2 4")]))), [1, 0, 0, 0, 0, 1]);
}

#[test]
fn brat_inputs_must_be_the_gold_texts_without_their_annotations() {
    let gold = scorer("preset = 'brat'").load_gold(&brat()).unwrap();
    let texts = brat().filter(|name| name.ends_with(".txt"));
    assert!(gold.check_inputs(&texts).is_empty());
    insta::assert_snapshot!(gold.check_inputs(&files(&[("b.txt", "Os lo")])), @r"
    a.txt: this input file is missing
    b.txt:1: from character 2 on, this is not the text that the gold annotates
    ");
    let given = files(&[("copy.bak", SPANS), ("train.ann", "T1\tLOC 0 4\tRome"), ("train.txt", "Rome")]);
    assert_eq!(gold.revealed_by(&given), ["copy.bak"]);
    assert_eq!(gold.revealed_by(&brat()), ["a.ann", "b.ann"]);
}

const RECORDS: &str = r#"{"id": 1, "text": "😀 Oslo", "spans": [{"start": 2, "end": 6, "label": "LOC"}]}
{"id": "b", "text": "Rome", "spans": [[0, 4, "LOC"]]}"#;

#[test]
fn json_documents_align_by_id_under_the_declared_field_names() {
    let scorer = scorer("preset = 'spans'\nspans_column = 'entities'");
    let gold = files(&[("a.jsonl", &RECORDS.replace("spans", "entities"))]);
    let prediction = r#"[{"id": "b", "entities": null}, {"id": "1", "entities": [[2.0, "6", "LOC"]]}]"#;
    assert_eq!(tallies(&report(&scorer, &gold, &files(&[("run.json", prediction)]))), [1, 0, 0, 1, 0, 0]);
}

#[test]
fn json_documents_may_be_missing_or_repeated_but_not_unknown() {
    let (scorer, gold) = (scorer("preset = 'spans'"), files(&[("a.jsonl", RECORDS)]));
    let file = |text| files(&[("a.jsonl", text)]);
    let twice = file("{\"id\": 1, \"spans\": [[2, 6, \"LOC\"]]}\n{\"id\": 1, \"spans\": []}");
    insta::assert_snapshot!(warnings(&scorer, &gold, &twice), @r#"
    a.jsonl:2: the document "1" is repeated, so its spans are joined
    a.jsonl: the document "b" is missing, so its spans count as missed
    "#);
    let bad = file(
        "{\"id\": 2, \"spans\": []}\n{\"id\": 1, \"span\": []}\n{\"id\": \"b\", \"spans\": [[0.5, 4, \"X\"]]}",
    );
    insta::assert_snapshot!(refusal(&scorer, &gold, &bad), @r#"
    a.jsonl:1: the task has no document "2"
    a.jsonl:2: `spans` is missing; is "span" meant to be it?
    a.jsonl:3: span 1: an offset is a whole number from 0 up, found "0.5"
    "#);
    assert_eq!(
        refusal(&scorer, &gold, &file("")),
        r#"a.jsonl: the file has none of the task's documents, such as "1""#
    );
    let repeated = RECORDS.replace("\"b\"", "1");
    assert_eq!(
        gold_error("preset = 'spans'", &[("a.jsonl", &repeated)]),
        r#"a.jsonl:2: the document "1" is repeated"#
    );
}

#[test]
fn json_inputs_reveal_the_gold_under_any_field_name() {
    let gold = scorer("preset = 'spans'").load_gold(&files(&[("a.jsonl", RECORDS)])).unwrap();
    let input = "{\"id\": 1, \"text\": \"😀 Oslo\"}\n{\"id\": \"b\", \"text\": \"Rome\"}";
    assert!(gold.check_inputs(&files(&[("in.jsonl", input)])).is_empty());
    assert_eq!(gold.check_inputs(&files(&[("in.jsonl", &input.replace("Rome", "Roma"))])).total(), 1);
    let given = files(&[("in.jsonl", input), ("old.dat", &RECORDS.replace("spans", "extra"))]);
    assert_eq!(gold.revealed_by(&given), ["old.dat"]);
}

#[test]
fn offsets_may_have_the_names_that_doccano_exports() {
    let exported = r#"{"start_offset": 2, "end_offset": 3, "label": "X"}"#;
    assert_eq!(super::tallies(&super::scored("", "a b", exported, r#"[2, 3, "X"]"#)), [1, 0, 0, 0, 0, 0]);
}
