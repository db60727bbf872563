//! Corpora, folds and training sizes.

use proptest::prelude::*;
use tallyard_scorer::Files;
use tallyard_scorer::significance::Resampler;

use crate::support::{
    assert_score, files, property_config, refusal, report, scorer, settings_error, warnings,
};

const FOLDS: &str = "preset = 'inline'\nfolds = 2";
const CURVE: &str = "preset = 'inline'\nsizes = [50, 10, 20]";
const BOTH: &str = "<x>a</x> <x>b</x>";

#[test]
fn corpora_are_chosen_by_file_or_by_id_and_one_that_is_absent_is_undefined() {
    let scorer = scorer(
        "preset = 'wsd-keys'\ncorpora = { news = 'news/*', b = { id_prefix = 'b.' }, web = ['web/*', '*.html'] }",
    );
    let gold = files(&[("news/1.key", "a.1 x\na.2 x\nb.1 x"), ("2.key", "b.2 x")]);
    let report = report(&scorer, &gold, &files(&[("news/1.key", "a.1 x\nb.1 y"), ("2.key", "b.2 y")]));
    for (measure, value) in [("f1", 2.0 / 7.0), ("f1@news", 0.4), ("precision@news", 0.5), ("recall@b", 0.0)]
    {
        assert_score(&report, measure, value);
    }
    assert_eq!(report.scores.get("f1@web"), None);
    assert_eq!(scorer.corpora()[1].measures, ["f1@news", "precision@news", "recall@news"]);
    let table = report.tables.last().unwrap();
    assert_eq!(table.rows.iter().map(|row| &row.label).collect::<Vec<_>>(), ["b", "news", "web", "pooled"]);
    assert_eq!(table.rows[1].values, [0.4, 0.5, 1.0 / 3.0].map(Some));
}

#[test]
fn folds_give_each_score_their_mean_and_their_spread() {
    let gold = files(&[("Fold_01/a", BOTH), ("fold2/b", BOTH), ("fold2/c", BOTH)]);
    let prediction = files(&[("Fold_01/a", BOTH), ("fold2/b", "a b"), ("fold2/c", "<x>a</x> b")]);
    let scorer = scorer(&format!("{FOLDS}\nprimary = 'recall@mean'"));
    let report = report(&scorer, &gold, &prediction);
    assert_eq!(report.scores.iter().next(), Some(("recall@mean", Some(0.625))));
    for (measure, value) in [("recall", 0.5), ("recall@fold2", 0.25), ("recall@spread", 0.75 / 2f64.sqrt())] {
        assert_score(&report, measure, value);
    }
    assert_eq!(scorer.folds().unwrap().each[0], ("fold1".to_owned(), "recall@fold1".to_owned()));
}

#[test]
fn a_missing_fold_is_refused_although_a_missing_document_is_not() {
    let gold = files(&[("fold1/a", BOTH), ("fold2/b", BOTH), ("fold2/c", BOTH)]);
    assert_eq!(
        refusal(&scorer(FOLDS), &gold, &gold.filter(|name| name == "fold1/a")),
        "the fold `fold2` is missing; expected its files, such as fold2/b"
    );
    assert_eq!(
        warnings(&scorer(FOLDS), &gold, &gold.filter(|name| name != "fold2/c")),
        "fold2/c: this file is missing, so its items count as missed"
    );
}

#[test]
fn gold_that_the_groups_do_not_fit_is_refused() {
    let problems = |settings: &str| {
        let gold = files(&[("fold1/a", BOTH), ("other/b", BOTH)]);
        scorer(&format!("preset = 'inline'\n{settings}")).load_gold(&gold).unwrap_err().to_string()
    };
    let example = r#"such as the file "fold1/a" with the id "fold1/a""#;
    assert_eq!(
        problems("folds = 2"),
        format!(
            "the fold `fold2` matches none of the gold, {example}\nother/b: the item \"other/b\" is in none of the `folds`"
        )
    );
    assert_eq!(
        problems("folds = { x = '*', y = 'b' }"),
        "other/b: the item \"other/b\" is in the folds `x` and `y`"
    );
    assert_eq!(
        problems("corpora = ['news']"),
        format!("none of the `corpora` matches any of the gold, {example}")
    );
}

#[test]
fn a_learning_curve_ranks_by_its_normalised_area() {
    let (scorer, gold) = (scorer(CURVE), files(&[("a", BOTH)]));
    let report =
        report(&scorer, &gold, &files(&[("10/a", "a b"), ("20/a", "<x>a</x> <y>b</y>"), ("50/a", BOTH)]));
    assert_eq!(scorer.measures()[0].name, "f1@area");
    for (measure, value) in [("f1@area", (10.0 * 0.25 + 30.0 * 0.75) / 40.0), ("f1@20", 0.5), ("f1", 1.0)] {
        assert_score(&report, measure, value);
    }
    assert_eq!(scorer.sizes().unwrap().each[0], (10, "f1@10".to_owned()));
    assert!(scorer.signature().contains("|sizes:[10,20,50]|primary:f1@area|"), "{}", scorer.signature());
    assert!(scorer.describe_format().contains("`10/`, `20/`, `50/`"));

    let gold = scorer.load_gold(&gold).unwrap();
    assert_eq!(gold.expected_files(), ["10/a", "20/a", "50/a"]);
    assert_score(
        &scorer.report(&gold.validate(&gold.sample_prediction()).unwrap().score(), None),
        "f1@area",
        0.0,
    );
    assert_score(&scorer.report(&gold.score_itself().unwrap(), None), "f1@area", 1.0);
}

