use tallyard_scorer::{Files, Report};

use crate::support::{assert_score, files, refusal, report, scorer, warnings};

const PRESET: &str = "preset = 'regression'";

fn table<T: std::fmt::Display>(separator: char, scores: impl IntoIterator<Item = T>) -> Files {
    let rows: String =
        scores.into_iter().zip(0..).map(|(score, id)| format!("{id}{separator}{score}\n")).collect();
    files(&[("scores.csv", &format!("id{separator}score\n{rows}"))])
}

fn tied(change: impl Fn(f64) -> f64) -> Report {
    let [gold, prediction] =
        [[1.0, 2.0, 2.0, 5.0], [1.0, 3.0, 2.0, 2.0]].map(|scores| table(',', scores.map(&change)));
    report(&scorer(PRESET), &gold, &prediction)
}

#[test]
fn ties_share_their_mean_rank() {
    let report = tied(|score| score);
    assert_score(&report, "spearman", 0.5);
    assert_score(&report, "pearson", 1.0 / 18f64.sqrt());
    assert_score(&report, "rmse", 2.5f64.sqrt());
    assert_score(&report, "mae", 1.0);
}

#[test]
fn a_large_offset_or_a_tiny_scale_costs_no_precision() {
    assert_eq!(tied(|score| score + 1e15), tied(|score| score));
    assert_score(&tied(|score| score * 1e-200), "pearson", 1.0 / 18f64.sqrt());
}

#[test]
fn a_constant_prediction_has_no_correlation_and_gets_a_warning() {
    let (gold, prediction) = (table(',', [1, 2, 3]), table(',', [0.1, 0.1, 0.1]));
    let report = report(&scorer(PRESET), &gold, &prediction);
    assert_eq!((report.scores.get("spearman"), report.scores.get("pearson")), (None, None));
    assert_score(&report, "mae", 1.9);
    assert!(warnings(&scorer(PRESET), &gold, &prediction).contains("the correlations are undefined"));
}

#[test]
fn a_decimal_comma_is_read_unless_it_could_group_thousands() {
    let gold = table(',', [0.125, -1.5, 1.234]);
    assert_score(&report(&scorer(PRESET), &gold, &table(';', ["0,125", "-1,5", "1,234"])), "mae", 0.0);
    assert_eq!(
        refusal(&scorer(PRESET), &gold, &table('\t', ["0,125", "-1,5", "1,234"])),
        r#"scores.csv:4: `score`: "1,234" is ambiguous; write 1234 or 1.234"#
    );
    assert!(refusal(&scorer(PRESET), &gold, &table(',', ["0,125", "1", "2"])).contains("expected 2 columns"));
}

#[test]
fn what_is_not_a_finite_number_is_refused() {
    for score in ["NaN", "inf", "1e999", "1e200", "", "high", "1.234,5"] {
        let message = refusal(&scorer(PRESET), &table(';', [1, 2]), &table(';', ["1", score]));
        assert!(message.starts_with("scores.csv:3: `score`: "), "{message}");
    }
}
