//! ROUGE, BLEU and chrF.

use proptest::prelude::*;
use serde_json::{Value, json};
use tallyard_scorer::{Files, Report, RougeOptions, RougeTokenizer, RougeVariant, rouge};

use crate::support::*;

fn table(texts: &[Value]) -> Files {
    let rows: String =
        texts.iter().enumerate().map(|(id, text)| format!("{}\n", json!({"id": id, "text": text}))).collect();
    files(&[("texts.jsonl", &rows)])
}

fn score(settings: &str, references: Value, prediction: &str) -> Report {
    report(&scorer(settings), &table(&[references]), &table(&[json!(prediction)]))
}

fn rouge1(reference: &str, prediction: &str) -> f64 {
    rouge(RougeVariant::N(1), reference, prediction, RougeOptions::default()).f1
}

#[test]
fn swapped_sentences_halve_rouge_l_but_not_lsum() {
    let report = score("preset = 'rouge'", json!("a b\nc d"), "c d\r\na b");
    assert_score(&report, "rougeL", 0.5);
    assert_score(&report, "rougeLsum", 1.0);
    assert_score(&report, "rouge1", 1.0);
    assert_score(&report, "rouge2", 2.0 / 3.0);
}

#[test]
fn the_default_tokenizer_reads_polish_russian_and_chinese() {
    assert_eq!(rouge1("łąka", "mąka"), 0.0);
    assert_eq!(
        rouge1("Zażółć gęślą jaźń", "ZAZ\u{307}O\u{301}ŁC\u{301} ge\u{328}s\u{301}la\u{328}, jaźń!"),
        1.0
    );
    assert_eq!(rouge1("Ёлка и край", "е\u{308}лка — краи\u{306} да"), 2.0 / 3.0);
    assert_eq!(rouge1("我爱北京。", "我爱上海"), 0.5);
    assert_eq!(rouge1("用GPU训练２次", "用 gpu 训 练 2 次"), 1.0);
    assert_eq!(rouge1("किताब", "कताब"), 0.0);
    assert_eq!(rouge1("ΟΔΟΣ Silben\u{ad}trennung", "οδος silbentrennung"), 1.0);
}

#[test]
fn the_ascii_tokenizer_discards_other_letters_and_warns() {
    let options = RougeOptions { tokenizer: RougeTokenizer::Ascii, stem: false };
    assert!((rouge(RougeVariant::N(1), "łąka", "mąka", options).f1 - 2.0 / 3.0).abs() < 1e-12);
    let (ascii, gold) = (scorer("preset = 'rouge'\ntokenizer = 'ascii'"), table(&[json!("żaba")]));
    for polish in ["mąka", "ma\u{328}ka"] {
        assert!(warnings(&ascii, &gold, &table(&[json!(polish)])).contains("letters such as \"ą\""));
    }
    assert_eq!(warnings(&ascii, &gold, &table(&[json!("a — “b”")])), "");
}

#[test]
fn stemming_leaves_short_words_alone() {
    let report =
        score("preset = 'rouge'\nstem = true", json!("running ponies was dying"), "runs pony wa die");
    assert_score(&report, "rouge1", 0.75);
}

#[test]
fn each_variant_takes_its_own_best_reference() {
    let settings = "preset = 'rouge'\nmeasures = ['rouge1', 'rouge2', 'rouge2_recall']";
    let report = score(settings, json!(["c b a", "a b x y z"]), "a b c");
    assert_score(&report, "rouge1", 1.0);
    assert_score(&report, "rouge2", 1.0 / 3.0);
    assert_score(&report, "rouge2_recall", 0.25);
    let separated =
        score(&format!("{settings}\nreference_separator = '|||'"), json!("c b a ||| a b x y z"), "a b c");
    assert_eq!(separated, report);
}

#[test]
fn bleu_clips_smooths_and_penalizes_brevity() {
    // 1-grams 4/5, 2-grams 3/4, 3-grams 1/3, no 4-gram of 2; five words for six.
    let (references, prediction) = (json!(["a b c x y z", "a a q q q q q q"]), "a b c a a");
    let expected = (-0.2f64).exp() * (0.8 * 0.75 * (1.0 / 3.0) * 0.25f64).powf(0.25);
    assert_score(&score("preset = 'bleu'", references.clone(), prediction), "bleu", expected);
    assert_score(&score("preset = 'bleu'\nsmoothing = 'none'", references, prediction), "bleu", 0.0);
}

