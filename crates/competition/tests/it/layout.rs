use proptest::prelude::*;
use tallyard_competition::Bundle;
use tallyard_competition::layout::{Routing, Target, gold_for, prediction_for, route};
use tallyard_scorer::Files;

use crate::fixtures::{bundle, files, labels, names, seeded};

/// One phase. Each subtask is an id, a pattern, a gold folder and the files there.
fn competition(subtasks: &[(&str, &str, &str, &[&str])]) -> Bundle {
    let mut source = "slug = 'demo'\ntitle = 'Demo'\n".to_owned();
    let mut phase = "[[phases]]\nid = 'p'\nopens = 2027-01-01\nfeedback = 'full'\n".to_owned();
    let mut gold = Vec::new();
    for (id, pattern, folder, names) in subtasks {
        source +=
            &format!("[[subtasks]]\nid = '{id}'\nfiles = '{pattern}'\nscorer.preset = 'classification'\n");
        phase += &format!("overrides.{id}.gold = '{folder}'\n");
        let numbered = names.iter().enumerate();
        gold.extend(numbered.map(|(at, name)| (format!("{folder}/{name}"), labels(1, at * 2..at * 2 + 2))));
    }
    let gold: Vec<_> = gold.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    bundle(&(source + &phase), &gold)
}

fn two_subtasks() -> Bundle {
    competition(&[
        ("a", "a*.csv", "gold", &["a1.csv", "a2.csv"]),
        ("b", "b*.csv", "gold", &["b1.csv", "b2.csv"]),
    ])
}

fn two_languages() -> Bundle {
    competition(&[("en", "*.csv", "gold/en", &["test.csv"]), ("de", "*.csv", "gold/de", &["test.csv"])])
}

fn one_file() -> Bundle {
    competition(&[("a", "gold.csv", "gold", &["gold.csv"])])
}

/// Each file holds its own path, so that a part shows where it came from.
fn sent(paths: &[&str]) -> Files {
    files(&paths.iter().map(|path| (*path, *path)).collect::<Vec<_>>())
}

fn routing(bundle: &Bundle, upload: &Files, only: Option<&str>) -> Routing {
    let definition = &bundle.definition;
    let target =
        |round| Target { gold: bundle.gold(round), subtask: definition.subtask(&round.subtask).unwrap() };
    route(upload, &definition.rounds().map(target).collect::<Vec<_>>(), only)
}

