//! Senses from a wordnet.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tallyard_scorer::Files;

use crate::support::{files, run, scorer, text};

fn wordnet(units: &str) -> Files {
    files(&[
        ("lemmas.txt", "\u{feff}zamek,n\r\n\r\n\"klucz\";\"n\";\r\n,\r\n"),
        ("synsets.txt", "s10\ns20\ns30\n"),
        ("lexicalunits.txt", units),
        ("synset_rels.txt", "2 3 fuzzynimia\n"),
        ("lexicalunit_rels.txt", ""),
        (
            "synset_defs_examples.txt",
            "s10 \"Warowny **zamek** króla.\"\ns20 \"**Zamek** otwierany kluczem.\"\n",
        ),
    ])
}

#[test]
fn lesk_follows_the_sentence_and_falls_back_or_abstains() {
    let rows = "ORDER_ID\tORTH\tLEMMA\tWN_ID\n0\tKlucz\tklucz\t_\n1\tzamka\tzamek\t_\n2\t.\t.\t_\n3\tZamek\tzamek\ts30\n";
    let senses = |system| {
        let prediction =
            run(system, None, &wordnet("1,1\n1,2\n2,3\n"), &files(&[("a.tsv", rows)]), 0).unwrap();
        let lines = text(&prediction, "a.tsv");
        lines.lines().skip(1).filter_map(|row| row.rsplit('\t').next()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(senses("first-sense"), "s30 s10 _ s10");
    assert_eq!(senses("lesk"), "s30 s20 _ s10");
    assert_eq!(senses("pagerank"), "s30 s20 _ s10");
    assert_eq!(senses("cautious-lesk"), "s30 s20 _ _");
}

#[test]
fn a_faulty_wordnet_or_input_is_named_with_its_line() {
    let input = files(&[("a.tsv", "ORDER_ID\tORTH\tLEMMA\n0\tzamek\tzamek\n")]);
    let refusal =
        |train: &Files, input: &Files| run("pagerank", None, train, input, 0).unwrap_err().to_string();
    let faults = [
        ("lexicalunits.txt", "1,1\n1,4\n", "2: synsets.txt has the rows 1 to 3, and no row 4"),
        (
            "synset_rels.txt",
            "1 2 a\n\n1 2\n",
            "3: expected two rows of synsets.txt and a relation's name, found \"1 2\"",
        ),
        ("synset_rels.txt", "\n", " this file has no rows"),
        ("lemmas.txt", "n,zamek\n", " no lemma of the input is here; the first row's is \"n\""),
        ("lexicalunit_rels.txt", "1 2 a\n", "1: lexicalunits.txt has the rows 1 to 1, and no row 2"),
        ("synset_defs_examples.txt", "s10 \"a\"\ns11 \"b\"\n", "2: synsets.txt has no id \"s11\""),
    ];
    for (name, content, message) in faults {
        let mut train = wordnet("1,1\n");
        train.insert(name, content);
        assert_eq!(refusal(&train, &input), format!("{name}:{message}"));
        let missing = format!("{name}: the wordnet needs this file once in --train, but there are 0");
        assert_eq!(refusal(&train.filter(|other| other != name), &input), missing);
    }
    let of_input = |rows| refusal(&wordnet("1,1\n"), &files(&[("a.tsv", rows)]));
    assert!(of_input("ORDER_ID\tORTH\tLEMMA\n0\tzamek\n").starts_with("a.tsv:2: expected 3 columns"));
    assert_eq!(
        of_input("ORDER_ID\tORTH\n0\tzamek\n"),
        "a.tsv: this system needs lemmas, in a column `LEMMA`"
    );
}

/// The lemma `x` has the synsets 1 and 2, and `y` has the last. No gloss helps.
fn sense_of_x(synsets: usize, relations: &str, unit_relations: &str) -> String {
    let ids: String = (1..=synsets).map(|number| format!("s{number}\n")).collect();
    let train = files(&[
        ("lemmas.txt", "x,n\ny,n\n"),
        ("synsets.txt", &ids),
        ("lexicalunits.txt", &format!("1 1\n1 2\n2 {synsets}\n")),
        ("synset_rels.txt", relations),
        ("lexicalunit_rels.txt", unit_relations),
        ("synset_defs_examples.txt", "s1 \"**x**\"\n"),
    ]);
    let (scorer, input) = (scorer("kind = 'senses'\nformat = 'columns'"), "word\tlemma\nX\tx\nY\ty\n");
    let answer =
        text(&run("pagerank", Some(&scorer), &train, &files(&[("a.tsv", input)]), 0).unwrap(), "a.tsv");
    answer.lines().nth(1).unwrap().replace("X\t", "")
}

#[test]
fn pagerank_follows_relations_of_both_kinds_in_both_directions() {
    assert_eq!(sense_of_x(5, "3 4 a\n", ""), "s1");
    assert_eq!(sense_of_x(5, "2 3 element kolekcji\n4 3 a\n4 5 b\n", ""), "s2");
    assert_eq!(sense_of_x(5, "1 4 a\n4 5 a\n", "2 3 antonimia\n"), "s2");
}

#[test]
fn pagerank_chooses_as_the_power_method_does_on_random_graphs() {
    const NODES: usize = 40;
    let (mut generator, mut winners) = (Xoshiro256PlusPlus::seed_from_u64(1), [0, 0]);
    for _ in 0..60 {
        let pairs = (0..NODES).flat_map(|one| (0..one).map(move |other| [one, other]));
        let edges: Vec<_> =
            pairs.filter(|[one, other]| *one == other + 1 || generator.random_bool(0.06)).collect();
        let degree = |node: usize| edges.iter().filter(|edge| edge.contains(&node)).count() as f64;
        let (degrees, mut ranks) = ((0..NODES).map(degree).collect::<Vec<_>>(), [0.0; NODES]);
        for _ in 0..100 {
            let mut next = [0.0; NODES];
            next[NODES - 1] = 0.15;
            for &[one, other] in &edges {
                next[one] += 0.85 * ranks[other] / degrees[other];
                next[other] += 0.85 * ranks[one] / degrees[one];
            }
            ranks = next;
        }
        let relations: String =
            edges.iter().map(|[one, other]| format!("{} {} a\n", one + 1, other + 1)).collect();
        let winner = usize::from(ranks[1] > ranks[0]);
        assert_eq!(sense_of_x(NODES, &relations, ""), format!("s{}", winner + 1), "{:?}", &ranks[..2]);
        winners[winner] += 1;
    }
    assert!(winners.iter().all(|&wins| wins > 5), "{winners:?}");
}
