//! Objects and slots that the scorer's table declares, in JSON Lines.

use serde_json::{Value, json};
use tallyard_scorer::Scorer;

use super::{assert_sample_is_blind, file, refusal, report, tallies, warnings};
use crate::support::{assert_score, scorer, settings_error};

const SETTINGS: &str = r#"
kind = "templates"
format = "jsonl"

[[objects]]
name = "event"
slots = [
    { name = "kind", values = ["meeting", "workshop", "tutorial"], hierarchy.meeting = ["workshop"], min = 1, max = 1 },
    { name = "chair", points_to = ["person"] },
    { name = "topic", type = "string" },
]

[[objects]]
name = "person"
threshold = 2
slots = [{ name = "name", type = "string", weight = 2 }, { name = "title", type = "set" }]
"#;

fn declared() -> Scorer {
    scorer(SETTINGS)
}

fn document(objects: Value) -> String {
    json!({"id": 1, "objects": objects}).to_string() + "\n"
}

fn key() -> String {
    document(json!([
        {"type": "event", "slots": {
            "kind": "workshop",
            "chair": {"ref": "p"},
            "topic": {"optional": true, "alternatives": [["tags", {"value": ["trees", "parses"]}], "syntax"]},
        }},
        {"type": "person", "id": "p", "slots": {"name": "Ana", "title": "Dr"}},
    ]))
}

#[test]
fn hierarchies_alternatives_and_pointers_work_in_json() {
    let answer = document(json!([
        {"type": "Person", "id": 7, "confidence": 0.9, "slots": {"name": ["ANA"], "title": null}},
        {"type": "event", "slots": {"kind": "meeting", "chair": 7, "topic": ["parses", "tags", ""]}},
    ]));
    assert_eq!(tallies(&declared(), &key(), &answer), [4, 1, 0, 1, 0]);
    assert_score(&report(&declared(), &key(), &answer), "f1", 9.0 / 11.0);
    let exacting = scorer(&format!("case_sensitive = true\n{SETTINGS}"));
    assert_eq!(tallies(&exacting, &key(), &answer), [2, 1, 1, 2, 1]);
}

#[test]
fn objects_below_the_threshold_do_not_align() {
    let answer = document(json!([{"type": "person", "slots": {"name": "Rui", "title": "Dr"}}]));
    assert_eq!(tallies(&declared(), &key(), &answer), [0, 0, 0, 4, 2]);
    let lower = scorer(&SETTINGS.replace("threshold = 2", "threshold = 1"));
    assert_eq!(tallies(&lower, &key(), &answer), [1, 0, 1, 2, 0]);
}

#[test]
fn an_unscored_slot_is_checked_and_left_out() {
    let scorer = scorer(&format!("unscored = ['title', 'note']\n{SETTINGS}"));
    let answer = document(json!([{"type": "person", "slots": {"name": "Ana", "title": "Mr", "note": "?"}}]));
    assert_eq!(tallies(&scorer, &key(), &answer), [1, 0, 0, 2, 0]);
}

