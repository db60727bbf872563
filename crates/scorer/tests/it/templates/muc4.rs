//! The `muc4` preset, on invented templates.

use tallyard_scorer::Scorer;

use super::{assert_sample_is_blind, file, refusal, tallies, warnings};
use crate::support::scorer;

fn muc4() -> Scorer {
    scorer(r#"preset = "muc4""#)
}

fn template(id: &str, slots: &str) -> String {
    format!("0.  MESSAGE: ID  DOC-1\n1.  MESSAGE: TEMPLATE  {id}\n{slots}\n\n")
}

const ANCHOR: &str = "4.  INCIDENT: TYPE  ARSON\n9.  PERP: INDIVIDUAL ID  \"RAIDERS\"";

/// The tallies of one more slot, in templates that align on two others.
#[track_caller]
fn slot(scorer: &Scorer, label: &str, key: &str, response: &str) -> [u64; 5] {
    let [key, response] = [key, response].map(|fills| template("1", &format!("{ANCHOR}\n{label}  {fills}")));
    let mut tallies = tallies(scorer, &key, &response);
    tallies[0] -= 2;
    tallies
}

#[test]
fn fills_are_judged_by_their_slots_rules() {
    const COR: [u64; 5] = [1, 0, 0, 0, 0];
    const PAR: [u64; 5] = [0, 1, 0, 0, 0];
    const INC: [u64; 5] = [0, 0, 1, 0, 0];
    let (date, place) = ("2. INCIDENT: DATE", "3. INCIDENT: LOCATION");
    let (weapon, target) = ("7. INCIDENT: INSTRUMENT TYPE", "12. PHYS TGT: ID");
    let cases = [
        (date, "(- 03 MAR 91) / (01 MAR 91 - 03 MAR 91)", "01 mar 91-03 mar 91", COR),
        (date, "03 MAR 91", "- 03 MAR 91", INC),
        (date, "? 03 MAR 91", "-", [0; 5]),
        (date, "*", "03 MAR 91", [0, 0, 0, 0, 1]),
        (place, "(RURITANIA: ZENDA (TOWN)) / (ELBONIA)", "RURITANIA : ZENDA (TOWN)", COR),
        (place, "RURITANIA: ZENDA (TOWN)", "RURITANIA", PAR),
        (place, "RURITANIA: ZENDA (TOWN)", "RURITANIA: STRELSAU (CITY)", PAR),
        (place, "RURITANIA", "RURITANIA: ZENDA (TOWN)", INC),
        (weapon, r#"MINE / ROCKET: "A DEVICE" / "IT""#, r#"ROCKET: "THE DEVICE""#, COR),
        (weapon, r#"MINE: "DEVICE""#, r#"EXPLOSIVE: "DEVICE""#, PAR),
        (weapon, r#"EXPLOSIVE: "DEVICE""#, r#"MINE: "DEVICE""#, INC),
        (weapon, r#"MINE: "DEVICE""#, r#"MINE: "TRAP""#, INC),
        (weapon, r#"GUN: "-""#, "GUN", COR),
        (target, r#""THE \"A/B: C\" INN""#, r#""\"a/b: c\" inn""#, COR),
        (target, r#""TWO""#, r#""THREE""#, INC),
        (target, r#""STONE WALL""#, r#""STWALL""#, INC),
        (target, "\"MILL\"\n  ? \"BARN\"", "\"BARN\"", [1, 0, 0, 1, 0]),
        (target, "\"MILL\"\n  ? \"BARN\"", "\"INN\"\n\"HUT\"\n\"WELL\"", [0, 0, 2, 0, 1]),
    ];
    for (label, key, response, expected) in cases {
        assert_eq!(slot(&muc4(), label, key, response), expected, "{key} against {response}");
    }
    let lenient = scorer("preset = 'muc4'\nwrong_tag_credit = 'half'");
    assert_eq!(slot(&lenient, weapon, r#"MINE: "DEVICE""#, r#"MINE: "TRAP""#), PAR);
}

#[test]
fn templates_align_only_on_their_type_and_a_participant() {
    let key = template("1", ANCHOR);
    let answer = |from, to| tallies(&muc4(), &key, &template("1", &ANCHOR.replace(from, to)));
    assert_eq!(answer("ARSON", "ATTACK"), [1, 1, 0, 0, 0]);
    assert_eq!(answer("ARSON", "ROBBERY"), [0, 0, 0, 2, 2]);
    assert_eq!(answer("RAIDERS", "MASKED RAIDERS"), [1, 0, 1, 0, 0]);
    assert_eq!(answer("RAIDERS", "BANDITS"), [0, 0, 0, 2, 2]);
    let bare = template("1", "4. INCIDENT: TYPE ARSON");
    assert_eq!(tallies(&muc4(), &bare, &bare), [1, 0, 0, 0, 0]);
}

#[test]
fn the_greedy_alignment_goes_by_recall() {
    let targets = |names: &str| format!("{ANCHOR}\n12. PHYS TGT: ID  {}", names.replace(' ', "\n"));
    let key = template("1", &targets("MILL BARN INN")) + &template("2 (OPTIONAL)", ANCHOR);
    let answer = template("1", &targets("MILL BARN"));
    assert_eq!(tallies(&muc4(), &key, &answer), [2, 0, 0, 5, 2]);
    for alignment in ["optimal", "greedy-f1"] {
        let other = scorer(&format!("preset = 'muc4'\nalignment = '{alignment}'"));
        assert_eq!(tallies(&other, &key, &answer), [4, 0, 0, 1, 0]);
    }
}

#[test]
fn comments_rules_and_repeated_ids_do_not_stop_a_response() {
    let key = template("1", ANCHOR);
    let answer = format!("Run 3\n; a comment\n{}   * * *\n{key}", key.to_lowercase().replace("  ", "\t"));
    assert_eq!(tallies(&muc4(), &key, &answer), [2, 0, 0, 0, 2]);
    insta::assert_snapshot!(warnings(&muc4(), &key, &answer), @r#"
    templates:1: "Run 3" belongs to no slot, so it is ignored
    templates:10: the id "1" is repeated in its document; each object is scored
    "#);
    let faults = muc4().load_gold(&file(&answer)).unwrap_err().to_string();
    assert_eq!(faults, r#"templates:1: "Run 3" belongs to no slot"#);
}

#[test]
fn slots_out_of_place_are_refused() {
    let answer = format!("4. INCIDENT: TYPE ARSON\n{}", template("1", "5. INCIDENT: TYPE ARSON\n25. MORE x"));
    insta::assert_snapshot!(refusal(&muc4(), &template("*", ""), &answer), @r#"
    templates:1: expected slots 0 and 1 before slot 4
    templates:4: expected `5. INCIDENT: STAGE OF EXECUTION`, found "5. INCIDENT: TYPE ARSON"
    templates:5: expected a slot from 0 to 24, found 25
    "#);
}

#[test]
fn the_sample_calls_every_document_irrelevant() {
    assert_sample_is_blind(&muc4(), &template("1", ANCHOR), &template("*", ""));
}
