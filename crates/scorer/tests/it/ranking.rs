//! TREC runs and judgments.

use proptest::prelude::*;
use tallyard_scorer::{Files, Report};

use crate::support::*;

const QRELS: &str = "q1 0 a 2\nq1 0 b 1\nq1 0 c 0\nq1 0 spam -1\nq2 0 x 1\n";

fn one(text: &str) -> Files {
    files(&[("test.txt", text)])
}

fn score(options: &str, qrels: &str, run: &str) -> Report {
    report(&scorer(&format!("preset = 'ranking'\n{options}")), &one(qrels), &one(run))
}

#[test]
fn a_missing_query_scores_zero_and_an_unknown_one_is_ignored() {
    let run = "q1 Q0 spam 1 3 t\nq1 Q0 b 2 2 t\nq1 Q0 a 3 1 t\nq9 Q0 a 1 1 t\n";
    let report = score("", QRELS, run);
    assert_score(&report, "ndcg@10", (1.0 / 3f64.log2() + 1.0) / (2.0 + 1.0 / 3f64.log2()) / 2.0);
    assert_score(&report, "map", (0.5 + 2.0 / 3.0) / 2.0 / 2.0);
    assert_score(&report, "mrr", 0.25);
    assert_score(&report, "recall@100", 0.5);
    assert_eq!(
        warnings(&scorer("preset = 'ranking'"), &one(QRELS), &one(run)),
        "test.txt:4: query \"q9\" is not judged, so it is ignored\ntest.txt: query \"q2\" has no results, so it scores 0"
    );
}

#[test]
fn measures_take_cutoffs_and_a_relevance_threshold() {
    let options = "measures = ['precision@4', 'mrr@1', 'success@2', 'r_precision', 'map@2']";
    let (qrels, run) = ("q 0 a 2\nq 0 b 1\n", "q Q0 c 1 3 t\nq Q0 b 2 2 t\nq Q0 a 3 1 t\n");
    let values = |report: Report| report.scores.iter().map(|(_, value)| value.unwrap()).collect::<Vec<_>>();
    assert_eq!(values(score(options, qrels, run)), [0.5, 0.0, 1.0, 0.5, 0.25]);
    assert_eq!(
        values(score(&format!("{options}\nmin_relevance = 2"), qrels, run)),
        [0.25, 0.0, 0.0, 0.0, 0.0]
    );
    assert!(settings_error("preset = 'ranking'\nmeasures = ['recall']").contains("needs a cutoff"));
}

#[test]
fn ties_in_single_precision_go_to_the_later_document_id() {
    let run = "q Q0 a 1 1.00000001 t\nq Q0 b 2 1 t\n";
    assert_score(&score("", "q 0 a 1", run), "mrr", 0.5);
    assert_score(&score("score_precision = 'double'", "q 0 a 1", run), "mrr", 1.0);
}

#[test]
fn a_repeated_document_counts_once() {
    let (qrels, run) = ("q 0 a 1\nq 0 b 1\n", "q Q0 a 1 3 t\nq Q0 a 2 2 t\nq Q0 b 3 1 t\n");
    assert_score(&score("", qrels, run), "map", 1.0);
    assert!(
        warnings(&scorer("preset = 'ranking'"), &one(qrels), &one(run))
            .starts_with("test.txt:2: document \"a\" is repeated")
    );
}

#[test]
fn headers_tabs_and_windows_line_ends_change_nothing() {
    let qrels = "\u{feff}query-id\tcorpus-id\tscore\r\nq\ta\t1\r\n\r\n";
    assert_score(
        &score("", qrels, "# bm25\r\nqid Q0 docno rank score\r\nq\tQ0\tb\t1\t2\r\nq  Q0 a 2 1e-1"),
        "mrr",
        0.5,
    );
}

#[test]
fn bad_lines_are_refused_with_their_cause() {
    let ranking = scorer("preset = 'ranking'");
    for (run, cause) in [
        ("q1 Q0 a 1 NaN t", "test.txt:1: expected a finite number"),
        ("q1 Q0 a 1 0,5 t", "test.txt:1: expected a finite number"),
        ("q1 Q0 my file 1 0.5", "test.txt:1: expected a number as the rank"),
        ("q1,Q0,a,1,1,t", "spaces or tabs"),
        ("q7 Q0 a 1 1 t", "none of the expected queries"),
        ("", "none of the expected queries"),
    ] {
        let found = refusal(&ranking, &one(QRELS), &one(run));
        assert!(found.contains(cause), "{found}");
    }
    let conflict = ranking.load_gold(&one("q 0 a 1\nq 0 a 0\n")).unwrap_err().to_string();
    assert_eq!(conflict, "test.txt:2: document \"a\" has another relevance for query \"q\" on line 1");
}

#[test]
fn the_sample_is_valid_and_tells_nothing_of_the_judgments() {
    let ranking = scorer("preset = 'ranking'");
    let gold = ranking.load_gold(&one(QRELS)).unwrap();
    assert_eq!(
        gold.sample_prediction(),
        ranking.load_gold(&one("q2 0 k 3\nq1 0 m 0\n")).unwrap().sample_prediction()
    );
    assert!(gold.validate(&gold.sample_prediction()).unwrap().warnings().is_empty());
    assert_score(&ranking.report(&gold.score_itself().unwrap(), None), "ndcg@10", 1.0);
    assert_eq!(
        gold.revealed_by(&files(&[("copy", QRELS), ("topics", "q1 cats\n"), ("train", "q1 0 z 1\n")])),
        ["copy"]
    );
}

fn run_lines() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("q[12] Q0 [abcxy] 0 [0-2] t", 1..12)
}

proptest! {
    #![proptest_config(property_config(64))]

    #[test]
    fn the_order_of_lines_never_matters((lines, shuffled) in run_lines().prop_flat_map(|lines| (Just(lines.clone()), Just(lines).prop_shuffle()))) {
        let report = score("", QRELS, &lines.join("\n"));
        prop_assert!(report.scores.iter().all(|(_, value)| value.is_some_and(|value| (0.0..=1.0).contains(&value))));
        prop_assert_eq!(report, score("", QRELS, &shuffled.join("\n")));
    }

    #[test]
    fn messages_do_not_depend_on_the_judgments(run in "((q[123]|Q0|[ab12]|é|nan)[ \t]{1,2}){0,7}(\nq1 Q0 [ab] 1 1){0,3}") {
        let messages = |qrels| {
            let gold = scorer("preset = 'ranking'").load_gold(&one(qrels)).unwrap();
            gold.validate(&one(&run)).map(|prediction| prediction.warnings().clone())
        };
        prop_assert_eq!(messages(QRELS), messages("q2 0 a 0\nq1 0 z 1\n"));
    }
}
