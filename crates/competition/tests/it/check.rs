use proptest::prelude::*;
use tallyard_competition::archive::write_zip;
use tallyard_competition::{Bundle, Extension, Findings, check};

use crate::fixtures::{HEAD, at, bundle, files, folder, label, labels, seeded};

/// Open in March 2027.
const BLIND: &str = r#"
[[phases]]
id = "blind"
opens = 2027-03-01
closes = 2027-03-31
gold = "test"
feedback = "none"
"#;

fn phase(opens: &str, gold: &str, feedback: &str, more: &str) -> String {
    format!("[[phases]]\nid = 'other'\nopens = {opens}\ngold = '{gold}'\nfeedback = '{feedback}'\n{more}\n")
}

/// The blind round with its 200 items, and whatever follows.
fn with_blind(rest: &str, contents: &[(&str, &str)]) -> Bundle {
    let test = labels(1, 0..200);
    bundle(&format!("{HEAD}{BLIND}{rest}"), &[&[("test/a.csv", test.as_str())], contents].concat())
}

fn errors(bundle: &Bundle) -> String {
    check(bundle, &[]).errors.to_string()
}

fn extension(phase: &str, closes: &str) -> Extension {
    Extension { phase: phase.into(), subtask: "a".into(), closes: at(closes) }
}

fn table(header: &str, items: impl Iterator<Item = usize>, row: impl Fn(usize) -> String) -> String {
    items.fold(header.to_owned(), |text, item| text + &row(item))
}

#[test]
fn a_sound_competition_has_no_findings_although_its_golds_share_ids() {
    let inputs = table("id,text\n", 0..200, |item| format!("{item},Some text\n"));
    let bundle = with_blind(
        &format!("inputs = 'inputs'\n{}", phase("2027-01-01", "dev", "full", "publish_gold = true")),
        &[("dev/a.csv", &labels(2, 0..200)), ("inputs/a.csv", &inputs)],
    );
    assert_eq!(check(&bundle, &[]), Findings::default());
}