#[test]
fn bleu_splits_punctuation_except_inside_numbers() {
    let same = |settings: &str, reference: &str, prediction: &str| {
        score(&format!("preset = 'bleu'\n{settings}"), json!(reference), prediction).scores.get("bleu")
            == Some(1.0)
    };
    assert!(same("", "It's 3.5, (1-2) &amp; x-ray.", "It's 3.5 , ( 1 - 2 ) & x-ray ."));
    assert!(!same("", "it costs just 3.5", "it costs just 3 . 5"));
    assert!(same("tokenizer = 'intl'\nlowercase = true", "„Żaba” za 5€", "„ żaba ” za 5 €"));
    assert!(same("tokenizer = 'zh'", "我爱北京。", "我 爱 北 京 。"));
    let chinese = table(&[json!("我爱北京")]);
    assert!(warnings(&scorer("preset = 'bleu'"), &chinese, &chinese).contains("`zh`"));
}

#[test]
fn chrf_averages_the_orders_that_both_sides_have() {
    // Precision is 1 at orders 1 and 2, and recall 2/3 and 1/2.
    let recall = 7.0 / 12.0;
    assert_score(
        &score("preset = 'chrf'", json!(["zzz", "a bc"]), "ab"),
        "chrf",
        5.0 * recall / (4.0 + recall),
    );
    assert_score(&score("preset = 'chrf'\nchar_order = 1\nword_order = 1", json!("a b"), "ab"), "chrf", 0.5);
}

#[test]
fn every_text_metric_validates_samples_and_spots_its_gold() {
    let gold_files = table(&[json!(["ok", "the cat sat down"]), json!("dogs bark at night")]);
    for preset in ["rouge", "bleu", "chrf"] {
        let scorer = scorer(&format!("preset = '{preset}'"));
        let gold = scorer.load_gold(&gold_files).unwrap();
        assert_score(&scorer.report(&gold.score_itself().unwrap(), None), &scorer.measures()[0].name, 1.0);
        assert!(gold.validate(&gold.sample_prediction()).unwrap().warnings().is_empty());
        assert_eq!(gold.revealed_by(&gold_files), ["texts.jsonl"]);
        assert!(gold.revealed_by(&gold.sample_prediction()).is_empty());
        assert!(refusal(&scorer, &gold_files, &table(&[json!("a")])).contains("no row for 1 of the 2 ids"));
        assert!(
            refusal(&scorer, &gold_files, &gold_files)
                .contains("texts.jsonl:1: `text`: expected a single value")
        );
        let empty = table(&[json!(""), json!(" ")]);
        assert_eq!(warnings(&scorer, &gold_files, &empty), "the text is empty for 2 of the 2 items");
        assert_score(&report(&scorer, &gold_files, &empty), &scorer.measures()[0].name, 0.0);
    }
}

#[test]
fn rouge_refuses_an_endless_text_and_an_unknown_measure() {
    let found =
        refusal(&scorer("preset = 'rouge'"), &table(&[json!("a")]), &table(&[json!("a ".repeat(100_001))]));
    assert_eq!(found, "texts.jsonl:1: `text`: this text has 100001 words, and the limit is 100000");
    assert!(
        settings_error("preset = 'rouge'\nmeasures = ['rougeLSum']").contains("did you mean `rougeLsum`?")
    );
}

type Sentences = Vec<Vec<u8>>;

/// Few different words, so that there are many ties, and some sentences of several 64-word blocks.
fn sentences() -> impl Strategy<Value = Sentences> {
    let sentence = |lengths| prop::collection::vec(0u8..5, lengths);
    prop::collection::vec(prop_oneof![3 => sentence(0..12), 1 => sentence(60..200)], 1..4)
}

