//! Agreement between annotation sets.

use proptest::prelude::*;
use tallyard_scorer::agreement::{self, Agreement};
use tallyard_scorer::{Files, Problems};

use crate::support::{files, property_config, report, scorer};

fn between(settings: &str, sets: &[Files]) -> Result<Agreement, Problems> {
    let named: Vec<_> = ('a'..).map(String::from).zip(sets.iter().cloned()).collect();
    agreement::between(&scorer(settings), &named)
}

/// One label for each letter. A dot is an item that the set lacks.
fn table(name: &str, labels: &str) -> Files {
    let rows = labels.chars().enumerate().filter(|&(_, label)| label != '.');
    let rows: String = rows.map(|(id, label)| format!("{id},{label}\n")).collect();
    files(&[(name, &format!("id,label\n{rows}"))])
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64) {
    assert!(found.is_some_and(|found| (found - expected).abs() < 1e-12), "{found:?} is not {expected}");
}

#[test]
fn labels_agree_by_item_where_the_sets_overlap() {
    let sets = [table("a.csv", "xxyy.x"), table("b.tsv", "XYYYY."), table("c.csv", "..yxy.")];
    let found = between("preset = 'classification'", &sets).unwrap();
    assert_eq!((found.units, found.pairs.len(), found.pairs[0].items), (5, 3, 4));
    assert_near(found.pairs[0].f1, 0.75);
    assert_near(found.pairs[0].kappa, 0.5);
    // Of 12 labels 4 are x, and two items each add 2 to the disagreement.
    assert_near(found.alpha, 1.0 - 11.0 * 4.0 / 64.0);

    let last = &found.discrepancies[1];
    let opinions: Vec<_> =
        last.opinions.iter().map(|it| format!("{} {}", it.answer.label, it.sets.concat())).collect();
    assert_eq!(
        (found.discrepancies.len(), last.id.as_str(), opinions.join(", ")),
        (2, "3", "y ab, x c".to_owned())
    );
    let of_positive =
        between("preset = 'classification'\npositive = 1", &[table("a", "1100"), table("b", "1000")]);
    assert_near(of_positive.unwrap().mean_f1, 2.0 / 3.0);
}

#[test]
fn rows_that_are_labelled_alike_each_count_and_each_get_their_discrepancy() {
    let reversed = files(&[("b.csv", "id,label\n5,y\n4,y\n3,y\n2,x\n1,y\n0,x\n")]);
    for preset in ["classification", "multilabel"] {
        let found =
            between(&format!("preset = '{preset}'"), &[table("a.csv", "xxxxyy"), reversed.clone()]).unwrap();
        assert_eq!((found.units, found.items, found.pairs[0].units), (6, 6, 6));
        assert_near(found.mean_f1, 4.0 / 6.0);
        assert_near(found.mean_kappa, (24.0 - 16.0) / (36.0 - 16.0));
        assert_near(found.alpha, 1.0 - 11.0 * 4.0 / 72.0);
        assert_eq!(found.discrepancies.iter().map(|it| &it.id).collect::<Vec<_>>(), ["1", "3"]);
    }
}

#[test]
fn spans_have_f_by_span_and_kappa_by_token() {
    let one = files(&[("1.txt", "<x>Zoë Kern</x> sang <y>here</y>"), ("2.txt", "<x>alone</x>")]);
    let other = files(&[("1.txt", "<x>Zoë</x> Kern sang <y>here</y>\n")]);
    let sets = [one, other];
    let found = between("preset = 'inline'", &sets).unwrap();
    assert_eq!((found.units, found.items), (1, 4));
    assert_near(found.mean_f1, 0.5);
    assert_near(found.mean_kappa, (12.0 - 5.0) / (16.0 - 5.0));
    let opinions = found.discrepancies[0].opinions.iter().map(|it| &it.answer.value);
    assert_eq!(opinions.collect::<Vec<_>>(), ["Zoë Kern", "Zoë"]);
    assert_near(between("preset = 'inline'\nmatch = 'overlap'", &sets).unwrap().mean_f1, 1.0);
}

#[test]
fn a_words_senses_are_one_category_and_a_single_category_has_no_kappa() {
    let keys = |text| files(&[("a.key", text)]);
    let found = between("preset = 'wsd-keys'", &[keys("1 p q\n2 p\n3 q"), keys("1 q p\n2 p q")]).unwrap();
    assert_eq!((found.mean_f1, found.mean_kappa), (Some(0.5), Some(0.0)));
    let found = between("preset = 'wsd-keys'", &[keys("1 p"), keys("1 p")]).unwrap();
    assert_eq!((found.mean_f1, found.mean_kappa, found.alpha), (Some(1.0), None, None));
}

#[test]
fn sets_that_cannot_be_compared_are_refused_with_the_cause() {
    let refusal = |preset: &str, sets: &[Files]| {
        between(&format!("preset = '{preset}'"), sets).unwrap_err().to_string()
    };
    assert_eq!(
        refusal("classification", &[table("a", "x."), table("b", ".x")]),
        "no two sets have a unit in common; they must use the same file names and ids"
    );
    assert_eq!(
        refusal("conll", &[files(&[("a", "cat B-X")]), files(&[("b", "dog B-X")])]),
        r#"b: in the set "b", the unit "1" has other text than in the set "a""#
    );
    assert_eq!(
        refusal("classification", &[table("a", "x"), table("b", "")]),
        "the set \"b\" cannot be read:\nb: this table has no rows"
    );
    let run = files(&[("a", "q 0 d 1")]);
    assert_eq!(
        refusal("ranking", &[run.clone(), run]),
        "agreement is measured on labels, spans and senses only"
    );
}

proptest! {
    #![proptest_config(property_config(100))]

    #[test]
    fn pairwise_f_is_the_scorers_in_either_order(
        tags in prop::collection::vec(prop::array::uniform2("O|[BI]-[XY]"), 1..12),
    ) {
        let sets = [0, 1].map(|set| {
            let rows: String = tags.iter().map(|tags| format!("é {}\n", tags[set])).collect();
            files(&[("a", &format!("a B-X\n\n{rows}"))])
        });
        let [one, other] = sets.clone();
        let f1 = report(&scorer("preset = 'conll'"), &one, &other).scores.get("f1");
        let [found, reversed] = [sets, [other, one]].map(|sets| between("preset = 'conll'", &sets).unwrap());
        prop_assert_eq!((found.mean_f1, reversed.mean_f1), (f1, f1));
        prop_assert_eq!((found.mean_kappa, found.alpha), (reversed.mean_kappa, reversed.alpha));
        prop_assert_eq!(found.discrepancies.is_empty(), f1 == Some(1.0));
    }
}
