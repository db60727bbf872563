//! Word senses in key files, token columns and CCL.

use proptest::prelude::*;
use tallyard_scorer::{Files, Report};

use crate::support::*;

fn one(text: &str) -> Files {
    files(&[("test", text)])
}

#[track_caller]
fn assert_precision_and_recall(report: &Report, precision: f64, recall: f64) {
    assert_score(report, "precision", precision);
    assert_score(report, "recall", recall);
    assert_score(report, "f1", 2.0 * precision * recall / (precision + recall));
}

/// Tokens as word and sense, where `_` is none.
fn columns(tokens: &[(&str, &str)]) -> Files {
    let row = |(id, (word, sense))| format!("{id}\t0\t{word}\t{word}\t{sense}\n");
    one(&tokens
        .iter()
        .copied()
        .enumerate()
        .map(row)
        .fold("ORDER_ID\tTOKEN_ID\tORTH\tLEMMA\tWN_ID\n".to_owned(), |text, row| text + &row))
}

fn ccl(tokens: &[(&str, &str)]) -> Files {
    let token = |&(word, sense): &(&str, &str)| {
        let property = |sense| format!("<prop key=\"sense:wsd_{word}\"> {sense} </prop>");
        let senses: String = sense.split('|').filter(|&sense| sense != "_").map(property).collect();
        format!(
            "<tok><orth>{word}</orth><lex><base>x</base></lex><prop key=\"other\">1</prop>{senses}</tok><ns/>\n"
        )
    };
    let tokens: String = tokens.iter().map(token).collect();
    one(&format!(
        "<!DOCTYPE chunkList SYSTEM \"ccl.dtd\">\n<chunkList><chunk><sentence>\n{tokens}</sentence></chunk></chunkList>"
    ))
}

type Write = fn(&[(&str, &str)]) -> Files;

const RUNNING_TEXT: [(&str, Write); 2] = [("preset = 'poleval-wsd'", columns), ("preset = 'ccl'", ccl)];

#[test]
fn answers_share_one_point_and_any_gold_sense_earns_it() {
    for (answers, precision, recall) in [
        ("a x q", 0.5, 0.25),
        ("a x\na q", 0.5, 0.25),
        ("a x x ", 1.0, 0.5),
        ("b y z\nunknown x\na", 1.0, 0.5),
        ("\u{feff}id\tsense\r\na\tx\r\n\r\nb  z !! sure\r\n", 1.0, 1.0),
    ] {
        let report = report(&scorer("preset = 'wsd-keys'"), &one("a x\nb y\nb z\n"), &one(answers));
        assert_precision_and_recall(&report, precision, recall);
    }
}

#[test]
fn key_files_warn_of_gaps_and_refuse_foreign_ids_and_senses() {
    let (keys, gold) = (scorer("preset = 'wsd-keys'\ninventory = ['x', 'y']"), one("a x\nb y\n"));
    assert_eq!(
        warnings(&keys, &gold, &one("a x\nc y")),
        "test:2: no item has the id \"c\", so it is ignored\ntest: no row for 1 of the 2 ids, such as \"b\"; they count as unanswered"
    );
    assert!(refusal(&keys, &gold, &one("a,x\nb,y")).starts_with("test:1: none of this file's ids is known"));
    assert_eq!(refusal(&keys, &gold, &one("\n")), "test: this file has no items");
    assert_eq!(refusal(&keys, &gold, &one("a x\nb z")), "test:2: the sense \"z\" is not in the inventory");
    assert!(warnings(&scorer("preset = 'wsd-keys'"), &gold, &one("a x/0.7\nb y")).contains("weights"));
}

#[test]
fn instances_of_one_document_stay_together() {
    let gold =
        scorer("preset = 'wsd-keys'").load_gold(&one("c.d0.s0.t0 x\nc.d0.s1.t0 x\nc.d1.s0.t0 x\n")).unwrap();
    let documents: Vec<_> = gold.units().iter().map(|unit| &unit.document).collect();
    assert_eq!(documents, ["test#c.d0", "test#c.d0", "test#c.d1"]);
}