fn written(sentences: &Sentences) -> String {
    let word = |&word: &u8| "w".repeat(1 + 5 * usize::from(word));
    sentences.iter().map(|words| words.iter().map(word).collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn clipped_ngrams(reference: &[u8], prediction: &[u8], order: usize) -> usize {
    let mut unused: Vec<_> = reference.windows(order).collect();
    let mut take =
        |ngram: &&[u8]| unused.iter().position(|other| other == ngram).map(|at| unused.swap_remove(at));
    prediction.windows(order).filter(|ngram| take(ngram).is_some()).count()
}

/// The reference's positions on the subsequence that rouge-score picks, from the whole table.
fn subsequence(reference: &[u8], prediction: &[u8]) -> Vec<usize> {
    let mut table = vec![vec![0; prediction.len() + 1]; reference.len() + 1];
    for (row, wanted) in reference.iter().enumerate() {
        for (column, found) in prediction.iter().enumerate() {
            let longer = table[row][column] + usize::from(wanted == found);
            table[row + 1][column + 1] = longer.max(table[row][column + 1]).max(table[row + 1][column]);
        }
    }
    let (mut row, mut column, mut positions) = (reference.len(), prediction.len(), Vec::new());
    while row > 0 && column > 0 {
        if reference[row - 1] == prediction[column - 1] {
            (row, column) = (row - 1, column - 1);
            positions.push(row);
        } else if table[row][column - 1] > table[row - 1][column] {
            column -= 1;
        } else {
            row -= 1;
        }
    }
    positions
}

fn hits(variant: RougeVariant, reference: &Sentences, prediction: &Sentences, out_of: usize) -> usize {
    let score = rouge(variant, &written(reference), &written(prediction), RougeOptions::default());
    (score.recall * out_of as f64).round() as usize
}

proptest! {
    #![proptest_config(property_config(96))]

    #[test]
    fn subsequences_equal_those_of_the_whole_table(reference in sentences(), prediction in sentences()) {
        let (wanted, found) = (reference.concat(), prediction.concat());
        prop_assert_eq!(hits(RougeVariant::L, &reference, &prediction, wanted.len()), subsequence(&wanted, &found).len());
        let united = reference.iter().flat_map(|sentence| {
            let positions: std::collections::BTreeSet<_> = prediction.iter().flat_map(|other| subsequence(sentence, other)).collect();
            positions.into_iter().map(|position| sentence[position])
        });
        let expected = clipped_ngrams(&united.collect::<Vec<_>>(), &found, 1);
        prop_assert_eq!(hits(RougeVariant::Lsum, &reference, &prediction, wanted.len()), expected);
    }

    #[test]
    fn ngrams_equal_a_plain_count_at_any_length(
        reference in prop::collection::vec(0u8..3, 0..1000),
        prediction in prop::collection::vec(0u8..3, 0..300),
        order in 1u8..=9,
    ) {
        let (expected, out_of) = (clipped_ngrams(&reference, &prediction, order.into()), reference.windows(order.into()).len());
        prop_assert_eq!(hits(RougeVariant::N(order), &vec![reference], &vec![prediction], out_of), expected);
    }

    #[test]
    fn any_text_scores_between_zero_and_one(reference in "x(?s:.{0,90})", prediction in "(?s:.{0,90})") {
        for settings in ["preset = 'rouge'\nstem = true", "preset = 'bleu'\ntokenizer = 'intl'", "preset = 'chrf'\nword_order = 2"] {
            for (name, value) in score(settings, json!(reference), &prediction).scores.iter() {
                prop_assert!(value.is_some_and(|value| (0.0..=1.0).contains(&value)), "{name} is {value:?}");
            }
        }
    }
}

#[test]
fn long_files_and_long_lines_are_scored_whole() {
    let padded = |id| json!({"id": id, "text": "a b", "note": "x".repeat(3 << 20)}).to_string() + "\n";
    let rows = files(&[("texts.jsonl", &(0..7).map(padded).collect::<String>())]);
    assert_score(&report(&scorer("preset = 'rouge'"), &rows, &rows), "rouge2", 1.0);
    let line = "a b c d ".repeat(1_000);
    assert_score(
        &score("preset = 'rouge'", json!(format!("{line}\nx")), &format!("x\n{line}")),
        "rougeLsum",
        1.0,
    );
}
