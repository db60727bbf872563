use proptest::prelude::*;
use tallyard_scorer::{Files, Report};

use crate::support::{
    assert_score, files, property_config, refusal, report, scorer, settings_error, warnings,
};

const PRESET: &str = "preset = 'candidates'";

fn table(text: &str) -> Files {
    files(&[("a.csv", text)])
}

fn scored(gold: &str, prediction: &str) -> Report {
    report(&scorer(PRESET), &table(gold), &table(prediction))
}

#[test]
fn the_slovene_studys_counts_give_its_micro_and_macro_precision() {
    let (mut gold, mut prediction) = ("text,label\n".to_owned(), "text,source\n".to_owned());
    for (source, accepted, proposed) in [("patterns", 41, 104), ("terms", 118, 629), ("wordnet", 98, 311)] {
        for number in 0..proposed {
            gold += &format!("{source} {number},{}\n", u8::from(number < accepted));
            prediction += &format!("{source} {number},{source}\n");
        }
    }
    let report = scored(&gold, &prediction);
    let rounded = |measure| format!("{:.3}", report.scores.get(measure).unwrap());
    assert_eq!([rounded("precision"), rounded("macro_precision")], ["0.246", "0.299"]);
    assert_score(&report, "precision", 257.0 / 1044.0);
    assert_score(&report, "macro_recall", 1.0 / 3.0);
    assert_eq!(report.tables[0].rows[0].values[..3], [Some(104.0), Some(0.0), Some(41.0)]);
}

#[test]
fn an_unjudged_candidate_lowers_only_the_share_judged() {
    let gold = "text,label\nA,yes\nB,no\nC,yes\nD,yes\n";
    let report = scored(gold, "text,source\nA,one\nB,one\nA,two\nX,two\nY,three\nZ,three\n");
    for (measure, expected) in [
        ("precision", 0.5),
        ("judged", 0.4),
        ("recall", 1.0 / 3.0),
        ("f1", 0.4),
        ("macro_precision", 0.75),
        ("macro_judged", 0.5),
    ] {
        assert_score(&report, measure, expected);
    }
}

#[test]
fn with_no_judgements_precision_is_undefined_and_not_zero() {
    for gold in [("a.csv", "text,label\n"), ("a.json", "[]"), ("a.jsonl", "")] {
        let report = report(&scorer(PRESET), &files(&[gold]), &table("text\nA\n"));
        let defined: Vec<_> = report.scores.iter().filter(|(_, value)| value.is_some()).collect();
        assert_eq!(defined, [("judged", Some(0.0)), ("macro_judged", Some(0.0))]);
    }
}

#[test]
fn spellings_of_one_sentence_are_one_candidate() {
    let gold = table("text,label\n\"A bee's cell, in short, is a room.\",yes\nC is a language,no\n");
    let prediction = "text\na BEE’s  cell , in short , is a room\nA bee's cell, in short, is a room .\nC++ is a language\n";
    let prediction = files(&[("a.tsv", prediction)]);
    let report = report(&scorer(PRESET), &gold, &prediction);
    assert_score(&report, "precision", 1.0);
    assert_score(&report, "judged", 0.5);
    assert_eq!(
        warnings(&scorer(PRESET), &gold, &prediction),
        "a.tsv: a repeated sentence counts once; repeated rows: 1"
    );
}

#[test]
fn bad_predictions_are_refused_in_the_same_words_whatever_has_been_judged() {
    let scorer = scorer("preset = 'candidates'\nmax_candidates = 2");
    for (prediction, message) in [
        ("text,source\nA,x\n,x\n", "a.csv:3: `text` is empty"),
        ("text\n", "a.csv: this table has no rows"),
        ("text\nA\nB\nC\n", "a.csv: an entry may propose 2 sentences, and this one has more"),
    ] {
        for gold in ["text,label\n", "text,label\nA,yes\nB,no\n"] {
            assert_eq!(refusal(&scorer, &table(gold), &table(prediction)), message);
        }
    }
}

#[test]
fn unclear_judgements_and_groups_are_refused() {
    let problems = scorer(PRESET).load_gold(&table("text,label\nA.,yes\na,no\nB,maybe\n")).unwrap_err();
    assert_eq!(
        problems.to_string(),
        "a.csv:3: the same sentence has the other label on line 2\n\
         a.csv:4: `label`: expected yes or no, found \"maybe\""
    );
    assert!(
        settings_error("preset = 'candidates'\nfolds = 10").starts_with("candidates cannot have `folds`")
    );
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn any_candidate_is_judged_once_it_is_written_into_the_gold(
        text in "[=\"',;| .’a-cA-C\t\n]{0,8}é[=\"',;| .’a-cA-C\t\n]{0,8}",
        name in prop::sample::select(vec!["a.csv", "a.tsv", "a.jsonl"]),
    ) {
        let scorer = scorer(PRESET);
        let prediction = files(&[("a.jsonl", &serde_json::json!({"text": text}).to_string())]);
        let empty = scorer.load_gold(&files(&[(name, "")])).unwrap();
        let candidate = empty.validate(&prediction).unwrap().candidates().remove(0);
        let gold = empty.judgements().unwrap().extended(&[(candidate.text, true)]);
        prop_assert_eq!(report(&scorer, &gold, &prediction).scores.get("precision"), Some(1.0));
    }
}

#[test]
fn a_final_sigma_in_capitals_is_the_same_letter() {
    assert_score(&scored("text,label\nΟ λόγος,yes\n", "text\nΟ ΛΌΓΟΣ\n"), "judged", 1.0);
}

#[test]
fn training_sentences_among_the_judged_are_no_leak_but_a_copy_is() {
    let rows = |count: usize| {
        let rows: String = (0..count).map(|number| format!("Sentence {number},{}\n", number % 2)).collect();
        table(&format!("text,label\n{rows}"))
    };
    let gold = scorer(PRESET).load_gold(&rows(130)).unwrap();
    assert_eq!([gold.revealed_by(&rows(60)).len(), gold.revealed_by(&rows(130)).len()], [0, 1]);
}
