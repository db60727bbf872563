//! Definition mining: its three sources, its filter and its language files.

use tallyard_baselines::{Job, System};
use tallyard_scorer::{Files, Problems};

use crate::support::{example, files, run, score, scorer, text};

const TEXT: &str = "id,text\n1,A drone is a male bee.\n2,It is a warm day.\n3,Young bees are called brood.\n";

#[test]
fn patterns_propose_the_sentences_that_fit_and_name_the_pattern() {
    let proposed = |system| run(system, None, &Files::default(), &files(&[("a.csv", TEXT)]), 0).unwrap();
    let first = "text,source\nA drone is a male bee.,NP is|are a|an NP\n";
    assert_eq!(proposed("is-a"), files(&[("a.csv", first)]));
    let both = format!("{first}Young bees are called brood.,is|are ADV? called|termed|named NP\n");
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
fn a_miner_reads_the_text_of_its_own_files_and_writes_the_scorers_labels() {
    let binary = scorer("preset = 'classification'\nlabels = [0, 1]\npositive = 1\nfiles = 'a.*'");
    let table = "id,text,source\n1,A drone is a male bee.,Notes\n2,It rained.,A dog is a pet\n";
    let input = files(&[("a.csv", table), ("README.md", "Words")]);
    let labels = run("patterns", Some(&binary), &Files::default(), &input, 0).unwrap();
    assert_eq!(labels, files(&[("a.csv", "id,label\n1,1\n2,0\n")]));
    let refusal =
        run("patterns", Some(&scorer("preset = 'rouge'")), &Files::default(), &input, 0).unwrap_err();
    assert!(refusal.to_string().contains("the scorer's task is neither"), "{refusal}");
}

#[test]
fn the_lottery_follows_its_seed() {
    let text = (0..60).fold("text\n".to_owned(), |text, number| format!("{text}Sentence {number}\n"));
    let drawn = |seed| run("lottery", None, &Files::default(), &files(&[("a.csv", &text)]), seed).unwrap();
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}

/// The sentences that a system proposes, with ` | ` between them.
fn mine(
    system: &str,
    train: &Files,
    language: &[(&str, &str)],
    sentences: &[&str],
) -> Result<String, Problems> {
    let (input, language) =
        (files(&[("a.tsv", &format!("text\n{}", sentences.join("\n")))]), files(language));
    let job = Job {
        train: Some(train),
        input: &input,
        scorer: None,
        language: Some(&language),
        seed: 0,
        progress: &|_| {},
    };
    let table = text(&System::named(system).unwrap().run(&job)?, "a.tsv");
    Ok(table.lines().skip(1).filter_map(|row| row.split('\t').next()).collect::<Vec<_>>().join(" | "))
}

fn wordnet(relations: &str) -> Files {
    files(&[
        ("lemmas.txt", "honey bee,n\ninsect,n\nanimal,n\nhoney,n\n"),
        ("synsets.txt", "a\nb\nc\nd\n"),
        ("lexicalunits.txt", "1 1\n2 2\n3 3\n4 4\n"),
        ("synset_rels.txt", relations),
    ])
}

#[test]
fn a_hypernym_may_be_anywhere_up_the_chain_of_the_opening_term() {
    let sentences = [
        "The honey bees are social animals.",
        "Animals include insects.",
        "Many love honey bees as insects.",
        "Honey bees make honey.",
    ];
    let found = |relations, language| mine("hypernyms", &wordnet(relations), language, &sentences);
    assert_eq!(found("1 2 hypernym\n3 2 hyponym\n1 4 maker\n", &[]).unwrap(), sentences[0]);
    assert_eq!(found("2 3 Jest Nad\n", &[("relations.txt", "down jest nad")]).unwrap(), sentences[1]);
    // A circle of hypernyms ends.
    assert_eq!(found("1 2 hypernym\n2 3 hypernym\n3 2 hypernym\n", &[]).unwrap(), sentences[..2].join(" | "));
    assert!(
        found("1 2 hiperonimia\n", &[]).unwrap_err().to_string().ends_with("give your own with --language")
    );
}

#[test]
fn keyness_wants_two_terms_that_the_reference_corpus_lacks() {
    let sentences = [
        "Drones leave the hive.",
        "A drone hive is rare.",
        "The hive is in town.",
        "A town has a road.",
        "The road is long.",
    ];
    let found = |reference: &str| {
        mine("keyness", &files(&[("Reference/a.txt", &reference.repeat(50))]), &[], &sentences)
    };
    assert_eq!(found("The road to town.\n").unwrap(), sentences[0]);
    assert_eq!(found("A drone in a hive.\n").unwrap(), sentences[3]);
    assert_eq!(found("\n").unwrap_err().to_string(), "reference.txt: this file has no text");
}

#[test]
fn the_tree_learns_whatever_marks_first_sentences_even_two_words_of_three() {
    let sentences = ["x y", "x z", "y z", "x y z", "x w", "w y", "z w", "w w w"];
    let articles = sentences[..4].iter().map(|first| format!("{first}\n{}\n\n", sentences[4..].join("\n")));
    let train = files(&[("encyclopedia.txt", &articles.collect::<String>().repeat(5))]);
    assert_eq!(mine("tree-filter", &train, &[], &sentences).unwrap(), sentences[..4].join(" | "));

    let refusal = |train| mine("tree-filter", &files(train), &[], &sentences).unwrap_err().to_string();
    assert_eq!(refusal(&[]), "encyclopedia.txt: this system needs this file in --train");
    assert!(refusal(&[("encyclopedia.txt", "One. Two.\n\nThree.")]).contains("a sentence on each line"));
}

#[test]
fn the_filter_raises_the_precision_of_the_three_sources() {
    let (scorer, train) = (scorer("preset = 'candidates'"), example("definition-mining/public"));
    let reached = |system, measure| {
        let proposal =
            run(system, Some(&scorer), &train, &example("definition-mining/inputs/mining"), 0).unwrap();
        score(&scorer, &example("definition-mining/gold/mining"), &proposal, measure)
    };
    assert!(reached("three-sources", "recall") > reached("patterns", "recall"));
    assert!(reached("miner", "precision") > reached("three-sources", "precision"));
}

#[test]
fn another_language_needs_only_files() {
    let language = [
        ("pl/tags.txt", "\u{feff}# Zaimki\r\nPRON on ona\r\nADJ -ny\r\n"),
        ("pl/patterns.txt", "NP = NOUN ADJ?\n^ NP to|jest ADJ? NP\n"),
    ];
    let sentences =
        ["Truteń to samiec.", "Ona to wie.", "Plaster miodny to ważny skład.", "Dziś truteń to gość."];
    let found = mine("patterns", &Files::default(), &language, &sentences).unwrap();
    assert_eq!(found, format!("{} | {}", sentences[0], sentences[2]));
}

#[test]
fn a_faulty_language_file_is_named_with_its_line() {
    let faults = [
        ("patterns.txt", "# One\nNOUN is NP\n", "patterns.txt:2: \"NP\" is no tag"),
        ("patterns.txt", "NOUN?\n", "patterns.txt:1: expected a word or a tag that is not optional"),
        ("patterns.txt", "so-called NOUN\n", "patterns.txt:1: expected one word or sign"),
        ("patterns.txt", "\n", "patterns.txt: this file has no pattern"),
        ("tags.txt", "\nthe a\n", "tags.txt:2: expected a tag in capitals"),
        ("endings.txt", "a b c\n", "endings.txt:1: expected an ending"),
        ("relations.txt", "hypernym\n", "relations.txt:1: expected `up` or `down`"),
        ("pattern.txt", "NOUN\n", "pattern.txt: a language's files are named tags.txt"),
    ];
    for (name, content, message) in faults {
        let refusal =
            mine("patterns", &Files::default(), &[(name, content)], &["A b."]).unwrap_err().to_string();
        assert!(refusal.starts_with(message), "{refusal}");
    }
    let nothing = mine("patterns", &Files::default(), &[], &["A b."]).unwrap_err();
    assert_eq!(nothing.to_string(), "this system found no sentence, and a submission needs one");
}
