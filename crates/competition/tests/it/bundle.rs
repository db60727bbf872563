use tallyard_competition::Bundle;
use tallyard_scorer::Files;

use crate::fixtures::{HEAD, bundle, files, folder, labels, names};

const PHASE: &str = r#"
[[phases]]
id = "test"
opens = 2027-01-01
gold = "gold/test"
feedback = "full"
"#;

fn refusal(files: Files) -> String {
    Bundle::load(files).unwrap_err().to_string()
}

#[test]
fn a_round_offers_only_its_subtasks_files() {
    let gold = labels(1, 0..3);
    let bundle = bundle(
        &format!("public = \"train\"\n{HEAD}{PHASE}inputs = \"inputs\"\n"),
        &[
            ("gold/test/a.csv", &gold),
            ("gold/test/b.csv", ""),
            ("gold/test-old/a.csv", ""),
            ("inputs/a.csv", ""),
            ("inputs/b.csv", ""),
            ("train/x/y.txt", ""),
            ("training-notes.txt", ""),
        ],
    );
    let round = bundle.definition.round("test", "a").unwrap();
    assert_eq!(bundle.gold_files(round), files(&[("a.csv", &gold)]));
    assert_eq!(bundle.gold(round).units().len(), 3);
    assert_eq!(names(&bundle.inputs(round)), ["a.csv"]);
    assert_eq!(names(&bundle.public_files()), ["x/y.txt"]);
}

#[test]
fn a_wrapping_folder_is_removed_but_two_competitions_are_refused() {
    let (source, gold) = (format!("{HEAD}{PHASE}"), labels(1, 0..3));
    let mut wrapped =
        files(&[("x/y/competition.toml", &source), ("x/y/gold/test/a.csv", &gold), ("stray", "")]);
    assert_eq!(
        names(Bundle::load(wrapped.clone()).unwrap().files()),
        ["competition.toml", "gold/test/a.csv"]
    );
    wrapped.insert("x/z/competition.toml", source);
    assert!(refusal(wrapped).contains("several competitions"));
    assert_eq!(refusal(files(&[("task.toml", "")])), "there is no competition.toml; found \"task.toml\"");
}

#[test]
fn the_scoring_key_changes_with_gold_or_scorer_and_nothing_else() {
    let key = |source: &str, path: &str, seed| {
        let bundle = bundle(source, &[(path, &labels(seed, 0..20))]);
        bundle.scoring_key(bundle.definition.round("test", "a").unwrap()).to_owned()
    };
    let source = format!("{HEAD}{PHASE}");
    let original = key(&source, "gold/test/a.csv", 1);
    let moved = source.replace("gold/test", "answers/a.csv").replace("Demo", "New").replace("full", "none");
    assert_eq!(key(&moved, "answers/a.csv", 1), original);
    assert_ne!(key(&source, "gold/test/a.csv", 2), original);
    assert_ne!(key(&source.replace(" }", ", primary = \"accuracy\" }"), "gold/test/a.csv", 1), original);
}

#[test]
fn a_page_takes_its_title_from_its_heading_or_its_name() {
    let bundle = bundle(
        &format!("pages = [\"Über uns.md\", \"p/how-to_enter.md\"]\nterms = \"terms.md\"\n{HEAD}{PHASE}"),
        &[
            ("gold/test/a.csv", &labels(1, 0..3)),
            ("Über uns.md", "\u{feff}# The *task*\r\nText"),
            ("p/how-to_enter.md", "Text"),
            ("terms.md", "Text"),
        ],
    );
    let pages = bundle.pages().iter().chain(bundle.terms());
    assert!(pages.clone().all(|page| page.html == "<p>Text</p>\n"));
    assert_eq!(
        pages.map(|page| (page.id.as_str(), page.title.as_str())).collect::<Vec<_>>(),
        [("ber-uns", "The task"), ("how-to-enter", "How to enter"), ("terms", "Terms")]
    );
}

#[test]
fn whatever_is_missing_or_unreadable_is_listed() {
    let second = PHASE.replace("test", "dev") + "inputs = \"input\"\n";
    let source = format!("pages = [\"abuot.md\", \"latin.md\"]\n{HEAD}{PHASE}{second}");
    let mut files = folder(
        &source,
        &[
            ("about.md", ""),
            ("inputs/a.csv", ""),
            ("gold/test/b.csv", ""),
            ("gold/dev/a.csv", "id,label\n1,x\n1,y\n"),
        ],
    );
    files.insert("latin.md", &b"fine\ncaf\xe9"[..]);
    let message = refusal(files);
    let (own, from_scorer) = message.rsplit_once('\n').unwrap();
    insta::assert_snapshot!(own, @r#"
    competition.toml:1: there is no file at "abuot.md"; did you mean "about.md"?
    latin.md:2: this is not UTF-8 text; save the file as UTF-8
    competition.toml:21: there is no file at "input"; did you mean "inputs"?
    competition.toml:13: subtask "a" takes the files "a*.csv", but "gold/test" has "b.csv"; change its `files`, or the phase's `subtasks`
    "#);
    assert!(from_scorer.starts_with("gold/dev/a.csv:3: "), "{from_scorer}");
}