#[test]
fn full_feedback_on_a_blind_rounds_gold_is_an_error_until_it_closes_and_a_warning_until_release() {
    let findings = |release: &str, opens: &str| {
        let found = check(&with_blind(&format!("{release}\n{}", phase(opens, "test", "full", "")), &[]), &[]);
        (found.errors.total(), found.warnings.total())
    };
    assert_eq!(findings("", "2027-03-31T23:59:59"), (1, 0));
    assert_eq!(findings("", "2027-04-01"), (0, 1));
    assert_eq!(findings("release = 2027-04-02", "2027-04-01"), (0, 1));
    assert_eq!(findings("release = 2027-04-01", "2027-04-01"), (0, 0));
    insta::assert_snapshot!(errors(&with_blind(&phase("2027-01-01", "test", "full", "closes = 2027-01-31"), &[])), @r#"competition.toml:19: round other/a shows scores from 2027-01-01 00:00 UTC on the gold of the blind round blind/a, which is open until 2027-04-01 00:00 UTC; give it other gold, or show its scores only after that round closes"#);
}

#[test]
fn a_renamed_resaved_or_partial_copy_is_the_same_gold() {
    let resaved =
        table("\u{feff}label;id\r\n", (0..200).rev(), |item| format!("\"{}\";{item}\r\n", label(1, item)));
    let mixed = labels(1, 150..200) + labels(2, 200..900).trim_start_matches("id,label\n");
    for copy in [labels(1, 0..200), resaved, labels(1, 0..30), labels(1, 0..900), mixed] {
        let bundle = with_blind(&phase("2027-01-01", "dev", "full", ""), &[("dev/a-dev.csv", &copy)]);
        assert!(errors(&bundle).contains("shows scores"), "{copy}");
    }
}

#[test]
fn a_timed_release_of_another_blind_round_counts_as_showing_scores() {
    let released = |time: &str| {
        errors(&with_blind(
            &phase("2027-02-01", "test", "none", &format!("closes = 2027-02-28\n{time}")),
            &[],
        ))
    };
    assert!(released("release = 2027-03-15").contains("shows scores from 2027-03-15 00:00 UTC"));
    assert_eq!(released("release = 2027-04-01"), "");
    assert_eq!(released(""), "");
}

#[test]
fn gold_is_not_published_while_a_blind_round_on_it_is_open() {
    let publishing = |time: &str| {
        with_blind(
            &phase("2027-02-01", "test", "none", &format!("closes = 2027-02-28\npublish_gold = {time}")),
            &[],
        )
    };
    assert!(errors(&publishing("2027-03-31")).contains("publishes its gold at 2027-03-31 00:00 UTC"));
    assert_eq!(errors(&publishing("2027-04-01")), "");
    assert!(errors(&with_blind("publish_gold = true", &[])).contains("publishes its gold from the start"));
    // Publication waits for the round's own last deadline.
    assert_eq!(errors(&with_blind("publish_gold = 2027-03-02", &[])), "");
    assert!(check(&publishing("2027-03-31"), &[extension("other", "2027-04-01T00:00Z")]).errors.is_empty());
}

#[test]
fn inputs_that_hold_answers_must_wait_for_the_blind_round_and_its_extensions() {
    let inputs = table("id,hint\n", 0..200, |item| format!("{item},{}\n", label(1, item)));
    let second = |opens: &str| {
        let rest = phase(opens, "second", "none", "inputs = 'inputs'");
        with_blind(&rest, &[("second/a.csv", &labels(2, 0..200)), ("inputs/a.csv", &inputs)])
    };
    assert!(errors(&second("2027-03-31")).contains("hold the answers of the blind round blind/a"));
    let in_time = second("2027-04-01");
    assert_eq!(errors(&in_time), "");
    assert!(check(&in_time, &[extension("other", "2027-06-01T00:00Z")]).errors.is_empty());
    insta::assert_snapshot!(check(&in_time, &[extension("blind", "2027-04-01T00:01Z")]).errors, @r#"competition.toml:20: the inputs of round other/a, offered from 2027-04-01 00:00 UTC, hold the answers of the blind round blind/a, which is open until 2027-04-01 00:01 UTC for a team with an extension; open it after that round closes, or remove the answers from "inputs/a.csv""#);
}

#[test]
fn gold_offered_as_its_own_inputs_is_an_error_however_small() {
    assert!(errors(&with_blind("inputs = 'test'", &[])).contains("hold its own answers, in \"test/a.csv\""));
    let tiny = bundle(&format!("{HEAD}{BLIND}inputs = 'test'"), &[("test/a.csv", "id,label\n1,red\n")]);
    assert!(errors(&tiny).contains("hold its own answers"));
}

#[test]
fn gold_among_the_public_files_is_found_inside_zips_too() {
    let gold = labels(1, 0..200);
    let findings = |name: &str, bytes: Vec<u8>, settings: &str| {
        let source = format!("public = 'data'\n{HEAD}{}", phase("2027-01-01", "test", "full", settings));
        let mut folder = folder(&source, &[("test/a.csv", &gold), ("data/train.csv", &labels(2, 0..200))]);
        folder.insert(name, bytes);
        check(&Bundle::load(folder).unwrap(), &[])
    };
    let zipped = write_zip(&files(&[("old/backup.csv", &gold)]));
    let message = findings("data/all.zip", zipped.clone(), "").errors.to_string();
    assert!(message.contains("among the public files, in \"data/all.zip/old/backup.csv\";"), "{message}");
    assert_eq!(findings("data/all.zip", zipped.clone(), "publish_gold = true"), Findings::default());
    assert_eq!(findings("private/all.zip", zipped, ""), Findings::default());
    let unopened = findings("data/all.tgz", b"\x1f\x8b\x08".to_vec(), "").warnings.to_string();
    assert!(unopened.starts_with("data/all.tgz: this was not searched for gold"), "{unopened}");
}

#[test]
fn inputs_that_do_not_line_up_are_errors_in_their_file() {
    let stale = table("id,text\n", 0..199, |item| format!("{item},Some text\n"));
    let message = errors(&with_blind("inputs = 'inputs'", &[("inputs/a.csv", &stale)]));
    assert!(message.starts_with("inputs/a.csv"), "{message}");
    let none = check(&with_blind("inputs = 'inputs'", &[("inputs/b.csv", &stale)]), &[]);
    assert!(none.errors.is_empty() && none.warnings.to_string().contains("offers no inputs"));
}

#[test]
fn an_unreachable_score_and_an_idle_subtask_are_warnings() {
    let head = HEAD.replace(" }", ", labels = ['red', 'green', 'blue'] }");
    let idle = "[[subtasks]]\nid = 'b'\nscorer.preset = 'classification'\n";
    let bundle =
        bundle(&format!("{head}{idle}{BLIND}subtasks = ['a']"), &[("test/a.csv", &labels(1, 0..20))]);
    let findings = check(&bundle, &[]);
    assert!(findings.errors.is_empty());
    insta::assert_snapshot!(findings.warnings, @r#"
    test: subtask "a": `macro_f1` can reach only 0.6667, not 1; look for labels that the gold never uses
    competition.toml: subtask "b" is in no phase, so nobody can submit to it
    "#);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn scores_leak_exactly_when_they_are_shown_on_the_same_gold_before_the_last_deadline(
        opens in 1u8..28, extended in prop::option::of(1u8..28), seed in 1u8..4,
    ) {
        let other = phase(&format!("2027-04-{opens:02}"), "dev", "full", "");
        let bundle = with_blind(&other, &[("dev/a.csv", &labels(seed, 0..200))]);
        let extensions = Vec::from_iter(extended.map(|day| extension("blind", &format!("2027-04-{day:02}T00:00Z"))));
        let is_leak = seed == 1 && extended.is_some_and(|day| opens < day);
        prop_assert_eq!(check(&bundle, &extensions).errors.total(), usize::from(is_leak));
    }
}