#[test]
fn what_the_table_forbids_is_refused() {
    let answer = document(json!([
        {"type": "evnt", "slots": {}},
        {"type": "event", "slots": {"kind": "workshops", "topics": "x"}},
        {"type": "event", "slots": {"kind": ["workshop", "meeting"], "topic": {"ref": "e"}}},
        {"type": "event", "id": "e", "slots": {"chair": "e"}},
    ]));
    insta::assert_snapshot!(refusal(&declared(), &key(), &answer), @r#"
    templates:1: there is no object type "evnt"; did you mean `event`?
    templates:1: event has no slot "topics"; did you mean `topic`?
    templates:1: slot "kind": "workshops" is not one of its values; did you mean `workshop`?
    templates:1: slot "kind" takes at most 1 fill, found 2
    templates:1: slot "topic": expected text, found a pointer to "e"
    templates:1: slot "chair": expected a pointer to person, found one to "event"
    templates:1: slot "kind" takes at least 1 fill, found 0
    "#);
}

#[test]
fn faulty_json_is_named_by_line() {
    let answer = [
        r#"{"id": 1}"#,
        r#"{"id": 1, "objects": [{"slots": {"kind": {"valeu": 1}}}]}"#,
        r#"{"id": 1, "objects": [{"slots": {"kind": [["a"]]}}]}"#,
    ];
    insta::assert_snapshot!(refusal(&declared(), &key(), &answer.join("\n")), @r#"
    templates:1: expected one JSON object for each document: missing field `objects`
    templates:2: slot "kind": unknown field "valeu"; did you mean `value`?
    templates:3: slot "kind": expected text or a number as a fill, found "["a"]"
    "#);
}

#[test]
fn a_json_list_is_read_like_json_lines() {
    let document = |id: u32, kind: &str| json!({"id": id, "objects": [{"slots": {"kind": kind, "day": 1}}]});
    let open = scorer("kind = 'templates'");
    let gold = format!("{}\n{}\n", document(1, "a"), document(2, "b"));
    let list = json!([document(2, "b"), document(1, "c")]);
    for prediction in [format!("{list}"), format!("{list:#}")] {
        assert_eq!(tallies(&open, &gold, &prediction), [3, 0, 1, 0, 0]);
    }
    assert!(
        refusal(&open, &gold, "[\n{\n\"id\": 1\n}\n]").starts_with("templates:2: expected one JSON object")
    );
    let inputs = file("[\n{\"id\": 1},\n{\"id\": 2}\n]");
    assert_eq!(open.load_gold(&file(&gold)).unwrap().check_inputs(&inputs).to_string(), "");
}

#[test]
fn a_type_is_needed_on_every_object_or_on_none() {
    let open = scorer("kind = 'templates'");
    let untyped = json!({"slots": {"size": 3}});
    assert_eq!(
        tallies(&open, &document(json!([untyped])), &document(json!([{"slots": {"size": 3.0}}]))),
        [1, 0, 0, 0, 0]
    );
    let mixed = document(json!([untyped, {"type": "event", "slots": {}}]));
    assert_eq!(
        refusal(&open, &key(), &mixed),
        "templates:1: an object has no `type`, though others in this file have one"
    );
}

#[test]
fn repeats_are_joined_with_a_warning() {
    let line = r#"{"id": "1", "objects": [{"type": "person", "slots": {"name": "Ana", "title": "Dr", "title": "Ms"}}]}"#;
    let answer = format!("{line}\n{}", document(json!([])));
    assert_eq!(tallies(&declared(), &key(), &answer), [2, 0, 0, 2, 1]);
    insta::assert_snapshot!(warnings(&declared(), &key(), &answer), @r#"
    templates:2: document "1" is repeated, so its lines are joined
    templates:1: slot "title" is repeated, so its fills are joined
    "#);
}

#[test]
fn each_document_is_a_unit() {
    let gold = key() + &key().replace("\"id\":1", "\"id\":2");
    let gold = declared().load_gold(&file(&gold)).unwrap();
    let statistics = gold.validate(&file(&key())).unwrap().score();
    assert_eq!(gold.units().iter().map(|unit| unit.id.as_str()).collect::<Vec<_>>(), ["1", "2"]);
    assert_score(&declared().report(&statistics, Some(&[1.0, 0.0])), "recall", 1.0);
    assert_score(&declared().report(&statistics, Some(&[0.0, 1.0])), "recall", 0.0);
}

#[test]
fn participants_get_a_description_and_a_sample() {
    let description = declared().describe_format();
    assert!(description.contains("- `kind`: one of `meeting`, `workshop`, `tutorial`; exactly 1\n"));
    assert!(description.contains("- `chair`: a pointer to `person`\n"));
    assert_sample_is_blind(&declared(), &key(), &document(json!([])));
    let in_muc_files = scorer(&SETTINGS.replace("jsonl", "muc"));
    assert_sample_is_blind(&in_muc_files, "<event-1-1> :=\nkind: meeting", "<person-1-1> :=");
}

#[test]
fn mistakes_in_the_table_are_named() {
    let cases = [
        (
            "[\"person\"]",
            "[\"persn\"]",
            "slot `chair`: `points_to` names no object `persn`; did you mean `person`?",
        ),
        (
            "meeting = [\"workshop\"]",
            "meeting = [\"talk\"]",
            "`talk` is in the `hierarchy` but not among the `values`",
        ),
        (
            "meeting = [\"workshop\"]",
            "meeting = [\"meeting\"]",
            "`meeting` is its own ancestor in the `hierarchy`",
        ),
        ("min = 1", "min = 2", "`max` is below `min`"),
        ("weight = 2", "weight = nan", "`weight` must be 0 or more"),
        ("weight = 2", "values = [\"x\"]", "only a `set` has `values` or a `hierarchy`"),
        ("weight = 2", "wieght = 2", "unknown field `wieght`"),
        ("\"topic\"", "\"KIND\"", "slot `KIND` has no name or is declared twice"),
        ("threshold = 2", "align_on = [[\"nam\"]]", "`align_on` names no slot `nam`; did you mean `name`?"),
        ("jsonl", "muc4", "the `muc4` format needs exactly one object"),
    ];
    for (from, to, message) in cases {
        let error = settings_error(&SETTINGS.replace(from, to));
        assert!(error.contains(message), "{error}");
    }
}