#[test]
fn answers_on_unannotated_words_count_only_on_request() {
    for (preset, write) in RUNNING_TEXT {
        let gold = write(&[("zamek", "s1|s2"), ("i", "_"), ("klucz", "s3"), ("brama", "s4"), ("mur", "s5")]);
        let answers = write(&[("Zamek", "2"), ("i", "s9"), ("klucz", "s3|s8"), ("brama", "_"), ("mur", "_")]);
        assert_precision_and_recall(&report(&scorer(preset), &gold, &answers), 0.75, 0.375);
        let strict = scorer(&format!("{preset}\nunannotated = 'wrong'"));
        assert_precision_and_recall(&report(&strict, &gold, &answers), 0.5, 0.375);
        assert_eq!(warnings(&strict, &gold, &answers), "");
    }
}

#[test]
fn quotation_marks_are_tokens_in_columns() {
    let text = columns(&[("\"", "_"), ("zamek", "s1"), ("\"", "_")]);
    assert_precision_and_recall(&report(&scorer("preset = 'poleval-wsd'"), &text, &text), 1.0, 1.0);
}

#[test]
fn shifted_words_are_refused_and_one_changed_word_is_a_warning() {
    let words: Vec<String> = (0..13).map(|number| format!("w{number}")).collect();
    let tokens: Vec<_> = words.iter().map(|word| (word.as_str(), "s1")).collect();
    for (preset, write) in RUNNING_TEXT {
        let gold = write(&tokens[..12]);
        assert!(refusal(&scorer(preset), &gold, &write(&tokens[1..])).contains("shifted"));
        let changed = write(&[&tokens[..11], &tokens[12..]].concat());
        assert!(
            warnings(&scorer(preset), &gold, &changed).ends_with("expected the word \"w11\", found \"w12\"")
        );
    }
    let short =
        refusal(&scorer("preset = 'ccl'"), &ccl(&tokens), &ccl(&[&tokens[..2], &tokens[3..]].concat()));
    assert!(short.starts_with("test:5: expected 13 tokens, found 12"), "{short}");
}

#[test]
fn broken_xml_is_refused_at_its_line() {
    let gold = ccl(&[("a&amp;b", "s1")]);
    for (text, cause) in [
        ("<chunkList>\n<tok><orth>a</orth></tok>", "test:2: the file ends before"),
        ("<chunkList>\n<tok></orth>", "test:2: this is not well-formed XML"),
        (
            "<!DOCTYPE chunkList [<!ENTITY e 'x'>]><chunkList><tok><orth>&e;</orth></tok></chunkList>",
            "not well-formed",
        ),
        ("<html/>", "expected the element `chunkList`"),
        ("a x", "found none"),
    ] {
        let found = refusal(&scorer("preset = 'ccl'"), &gold, &one(text));
        assert!(found.contains(cause), "{found}");
    }
    let unanswered = warnings(&scorer("preset = 'ccl'"), &gold, &ccl(&[("a&#38;b", "_")]));
    assert!(unanswered.starts_with("no word has an answer"), "{unanswered}");
}

#[test]
fn inputs_are_checked_for_other_words_and_for_the_answers() {
    for (preset, write) in RUNNING_TEXT {
        let answers = write(&[("a", "s7"), ("b", "s8")]);
        let gold = scorer(preset).load_gold(&answers).unwrap();
        let inputs = write(&[("a", "_"), ("b", "_")]);
        assert!(gold.check_inputs(&inputs).is_empty() && gold.revealed_by(&inputs).is_empty());
        assert!(!gold.check_inputs(&write(&[("a", "_"), ("c", "_")])).is_empty());
        assert_eq!(gold.revealed_by(&answers), ["test"]);
    }
}

fn senses() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("_|s[1-3]|s1\\|s2", 5)
}

fn tokens(senses: &[String]) -> Vec<(&str, &str)> {
    [("a", "s1")].into_iter().chain(senses.iter().map(|sense| ("b", sense.as_str()))).collect()
}