/// The problems, or else `subtask:name<origin` for each file taken and `-path` for each ignored.
fn outcome(bundle: &Bundle, paths: &[&str], only: Option<&str>) -> String {
    let routing = routing(bundle, &sent(paths), only);
    if !routing.problems.is_empty() {
        return routing.problems.to_string();
    }
    let taken = routing.parts.iter().flat_map(|(id, files)| {
        files.iter().map(move |(name, origin)| format!("{id}:{name}<{}", String::from_utf8_lossy(origin)))
    });
    taken.chain(routing.ignored.iter().map(|path| format!("-{path}"))).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_learning_curve_keeps_its_folders_beside_a_subtask_with_the_same_file_names() {
    let source = "slug = 'demo'\ntitle = 'Demo'\n\
        [[subtasks]]\nid = 'plain'\nscorer.preset = 'classification'\n\
        [[subtasks]]\nid = 'curve'\nscorer = { preset = 'classification', sizes = [1, 2] }\n\
        [[phases]]\nid = 'p'\nopens = 2027-01-01\nfeedback = 'full'\ngold = 'gold'\n";
    let bundle = bundle(source, &[("gold/a.csv", &labels(1, 0..2))]);
    assert_eq!(
        outcome(&bundle, &["run/1/a.csv", "run/2/a.csv"], None),
        "curve:1/a.csv<run/1/a.csv curve:2/a.csv<run/2/a.csv"
    );
    assert_eq!(
        outcome(&bundle, &["a.csv", "1/a.csv", "2/a.csv"], None),
        "plain:a.csv<a.csv curve:1/a.csv<1/a.csv curve:2/a.csv<2/a.csv"
    );
}

#[test]
fn each_subtask_takes_its_files_even_when_some_are_missing() {
    assert_eq!(
        outcome(&two_subtasks(), &["x/A1.csv", "x/a2.csv", "y/b1.csv", "log.txt"], None),
        "a:a1.csv<x/A1.csv a:a2.csv<x/a2.csv b:b1.csv<y/b1.csv -log.txt"
    );
}

#[test]
fn a_wrapping_folder_may_have_the_name_of_one_subtask() {
    assert_eq!(
        outcome(&two_subtasks(), &["a/a1.csv", "a/b1.csv"], None),
        "a:a1.csv<a/a1.csv b:b1.csv<a/b1.csv"
    );
}

#[test]
fn an_inner_folder_never_fills_the_gaps_of_an_outer_one() {
    assert_eq!(
        outcome(&two_subtasks(), &["a1.csv", "old/a1.csv", "old/a2.csv"], None),
        "a:a1.csv<a1.csv -old/a1.csv -old/a2.csv"
    );
}

#[test]
fn competing_copies_are_refused_unless_they_are_the_same() {
    assert_eq!(
        outcome(&two_subtasks(), &["one/a1.csv", "two/a1.csv"], None),
        "subtask \"a\": more than one file could be the prediction (\"one/a1.csv\", \"two/a1.csv\"); send only the \
         one that should count"
    );
    let same = routing(&two_subtasks(), &files(&[("one/a1.csv", "1"), ("two/a1.csv", "1")]), None);
    assert!(same.problems.is_empty() && same.parts.len() == 1);
    assert!(outcome(&one_file(), &["one.csv", "two.csv"], None).contains("more than one file"));
}

#[test]
fn naming_a_subtask_leaves_the_others_and_their_faults_out() {
    let paths = ["one/a1.csv", "two/a1.csv", "b1.csv"];
    assert_eq!(outcome(&two_subtasks(), &paths, Some("b")), "b:b1.csv<b1.csv -one/a1.csv -two/a1.csv");
    assert!(outcome(&two_subtasks(), &paths, Some("c")).starts_with("this phase has no subtask \"c\""));
}

#[test]
fn a_single_file_may_have_any_name_and_keeps_its_format() {
    assert_eq!(outcome(&one_file(), &["run 3.csv"], None), "a:gold.csv<run 3.csv");
    assert_eq!(outcome(&one_file(), &["upload"], None), "a:gold.csv<upload");
    assert_eq!(
        outcome(&one_file(), &["x/run.jsonl", "x/README.txt", "x/train.py"], None),
        "a:gold.jsonl<x/run.jsonl -x/README.txt -x/train.py"
    );
}

#[test]
fn subtasks_with_one_file_name_are_told_apart_or_refused() {
    let bundle = two_languages();
    assert_eq!(outcome(&bundle, &["de/test.csv"], None), "de:test.csv<de/test.csv");
    assert_eq!(
        outcome(&bundle, &["x/en/test.csv", "x/DE/run.csv"], None),
        "en:test.csv<x/en/test.csv de:test.csv<x/DE/run.csv"
    );
    assert_eq!(outcome(&bundle, &["en.csv", "de.csv"], None), "en:test.csv<en.csv de:test.csv<de.csv");
    assert_eq!(outcome(&bundle, &["test.csv"], Some("de")), "de:test.csv<test.csv");
    assert_eq!(outcome(&bundle, &["run.csv"], Some("de")), "de:test.csv<run.csv");
    assert!(outcome(&bundle, &["test.csv"], None).contains("could be for subtask \"en\" or \"de\""));
    assert!(outcome(&bundle, &["run.csv"], None).contains("choose the subtask"));
    assert!(outcome(&bundle, &["en/test.csv"], Some("de")).starts_with("no file has a name"));
}

#[test]
fn one_file_answers_two_subtasks_that_score_the_same_gold_file() {
    let bundle = competition(&[("a", "*.csv", "gold", &["test.csv"]), ("b", "*.csv", "gold", &["test.csv"])]);
    assert_eq!(outcome(&bundle, &["test.csv"], None), "a:test.csv<test.csv b:test.csv<test.csv");
    assert_eq!(outcome(&bundle, &["a/test.csv"], None), "a:test.csv<a/test.csv");
}

#[test]
fn a_leftover_file_is_not_taken_for_another_subtask() {
    let bundle = competition(&[("a", "a.csv", "gold", &["a.csv"]), ("b", "b.csv", "gold", &["b.csv"])]);
    assert_eq!(outcome(&bundle, &["a.csv", "scores.csv"], None), "a:a.csv<a.csv -scores.csv");
    assert!(outcome(&bundle, &["a.csv"], Some("b")).starts_with("no file has a name"));
}

#[test]
fn a_misnamed_file_is_never_silently_left_out() {
    assert_eq!(
        outcome(&two_subtasks(), &["x/a1.csv", "x/a22.csv"], None),
        "a:a1.csv<x/a1.csv a:a22.csv<x/a22.csv"
    );
    assert_eq!(
        outcome(&two_subtasks(), &["a1.csv", "b_dev.csv"], None),
        "subtask \"b\" expects \"b1.csv\", \"b2.csv\", but found \"b_dev.csv\""
    );
}

#[test]
fn when_nothing_matches_the_expected_and_found_names_are_listed() {
    assert_eq!(
        outcome(&two_subtasks(), &["run/out.txt"], None),
        "no file has a name that is expected here: found \"run/out.txt\"\n\
         subtask \"a\" expects \"a1.csv\", \"a2.csv\"\n\
         subtask \"b\" expects \"b1.csv\", \"b2.csv\""
    );
}

#[test]
fn without_a_competition_the_scorer_picks_gold_and_prediction() {
    let pick = |bundle: &Bundle, paths: &[&str]| {
        let gold = bundle.gold(bundle.definition.round("p", "a").unwrap());
        names(&prediction_for(&bundle.definition.subtasks[0].scorer, gold, &sent(paths))).join(" ")
    };
    assert_eq!(pick(&two_subtasks(), &["x/a1.csv", "x/a2.csv", "x/run.sh"]), "a1.csv a2.csv");
    assert_eq!(pick(&one_file(), &["x/run.tsv", "x/run.sh"]), "run.tsv");
    assert_eq!(pick(&one_file(), &["one.csv", "two.csv"]), "one.csv two.csv");

    let scorer = one_file().definition.subtasks[0].scorer.clone();
    assert_eq!(
        names(&gold_for(&scorer, &sent(&["x/a.csv", "x/y/b.csv", "README.md"]))),
        ["a.csv", "y/b.csv"]
    );
    assert_eq!(names(&gold_for(&scorer, &sent(&["x/answers"]))), ["answers"]);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn wrapping_folders_change_nothing(
        paths in prop::collection::vec("((a|b|en|de|x)/){0,2}(a1|A2|b1|b3|test|en|run)\\.(csv|txt)", 1..5),
        wrapper in "([w-z]{2}/){1,3}",
    ) {
        let plain = sent(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        let wrapped: Files = plain.iter().map(|(name, bytes)| (format!("{wrapper}{name}"), bytes.clone())).collect();
        for bundle in [two_subtasks(), two_languages(), one_file()] {
            let (before, after) = (routing(&bundle, &plain, None), routing(&bundle, &wrapped, None));
            prop_assert_eq!(&before.parts, &after.parts);
            prop_assert_eq!(before.problems.total(), after.problems.total());
            if before.problems.is_empty() {
                let taken: usize = before.parts.iter().map(|(_, files)| files.len()).sum();
                prop_assert!(taken > 0 && taken + before.ignored.len() == plain.len());
            }
        }
    }
}

#[test]
fn a_wordnet_beside_the_gold_is_loaded_whatever_the_subtasks_pattern() {
    let source = "slug = 'demo'\ntitle = 'Demo'\n\
        [[subtasks]]\nid = 'a'\nfiles = '*.key'\n\
        scorer = { preset = 'wsd-keys', files = '*.key', inventory = 'plwordnet' }\n\
        [[phases]]\nid = 'p'\nopens = 2027-01-01\nfeedback = 'full'\ngold = 'gold'\n";
    let gold = [
        ("gold/a.key", "1 s1"),
        ("gold/lemmas.txt", "kot,noun"),
        ("gold/synsets.txt", "s1"),
        ("gold/lexicalunits.txt", "1,1"),
    ];
    let bundle = bundle(source, &gold);
    assert_eq!(outcome(&bundle, &["run.key"], None), "a:a.key<run.key");
    assert_eq!(gold_for(&bundle.definition.subtask("a").unwrap().scorer, &files(&gold)).len(), 4);
}
