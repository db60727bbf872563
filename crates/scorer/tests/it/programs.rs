//! Scoring programs: their settings, their folders and what they write. Running them is tested with the server.

use proptest::prelude::*;
use tallyard_scorer::program::Failure;
use tallyard_scorer::significance::Resampler;
use tallyard_scorer::{Files, Scorer, Statistics};

use crate::support::{files, property_config, scorer, settings_error};

const HEAD: &str = "kind = 'program'\nprogram = 'scoring'\n";
const MEASURES: &str = "measures = ['f1', 'acc']";

fn program(settings: &str) -> Scorer {
    scorer(&format!("{HEAD}{settings}"))
}

fn read(scorer: &Scorer, output: &[(&str, &str)]) -> Result<Statistics, Failure> {
    scorer.program().unwrap().read_output(&files(&[("ids.txt", "a\r\nb\n\nc\n")]), &files(output))
}

fn values(settings: &str, output: &[(&str, &str)]) -> Vec<Option<f64>> {
    let scorer = program(settings);
    let report = scorer.report(&read(&scorer, output).unwrap(), None);
    report.scores.iter().map(|(_, value)| value).collect()
}

#[test]
fn scores_are_read_in_every_form_that_either_platform_takes() {
    for (name, text) in [
        ("scores.txt", "f1: 0.5\nacc: 1e-05\n"),
        ("scores.txt", "f1:0.5\nacc:0.00001"),
        ("scores.txt", "\u{feff}Results\r\n\r\n f1 :\t0.5\r\nother: nan\r\nacc:1e-5\r\n"),
        ("scores.txt", "---\n\"f1\": '0.5'\nacc: 1.0e-05 # note: rounded\n"),
        ("scores.txt", "f1: 0.1\nf1: 0.5\nacc: 1e-5"),
        ("scores.txt", "{'f1': 0.5, 'acc': 1e-05, 'other': nan}"),
        ("scores.json", r#"{"f1": 0.5, "a \" NaN": NaN, "b": -Infinity, "c": [1], "acc": "1e-05"}"#),
    ] {
        assert_eq!(values(MEASURES, &[(name, text)]), [Some(0.5), Some(1e-5)], "{text}");
    }
}

#[test]
fn each_platform_prefers_its_own_file() {
    let output = [("scores.json", r#"{"f1": 1}"#), ("scores.txt", "f1: 2")];
    assert_eq!(values(MEASURES, &output), [Some(1.0), None]);
    assert_eq!(values(&format!("{MEASURES}\ncontract = 'codalab'"), &output), [Some(2.0), None]);
}

#[test]
fn a_measure_may_have_any_printable_name() {
    let settings = "measures = ['Task 1: F1 (%)', 'NaN', 'точность@5']";
    let expected = [Some(91.5), Some(2.0), Some(3.0)];
    assert_eq!(values(settings, &[("scores.txt", "Task 1: F1 (%): 91.5\nNaN: 2\nточность@5:3")]), expected);
    assert_eq!(
        values(settings, &[("scores.json", r#"{"Task 1: F1 (%)": 91.5, "NaN": 2, "точность@5": 3}"#)]),
        expected
    );
}

#[test]
fn a_computed_measure_needs_all_its_inputs_and_may_come_before_them() {
    let settings = "measures = [{ name = 'top', max = ['mean', 'a'] }, { name = 'mean', mean = ['a', 'b'] }, 'a', \
                    'b', 'c', { name = 'sum', sum = ['a', 'b'] }, { name = 'min', min = ['a', 'c'] }]";
    let found = values(settings, &[("scores.txt", "a: 1\nb: 4\nc: inf\nmean: 99")]);
    assert_eq!(found, [Some(2.5), Some(2.5), Some(1.0), Some(4.0), None, Some(5.0), None]);
}

#[test]
fn with_partial_any_one_measure_will_do() {
    let settings = "measures = ['a', 'b']\npartial = true";
    assert_eq!(values(settings, &[("scores.txt", "b: 4")]), [None, Some(4.0)]);
    assert!(read(&program(settings), &[("scores.txt", "c: 4")]).is_err());
}

#[test]
fn without_a_finite_primary_score_the_team_gets_a_reason_that_quotes_nothing() {
    let scorer = program(MEASURES);
    let failure = |output: &[(&str, &str)]| read(&scorer, output).unwrap_err();
    let undefined = failure(&[("scores.json", r#"{"f1": NaN, "acc": 1, "gold is cat": 1}"#)]);
    assert_eq!(undefined.reason, failure(&[("scores.txt", "F1: 0.5")]).reason);
    assert!(undefined.reason.starts_with("The scoring program gave this entry no main score."));
    assert_eq!(failure(&[("scores.json", "gold is cat")]).reason, failure(&[]).reason);
}

#[test]
fn organizers_are_told_what_stood_in_place_of_a_score() {
    const PLAIN: &str = "a score must be a plain number, such as 0.85";
    for (name, text, expected) in [
        ("scores.json", r#"{"f1": NaN, "acc": 1}"#, format!(r#""f1" (found "NaN"); {PLAIN}"#)),
        (
            "scores.json",
            r#"{"f1": [0.5], "acc": null}"#,
            format!(r#""f1" (found "[0.5]"), "acc" (found "null"); {PLAIN}"#),
        ),
        ("scores.txt", "f1: 85%", format!(r#""f1" (found "85%"), "acc" (missing); {PLAIN}; it names "f1""#)),
        ("scores.txt", "F1: 0.5\nacc: 1", r#""f1" (missing); it names "F1", "acc""#.to_owned()),
    ] {
        let cause = read(&program(MEASURES), &[(name, text)]).unwrap_err().cause;
        assert_eq!(cause, format!("{name} has no finite number for {expected}"));
    }
}

#[test]
fn a_reason_that_the_program_writes_fails_the_entry_in_those_words() {
    let output = [("scores.txt", "f1: 1"), ("failure_reason.txt", "Line 3 has no\u{0} label.\n")];
    assert_eq!(read(&program(MEASURES), &output).unwrap_err().reason, "Line 3 has no label.");
}

#[test]
fn unit_scores_give_parts_and_intervals_while_the_whole_score_stays_as_written() {
    let scorer = program(&format!("{MEASURES}\nunits = 'ids.txt'"));
    let units = "id,score,weight\nc,0,1\na,1,3\nb,0.5,2\n";
    let statistics =
        read(&scorer, &[("scores.txt", "f1: 0.67\nacc: 1"), ("unit_scores.csv", units)]).unwrap();
    assert_eq!(scorer.report(&statistics, None).scores.get("f1"), Some(0.67));
    let part = scorer.report(&statistics, Some(&[1.0, 0.0, 1.0])).scores;
    assert_eq!((part.get("f1"), part.get("acc")), (Some(0.75), None));
    let interval = Resampler::new(&scorer, 3, None).prepare(&statistics).unwrap().interval();
    assert!(interval.low < 0.5 && interval.high > 0.8, "{interval:?}");
}

#[test]
fn unit_scores_that_do_not_give_the_primary_score_are_refused() {
    let scorer = program(&format!("{MEASURES}\nunits = 'ids.txt'"));
    for (units, cause) in [
        ("id,score\na,1\nb,1\nc,1", "unit_scores.csv: the mean is 1, but the primary score is 0.5"),
        ("id,score\na,1\nb,0", "unit_scores.csv: the unit \"c\" has no row"),
        ("id,score\na,1\nb,0\nc,.5\nd,1", "unit_scores.csv: the gold lists no unit \"d\""),
        ("id,score\na,1\na,0", "unit_scores.csv:3: the unit \"a\" has a second row"),
        ("id,score\na,nan", "unit_scores.csv:2: \"nan\" is not a number that can be used"),
        ("a,1", "unit_scores.csv:1: expected the header id,score or id,score,weight"),
    ] {
        let failure = read(&scorer, &[("scores.txt", "f1: 0.5"), ("unit_scores.csv", units)]).unwrap_err();
        assert_eq!(failure.cause, cause);
    }
}

#[test]
fn mistakes_in_the_settings_are_named() {
    for (settings, expected) in [
        ("", "`measures`: name from 1 to 1000 of the program's scores"),
        ("measures = ['a', 'a']", "`measures`: \"a\" is named twice"),
        (
            "measures = [{ name = 'a', mean = ['f2'] }, 'f1']",
            "`measures`: \"a\" is made of \"f2\", which is not listed",
        ),
        (
            "measures = [{ name = 'a', sum = ['a'] }]",
            "`measures`: \"a\" depends on a measure that is made of itself",
        ),
        ("measures = [{ name = 'a', lower = true }]", "`measures`: unknown field `lower`"),
        ("measures = ['a']\nshow = ['log']", "`show` cannot be \"log\"; did you mean `logs`?"),
        ("measures = ['a']\nexpects = ['../a']", "`expects`: \"../a\" is not a file's name"),
        ("measures = ['a']\nfolds = 5", "a program has no `folds`"),
    ] {
        let found = settings_error(&format!("{HEAD}{settings}"));
        assert!(found.starts_with(expected), "{found}");
    }
}

fn signature(settings: &str, folder: &[(&str, &str)]) -> Result<String, String> {
    let scorer = program(&format!("{MEASURES}\n{settings}")).with_program(&files(folder));
    scorer.map(|scorer| scorer.signature().to_owned()).map_err(|problem| problem.to_string())
}

#[test]
fn the_signature_follows_the_files_and_the_command_but_not_their_wrapping() {
    const DESCRIPTOR: &str = "description: Ours\ncommand: python3 $program/score.py $input $output\n";
    let plain = signature("", &[("metadata.yaml", DESCRIPTOR), ("score.py", "1")]).unwrap();
    let wrapped = [("a/b/metadata.yaml", DESCRIPTOR), ("a/b/score.py", "1")];
    assert_eq!(signature("time_limit = 5\nshow = 'logs'", &wrapped).unwrap(), plain);
    let beside = [("README", ""), ("a/metadata.yaml", DESCRIPTOR), ("a/score.py", "1")];
    assert_eq!(signature("", &beside).unwrap(), plain);
    assert_ne!(signature("", &[("metadata.yaml", DESCRIPTOR), ("score.py", "2")]).unwrap(), plain);
    let other = signature("command = 'python3 score.py'", &wrapped).unwrap();
    assert!(other != plain && !other.contains("score.py"), "{other}");
}

#[test]
fn a_folder_that_cannot_run_is_refused() {
    let fault = |settings: &str, folder: &[(&str, &str)]| signature(settings, folder).unwrap_err();
    assert!(
        fault("", &[("score.py", "")]).starts_with("there is no metadata.yaml or metadata with a command")
    );
    assert!(fault("", &[("a/metadata", "description: x")]).starts_with("a/metadata: this has no `command`"));
    assert!(fault("", &[("metadata", "command: [")]).starts_with("metadata: this is not YAML"));
    assert_eq!(
        fault("", &[("metadata", "command: python -u scor.py"), ("score.py", "")]),
        "the command \"python -u scor.py\" runs \"scor.py\", which the program lacks; did you mean `score.py`?"
    );
    assert!(fault("command = 'sh \"a'", &[("a", "")]).ends_with("leaves a quote open"));
    for command in ["python3 $input/res/run.py", "../input/res/run", "python $submission_program/model.py"] {
        assert!(
            fault(&format!("command = '{command}'"), &[("a", "")]).ends_with("only ever data"),
            "{command}"
        );
    }
    let list = "command:\n- python $program\\\\a.py\n- python program/a.py\n".replace("\\\\", "\\");
    assert!(signature("contract = 'codalab'", &[("metadata", &list), ("a.py", "")]).is_ok());
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn any_number_under_any_name_comes_back(name in "[A-Za-z][A-Za-z0-9_:@. -]{0,12}[a-z]", value in -1e30..1e30f64) {
        let settings = format!("measures = ['{name}']");
        let json = serde_json::json!({ &name: value }).to_string();
        for output in [("scores.txt", format!("{name}:{value}")), ("scores.json", json)] {
            prop_assert_eq!(values(&settings, &[(output.0, &output.1)]), [Some(value)]);
        }
    }

    #[test]
    fn no_output_gives_a_score_that_is_not_finite(text in r#"(f1|NaN|Infinity|1e999|[{}":,\\ \n0-9é-]){0,20}"#) {
        let scorer = program(MEASURES);
        for name in ["scores.txt", "scores.json"] {
            if let Ok(statistics) = scorer.program().unwrap().read_output(&Files::default(), &files(&[(name, &text)])) {
                prop_assert!(scorer.report(&statistics, None).scores.get("f1").is_some());
            }
        }
    }
}