proptest! {
    #![proptest_config(property_config(48))]

    #[test]
    fn nothing_shown_to_participants_tells_which_words_have_senses(first in senses(), second in senses(), answers in senses(), kept in 0..=5usize) {
        for (preset, write) in RUNNING_TEXT {
            let shown = |senses| {
                let gold = scorer(preset).load_gold(&write(&tokens(senses))).unwrap();
                assert!(gold.validate(&gold.sample_prediction()).unwrap().warnings().is_empty());
                (gold.sample_prediction(), gold.validate(&write(&tokens(&answers[..kept]))).map(|valid| valid.warnings().clone()))
            };
            prop_assert_eq!(shown(&first), shown(&second));
        }
    }

    #[test]
    fn columns_and_ccl_score_alike(gold in senses(), answers in senses()) {
        let [first, second] = RUNNING_TEXT.map(|(preset, write)| report(&scorer(preset), &write(&tokens(&gold)), &write(&tokens(&answers))));
        prop_assert_eq!(first, second);
    }

    #[test]
    fn a_file_that_is_cut_short_is_never_scored_as_complete(senses in senses(), cut in 1..200usize) {
        let gold = ccl(&tokens(&senses));
        let bytes = gold.get("test").unwrap();
        let short: Files = [("test".to_owned(), bytes.slice(..bytes.len() - cut))].into_iter().collect();
        prop_assert!(refusal(&scorer("preset = 'ccl'"), &gold, &short).starts_with("test:"));
    }
}

#[test]
fn decomposed_accents_equal_composed_ones() {
    for (preset, write) in RUNNING_TEXT {
        let (gold, answers) = (write(&[("mąka", "mąka-1")]), write(&[("ma\u{328}ka", "ma\u{328}ka-1")]));
        assert_score(&report(&scorer(preset), &gold, &answers), "f1", 1.0);
        assert_eq!(warnings(&scorer(preset), &gold, &answers), "");
    }
}

fn beside_wordnet([lemmas, synsets, units]: [&str; 3]) -> Files {
    let gold = ("a.tsv", "ORTH\tWN_ID\nzamek\ts20\n");
    files(&[gold, ("wn/lemmas.txt", lemmas), ("wn/synsets.txt", synsets), ("wn/lexicalunits.txt", units)])
}

#[test]
fn a_sense_that_the_wordnet_beside_the_gold_lacks_is_refused() {
    let scorer = scorer("preset = 'poleval-wsd'\ninventory = 'plwordnet'");
    let beside =
        beside_wordnet(["\u{feff}zamek,noun\r\ntak, tak,adv\r\n", "s10\ns20\n\n", "1,1\n1, 2\n2\t2"]);
    let answer = |sense: &str| files(&[("a.tsv", &format!("ORTH\tWN_ID\nzamek\t{sense}\n"))]);
    assert_score(&report(&scorer, &beside, &answer("20")), "f1", 1.0);
    assert_eq!(
        refusal(&scorer, &beside, &answer("s30")),
        "a.tsv:2: the sense \"s30\" is not in the inventory"
    );
    let gold = scorer.load_gold(&beside).unwrap();
    assert_eq!(gold.expected_files(), ["a.tsv"]);
    assert!(gold.validate(&gold.sample_prediction()).is_ok());
}

#[test]
fn faults_of_the_wordnet_are_named_by_line() {
    let scorer = scorer("preset = 'poleval-wsd'\ninventory = 'plwordnet'");
    let broken = beside_wordnet(["zamek\n", "s20\n20\ns1 s2\n", "0,1\n1,4\n1\n"]);
    assert_eq!(
        scorer.load_gold(&broken).unwrap_err().to_string().lines().collect::<Vec<_>>(),
        [
            r#"wn/lemmas.txt:1: expected a lemma, a comma and a part of speech, found "zamek""#,
            r#"wn/synsets.txt:2: "20" is repeated"#,
            r#"wn/synsets.txt:3: expected one id, such as s10, found "s1 s2""#,
            "wn/lexicalunits.txt:1: lemmas.txt has the rows 1 to 1, and no row 0",
            "wn/lexicalunits.txt:2: synsets.txt has the rows 1 to 3, and no row 4",
            r#"wn/lexicalunits.txt:3: expected a row of lemmas.txt, a comma and a row of synsets.txt, found "1""#,
        ]
    );
    let cut = beside_wordnet(["zamek,noun", "s20", "1,1"]).filter(|name| name != "wn/synsets.txt");
    assert_eq!(
        scorer.load_gold(&cut).unwrap_err().to_string(),
        "synsets.txt: the wordnet needs this file once beside the gold, but there are 0"
    );
}

#[test]
fn a_gold_key_with_sensevals_extra_column_is_refused() {
    let key = one("art.n art.1 a%1\nart.n art.2 a%2\nart.n art.3 a%3\n");
    let refused = scorer("preset = 'wsd-keys'").load_gold(&key).unwrap_err().to_string();
    assert!(refused.starts_with("test:2: most lines repeat an id"), "{refused}");
}
