//! The `muc` preset, with no slots declared.

use tallyard_scorer::Scorer;

use super::{assert_sample_is_blind, file, refusal, report, tallies, warnings};
use crate::support::{assert_score, files, scorer};

const KEY: &str = r#"
# A workshop
<EVENT-0042-1> :=
    KIND: WORKSHOP
    NAME: "the Third [Parsing Workshop] of 2004"
        / "PW-3"
    PLACE: / "Lisbon"
    CHAIR: <PERSON-0042-1>
    COMMENT: "not scored"
<PERSON-0042-1> :=
    PER_NAME: "B. Costa"
<PERSON-0042-2> :=
    PER_NAME: "A. Silva"
    OBJ_STATUS: OPTIONAL
"#;

fn muc() -> Scorer {
    scorer(r#"preset = "muc""#)
}

fn response(event: &str, others: &str) -> String {
    format!(
        "<EVENT-0042-7> :=\n KIND: workshop\n{event}\n<PERSON-0042-9> :=\n PER_NAME: 'b.  costa'\n{others}"
    )
}

#[test]
fn optional_slots_and_objects_are_free_until_answered() {
    let needed = "NAME: \"PW-3\"\nCHAIR: <PERSON-0042-9>";
    let counts = report(&muc(), KEY, &response(needed, "")).counts.unwrap();
    assert_eq!((counts.cor, counts.pos, counts.act, counts.non), (4, 4, 4, 1));
    let answered =
        response(&format!("{needed}\nPLACE: \"Porto\""), "<PERSON-0042-3> :=\nPER_NAME: \"A. Silva\"");
    assert_eq!(tallies(&muc(), KEY, &answered), [5, 0, 1, 0, 0]);
}

#[test]
fn a_response_may_shrink_to_the_minimal_string_but_not_grow() {
    let cases = [
        ("Parsing Workshop", true),
        ("Third Parsing Workshop", true),
        ("The Third Parsing Workshop of 2004.", true),
        ("Workshop", false),
        ("Third Parsing Workshop of 2004 in Lisbon", false),
    ];
    for (name, is_right) in cases {
        let [_, _, incorrect, ..] = tallies(&muc(), KEY, &response(&format!("NAME: \"{name}\""), ""));
        assert_eq!(incorrect == 0, is_right, "{name}");
    }
}

#[test]
fn designators_are_dropped_and_can_cost_half() {
    let settings = "preset = 'muc'\ndesignators = ['Inc.', 'S. A.']";
    let (key, answer) = ("<ORG-1-1> :=\nNAME: \"Acme Inc.\"", "<ORG-1-1> :=\nNAME: \"the Acme S. A.\"");
    assert_eq!(tallies(&muc(), key, answer), [0, 0, 1, 0, 0]);
    assert_eq!(tallies(&scorer(settings), key, answer), [1, 0, 0, 0, 0]);
    assert_eq!(
        tallies(&scorer(&format!("{settings}\ncleaned_credit = 'half'")), key, answer),
        [0, 1, 0, 0, 0]
    );
}

#[test]
fn a_pointer_is_right_only_if_its_targets_align() {
    let answer = response("CHAIR: <PERSON-0042-3>", "<PERSON-0042-3> :=\nPER_NAME: \"A. Silva\"");
    assert_eq!(tallies(&muc(), KEY, &answer), [3, 0, 1, 1, 0]);
}

#[test]
fn an_alternative_is_a_whole_list_and_the_smallest_is_missed() {
    let key = "<A-1-1> :=\nK: X\nS: \"p\"\n\"q\"\n/ \"r\"\n\"s\"\n\"t\"";
    assert_eq!(tallies(&muc(), key, "<A-1-1> :=\nK: X"), [1, 0, 0, 2, 0]);
    assert_eq!(tallies(&muc(), key, "<A-1-1> :=\nK: X\nS: t\ns"), [3, 0, 0, 1, 0]);
    assert_eq!(tallies(&muc(), key, "<A-1-1> :=\nK: X\nS: p\ns"), [2, 0, 1, 0, 0]);
}

#[test]
fn an_object_that_only_optional_pointers_reach_is_optional() {
    let others = "<B-1-1> :=\nNEXT: <C-1-1>\n<C-1-1> :=\nNAME: \"c\"";
    let answer = "<A-1-1> :=\nK: X";
    assert_eq!(tallies(&muc(), &format!("{answer}\nTO: / <B-1-1>\n{others}"), answer), [1, 0, 0, 0, 0]);
    let also_required = format!("{answer}\nTO: / <B-1-1>\nBY: <C-1-1>\n{others}");
    assert_eq!(tallies(&muc(), &also_required, answer), [1, 0, 0, 2, 0]);

    let either = "<A-1-1> :=\nTO: <C-1-1>\n/ <C-1-2>\n<C-1-1> :=\nNAME: one\n<C-1-2> :=\nNAME: two";
    assert_eq!(tallies(&muc(), either, "<A-1-1> :=\nTO: <C-1-5>\n<C-1-5> :=\nNAME: two"), [2, 0, 0, 0, 0]);
}

#[test]
fn leftover_objects_are_connected_without_credit() {
    let (key, answer) = ("<A-1-1> :=\nS: x\nT: y", "<A-1-1> :=\nS: z\nU: y");
    assert_eq!(tallies(&muc(), key, answer), [0, 0, 1, 1, 1]);
    assert_eq!(tallies(&scorer("preset = 'muc'\nconnect_leftovers = false"), key, answer), [0, 0, 0, 2, 2]);
}

#[test]
fn twins_are_told_apart_by_what_points_to_them() {
    let events = |first: u8, second: u8, extra: &str| {
        format!(
            "<MOVE-1-1> :=\nWAY: IN\n<MOVE-1-2> :=\nWAY: IN\n\
             <POST-1-1> :=\nTITLE: chair\nSEAT: a\nMOVE: <MOVE-1-{first}>\n{extra}\
             <POST-1-2> :=\nTITLE: clerk\nSEAT: b\nMOVE: <MOVE-1-{second}>\n"
        )
    };
    // The spurious fill puts the response's posts, and so its moves, in another order than the key's.
    let answer = events(2, 1, "SEAT: z\n").replace("SEAT: b", "SEAT: b\nSEAT: A0").replace("SEAT: a\n", "");
    assert_eq!(tallies(&muc(), &events(1, 2, ""), &answer), [7, 0, 1, 0, 1]);
}

#[test]
fn the_table_has_a_row_for_each_scored_slot() {
    let report = report(&muc(), KEY, &response("DATE: 2004", ""));
    let labels: Vec<&str> = report.tables[0].rows.iter().map(|row| row.label.as_str()).collect();
    let expected = "EVENT.CHAIR EVENT.DATE EVENT.KIND EVENT.NAME EVENT.PLACE PERSON.PER_NAME ALL SLOTS";
    assert_eq!(labels.join(" "), expected);
    assert_score(&report, "f1", 4.0 / 7.0);
}

#[test]
fn a_key_is_perfect_as_a_response_but_hedging_gains_nothing() {
    assert_score(&report(&muc(), KEY, KEY), "f1", 1.0);
    let (key, hedged) = ("<A-1-1> :=\nS: right", "<A-1-1> :=\nS: wrong\n/ right");
    assert_eq!(tallies(&muc(), key, hedged), [0, 0, 1, 0, 0]);
    insta::assert_snapshot!(warnings(&muc(), key, hedged), @r#"templates:2: slot "S": only the gold has alternatives and optional fills, so the first choice is the answer"#);
}

#[test]
fn files_as_people_save_them_score_the_same() {
    let answer = response("NAME: \"PW-3\"\nCHAIR: <PERSON-0042-9>", "");
    let saved = [
        format!("\u{feff}{}", answer.replace('\n', "  \r\n\r\n")),
        answer.to_lowercase(),
        answer.replace(": ", ":").replace("> :=", ">:="),
        answer.replace("\"PW-3\"", "“PW-3” ##10#14#0042"),
    ];
    for text in saved {
        assert_eq!(tallies(&muc(), KEY, &text), [4, 0, 0, 0, 0], "{text}");
    }
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    assert_eq!(
        tallies(&muc(), "<A-1-1> :=\nS: \"Évora\"", "<A-1-1> :=\nS: \"e\u{301}vora\""),
        [1, 0, 0, 0, 0]
    );
}

#[test]
fn every_fault_is_named_with_its_line() {
    let faulty = "My run\n<EVENT-0042> :=\nKIND: X\n<EVENT-0042-1> :=\nstray\nNAME: \"open\nNAME2: \"a\" / \"b\"\n\
                  CHAIR: <PERSON-0042-5>\n<EVENT-0043-1> :=";
    insta::assert_snapshot!(refusal(&muc(), KEY, faulty), @r#"
    templates:1: expected `<CLASS-DOCUMENT-NUMBER> :=`, or a comment that starts with `#`, but found "My run"
    templates:2: expected `<CLASS-DOCUMENT-NUMBER> :=` alone on its line, found "<EVENT-0042> :="
    templates:5: expected `SLOT: fill`, found "stray"
    templates:6: expected the line to end with a closing quote, found ""open"
    templates:7: expected one string on a line, found ""a" / "b""
    templates:8: slot "CHAIR": this document has no object "PERSON-0042-5" to point to
    templates:9: there is no document "0043" in this task
    "#);
    assert_eq!(refusal(&muc(), KEY, "# nothing\n"), "templates: this file has no documents");
}

#[test]
fn messages_and_the_sample_say_nothing_of_the_answers() {
    let key = format!("{KEY}<TEMPLATE-0007-1> :=");
    let other = "<SHIP-0007-1> :=\nKIND: <SHIP-0007-1>\n<TEMPLATE-0042-1> :=";
    let probe = "<EVENT-0042-1> :=\nKIND: <EVENT-0042-1>\nCHAIR: \"x\"\nNAEM: x\nx\n<SHIP-0042-1> :=";
    assert_eq!(warnings(&muc(), &key, probe), warnings(&muc(), other, probe));
    insta::assert_snapshot!(warnings(&muc(), &key, probe), @r#"
    templates:4: slot "NAEM" repeats a fill, and each copy counts
    templates: document "0007" is missing, so its answers count as missed
    "#);
    assert_sample_is_blind(&muc(), &key, other);
}

#[test]
fn a_document_that_the_key_leaves_out_is_found_in_the_inputs() {
    let gold = muc().load_gold(&file(KEY)).unwrap();
    let texts = |text| gold.check_inputs(&files(&[("texts.sgml", text)])).to_string();
    assert_eq!(texts("<DOC>\n<DOCNO> 00-42. </DOCNO>\n</DOC>"), "");
    insta::assert_snapshot!(texts("<DOC>\n<DOCNO> 0043 </DOCNO>\n</DOC>"), @r#"
    texts.sgml:2: document "0043" is not in the gold, which must list even one with no answers
    the gold's document "0042" is not in the inputs
    "#);
}

#[test]
fn a_copy_of_the_key_reveals_it_and_a_weak_run_does_not() {
    let gold = muc().load_gold(&file(KEY)).unwrap();
    let offered = files(&[("copy", KEY), ("run", &response("NAME: x", "")), ("text", "A workshop.")]);
    assert_eq!(gold.revealed_by(&offered), ["copy"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let objects = |count: usize, slots: &str| -> String {
        (0..count).map(|number| format!("<A-0042-{number}> :=\n{slots}")).collect()
    };
    let names: String = (0..10_000).map(|number| format!("S{number}:\n")).collect();
    let cases = [
        (objects(1001, ""), "has 1001 objects; the limit is 1000"),
        (objects(1, &format!("S:{}", " x\n".repeat(101))), "has 101 fills; the limit is 100"),
        (objects(51, &format!("S:{}", " x\n".repeat(100))), "has 5100 fills; the limit is 5000"),
        (objects(1, &format!("S: {}", "x".repeat(2001))), "longer than the limit of 2000 characters"),
        (objects(1, &names), "has 10001 different types and slots; the limit is 10000"),
    ];
    for (text, message) in cases {
        assert!(refusal(&muc(), KEY, &text).ends_with(message), "{message}");
    }
    assert_eq!(tallies(&muc(), KEY, &objects(1000, "S: x\n")), [0, 0, 0, 4, 1000]);
}