#[test]
fn each_size_is_validated_under_its_own_folder() {
    let scorer = scorer("preset = 'classification'\nsizes = [1, 2]");
    let gold = files(&[("a.csv", "id,label\n7,x")]);
    assert_eq!(
        refusal(&scorer, &gold, &files(&[("2/a.csv", "id,label\n7,x\n8,x")])),
        "the size 1 is missing; expected its files, such as 1/a.csv\n2/a.csv:3: no item has the id \"8\""
    );
    let sent = ["1/a.csv", "2/a.csv", "3/a.csv"].map(|name| (name, "id,label\n7,x"));
    assert_eq!(
        warnings(&scorer, &gold, &files(&sent)),
        "3/a.csv: this file is in no size's folder, so it is ignored"
    );
}

#[test]
fn mistakes_in_the_settings_are_named() {
    for (settings, message) in [
        ("folds = 1", "`folds`: expected from 2 to 1000 of them"),
        ("folds = 9999999999", "`folds`: expected from 2 to 1000 of them"),
        ("corpora = 3", "`corpora`: expected a table of names and patterns, or a list of names"),
        ("corpora = ['a b']", "`corpora`: the name \"a b\" must be letters, digits, `-`, `_` and `.`"),
        ("folds = ['mean', 'b']", "`folds`: two measures would be named `f1@mean`"),
        ("sizes = [5, 5]", "`sizes` needs from 2 to 100 different numbers"),
        ("sizes = [1, 2]\nprimary = 'f1@aera'", "`primary` cannot be \"f1@aera\"; did you mean `f1@area`?"),
    ] {
        assert_eq!(settings_error(&format!("preset = 'inline'\n{settings}")), message);
    }
}

/// Three folds of four rows. The values serve as labels, numbers and texts.
fn tables(values: &[u8]) -> Files {
    let table = |(rows, fold): (&[u8], u8)| {
        let rows: String = rows.iter().zip(0..).map(|(it, id)| format!("{id},{it},{it},a {it}\n")).collect();
        (format!("fold{fold}.csv"), format!("id,label,score,text\n{rows}").into())
    };
    values.chunks(4).zip(1..).map(table).collect()
}

proptest! {
    #![proptest_config(property_config(60))]

    #[test]
    fn under_any_weights_pooled_is_ungrouped_and_a_group_is_its_units_alone(
        preset in "classification|regression|rouge|chrf",
        values in prop::array::uniform3(prop::collection::vec(0..4u8, 12)),
        weights in prop::collection::vec((0..3u8).prop_map(f64::from), 12),
    ) {
        let plain = scorer(&format!("preset = '{preset}'"));
        let grouped = scorer(&format!("preset = '{preset}'\nfolds = 3\nsizes = [1, 4]\ncorpora.two = '*2.csv'"));
        let [gold, small, large] = values.map(|values| tables(&values));
        let folders = [("1", &small), ("4", &large)].into_iter().flat_map(|(size, files)| {
            files.iter().map(move |(name, bytes)| (format!("{size}/{name}"), bytes.clone()))
        });
        let statistics = grouped.load_gold(&gold).unwrap().validate(&folders.collect()).unwrap().score();
        let found = grouped.report(&statistics, Some(&weights));
        let [small, large] = [small, large].map(|it| plain.load_gold(&gold).unwrap().validate(&it).unwrap().score());

        let pooled = plain.report(&large, Some(&weights));
        prop_assert!(pooled.scores.iter().all(|(name, value)| found.scores.get(name) == value));
        prop_assert!(found.tables.starts_with(&pooled.tables) && found.confusion == pooled.confusion);
        prop_assert_eq!(grouped.outcomes(&statistics), plain.outcomes(&large));

        let main = &plain.measures()[0].name;
        let second_fold: Vec<f64> = (0..12).map(|unit| if unit / 4 == 1 { weights[unit] } else { 0.0 }).collect();
        let alone = |statistics, weights: &[f64]| {
            plain.report(statistics, Some(weights)).scores.get(main).filter(|_| weights.iter().any(|&it| it > 0.0))
        };
        let (first, last, second) = (alone(&small, &weights), alone(&large, &weights), alone(&large, &second_fold));
        let area = first.zip(last).map(|(first, last)| (first + last) / 2.0);
        for (group, expected) in [("fold2", second), ("two", second), ("1", first), ("4", last), ("area", area)] {
            let found = found.scores.get(&format!("{main}@{group}"));
            let is_near = found.zip(expected).is_some_and(|(found, expected)| (found - expected).abs() < 1e-12);
            prop_assert!(is_near || found == expected, "{group}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn a_groups_interval_is_resampled_for_every_sort_of_measure() {
    let (gold, prediction) = (tables(&[0, 1, 2, 3].repeat(3)), tables(&[0, 1, 2, 3, 1, 0, 2, 3, 3, 1, 2, 0]));
    for primary in ["rmse@mean", "pearson@mean", "spearman@mean", "spearman@fold2"] {
        let scorer = scorer(&format!("preset = 'regression'\nfolds = 3\nprimary = '{primary}'"));
        let gold = scorer.load_gold(&gold).unwrap();
        let [system, best] = [gold.validate(&prediction).unwrap().score(), gold.score_itself().unwrap()];
        let resampler = Resampler::new(&scorer, 12, None);
        let [prepared, best] = [&system, &best].map(|statistics| resampler.prepare(statistics).unwrap());
        assert_score(&scorer.report(&system, None), primary, prepared.score());
        let interval = prepared.interval();
        assert!(
            interval.low < prepared.score() && prepared.score() < interval.high,
            "{primary}: {interval:?}"
        );
        assert_eq!(resampler.p_value(&best, &best), 1.0);
    }
}
