//! The span tagger and its sampling, senses from a wordnet, and the extractor of definitions.

use tallyard_baselines::ORDER_FILE;
use tallyard_scorer::Files;

use crate::support::{files, run, score, scorer};

fn text(files: &Files, name: &str) -> String {
    String::from_utf8(files.get(name).unwrap().to_vec()).unwrap()
}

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

fn wordnet(units: &str) -> Files {
    files(&[
        ("lemmas.txt", "\u{feff}zamek,n\r\n\r\nklucz,n\r\n"),
        ("synsets.txt", "s10\ns20\ns30\n"),
        ("lexicalunits.txt", units),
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
    assert_eq!(senses("cautious-lesk"), "s30 s20 _ _");
}

#[test]
fn a_faulty_wordnet_or_input_is_named_with_its_line() {
    let input = files(&[("a.tsv", "ORDER_ID\tORTH\tLEMMA\n0\tzamek\n")]);
    let place = |wordnet: Files| {
        let problems = run("lesk", None, &wordnet, &input, 0).unwrap_err();
        let problem = problems.iter().next().unwrap();
        (problem.file.clone().unwrap(), problem.line)
    };
    assert_eq!(place(wordnet("1,1\n1,4\n")), ("lexicalunits.txt".to_owned(), Some(2)));
    assert_eq!(place(wordnet("0,1\n")), ("lexicalunits.txt".to_owned(), Some(1)));
    assert_eq!(
        place(wordnet("1,1\n").filter(|name| name != "synsets.txt")),
        ("synsets.txt".to_owned(), None)
    );
    assert_eq!(place(wordnet("1,1\n")), ("a.tsv".to_owned(), Some(2)));
}

#[test]
fn the_extractor_learns_from_references_alone_and_answers_as_text_or_labels() {
    let row = |(term, meaning): (&str, &str)| {
        let paper = format!("We study {term} here.\\nBy {term} we mean {meaning}.\\nResults follow.");
        format!(
            "{{\"id\": \"{term}\", \"term\": \"{term}\", \"paper\": \"{paper}\", \"text\": \"{meaning}\"}}\n"
        )
    };
    let rows = [("loess", "wind blown silt"), ("firn", "old packed snow"), ("scree", "loose fallen rock")];
    let train = files(&[("train.jsonl", &rows.map(row).concat())]);
    let answer = |system, preset: &str, name, input: &str| {
        let scorer = scorer(&format!("preset = '{preset}'"));
        text(&run(system, Some(&scorer), &train, &files(&[(name, input)]), 0).unwrap(), name)
    };
    let paper = row(("peat", "half rotted moss"));
    assert!(
        answer("extractor", "rouge", "a.jsonl", &paper).contains("\"By peat we mean half rotted moss.\"")
    );
    assert!(answer("first-mention", "rouge", "a.jsonl", &paper).contains("\"We study peat here.\""));
    let sentences = "id,query,term,sentence\n1,q,peat,We study peat here.\n2,q,peat,By peat we mean moss.\n";
    assert_eq!(answer("extractor", "classification", "a.csv", sentences), "id,label\n1,O\n2,I\n");
}
