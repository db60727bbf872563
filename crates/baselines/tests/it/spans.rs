//! The span tagger and its sampling.

use tallyard_baselines::ORDER_FILE;
use tallyard_scorer::Files;

use crate::support::{files, run, score, scorer, text};

fn meetings() -> Files {
    files(&[
        ("a.txt", "We meet in <place>Łódź</place> on <day>3 May</day>.\nAll are welcome.\n"),
        ("b.txt", "Papers are due soon.\nWe meet in <place>San Remo</place> on <day>12 June</day>.\n"),
        ("c.txt", "We meet in <place>Oslo</place> on <day>7 July</day>.\n"),
    ])
}

#[test]
fn the_tagger_marks_spans_that_it_has_never_seen() {
    let scorer = scorer("preset = 'inline'");
    let gold = files(&[("x.txt", "We meet in <place>Århus</place> on <day>9 April</day>.\n")]);
    let input = files(&[("x.txt", "We meet in Århus on 9 April.\n")]);
    let predict = |system, input| run(system, Some(&scorer), &meetings(), input, 0).unwrap();
    assert_eq!(score(&scorer, &gold, &predict("tagger", &input), "f1"), 1.0);
    assert_eq!(score(&scorer, &gold, &predict("memorise", &input), "f1"), 0.0);
    assert_eq!(predict("tagger", &gold), predict("tagger", &input));
    assert!(run("tagger", Some(&scorer), &files(&[("a.txt", " \n")]), &input, 0).is_err());
}

#[test]
fn sampling_orders_every_document_and_uncertainty_puts_the_unfamiliar_first() {
    let scorer = scorer("preset = 'inline'");
    let pool = files(&[("1.txt", "We meet in Oslo on 7 July.\n"), ("2.txt", "VENUE: Grand Hall, Ghent\n")]);
    let order =
        |system, seed| text(&run(system, Some(&scorer), &meetings(), &pool, seed).unwrap(), ORDER_FILE);
    assert_eq!(order("uncertainty-sampling", 0), "2.txt\n1.txt\n");
    let mut orders: Vec<_> = (0..20).map(|seed| order("random-sampling", seed)).collect();
    orders.sort();
    orders.dedup();
    assert_eq!(orders, ["1.txt\n2.txt\n", "2.txt\n1.txt\n"]);
}
