use tallyard_scorer::Files;

use crate::support::{files, run, score, scorer};

const TEXT: &str = "id,text\n1,A drone is a male bee.\n2,It is a warm day.\n3,Young bees are called brood.\n";

#[test]
fn patterns_propose_the_sentences_that_fit_and_name_the_pattern() {
    let proposed = |system| run(system, None, &Files::default(), &files(&[("a.csv", TEXT)]), 0).unwrap();
    let first = "text,source\nA drone is a male bee.,NP is|are a|an NP\n";
    assert_eq!(proposed("is-a"), files(&[("a.csv", first)]));
    let both = format!("{first}Young bees are called brood.,is|are called|termed|named NP\n");
    assert_eq!(proposed("patterns"), files(&[("a.csv", &both)]));
}

#[test]
fn patterns_label_the_rows_of_a_classification_task() {
    let scorer = scorer("preset = 'classification'");
    let labels = run("patterns", Some(&scorer), &Files::default(), &files(&[("a.csv", TEXT)]), 0).unwrap();
    assert_eq!(
        score(&scorer, &files(&[("a.csv", "id,label\n1,yes\n2,no\n3,yes\n")]), &labels, "accuracy"),
        1.0
    );
}

#[test]
fn the_lottery_follows_its_seed() {
    let text = (0..60).fold("text\n".to_owned(), |text, number| format!("{text}Sentence {number}\n"));
    let drawn = |seed| run("lottery", None, &Files::default(), &files(&[("a.csv", &text)]), seed).unwrap();
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}
