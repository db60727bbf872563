//! The extractor of definitions, and the oracle that labels its training data.

use tallyard_baselines::Oracle;
use tallyard_scorer::{Files, RougeVariant};

use crate::support::{example, files, run, score, scorer, text};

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

#[test]
fn the_oracle_makes_one_pass_and_its_threshold_drops_weak_queries() {
    let papers =
        "id,term,paper,text\nq,t,\"a x\nz\na b c\nb\",a b c\nweak,t,a y y y y y y,a b c\nnone,t,z,a\n";
    let papers = files(&[("p.csv", papers)]);
    let label =
        |threshold| Oracle { variant: RougeVariant::N(1), threshold }.run(&papers, &papers, &|_| {}).unwrap();
    let strong = label(Some(0.25));
    // The first sentence stays, though the third alone would be perfect.
    let rows = "id,query,term,sentence,label\nq.1,q,t,a x,I\nq.2,q,t,z,O\nq.3,q,t,a b c,I\nq.4,q,t,b,O\n";
    assert_eq!(text(&strong.labels, "sentences.csv"), rows);
    assert_eq!([label(None).kept, label(Some(0.0)).kept, strong.kept, strong.queries], [3, 2, 1, 3]);
    let (variant, bound) = strong.bounds[1];
    assert!(variant == RougeVariant::N(1) && (bound - (0.75 + 0.2) / 3.0).abs() < 1e-12, "{bound}");

    let oracle = Oracle { variant: RougeVariant::L, threshold: None };
    let unmatched = oracle.run(&papers, &files(&[("r.csv", "id,text\nq,a\n")]), &|_| {}).err().unwrap();
    assert_eq!(
        unmatched.to_string(),
        "p.csv:6: the id \"weak\" has no reference\np.csv:7: the id \"none\" has no reference"
    );
}

#[test]
fn the_extractor_learns_the_same_from_the_oracles_labels_as_from_references() {
    let papers = example("definition-extraction/public").filter(|name| name.ends_with(".jsonl"));
    let oracle = Oracle { variant: RougeVariant::N(2), threshold: Some(0.1) };
    let labels = oracle.run(&papers, &papers, &|_| {}).unwrap().labels;
    let (scorer, input) =
        (scorer("preset = 'rouge'\nfiles = '*.jsonl'"), example("definition-extraction/inputs"));
    let predict = |system, train: &Files| run(system, Some(&scorer), train, &input, 0).unwrap();
    assert_eq!(predict("extractor", &labels), predict("extractor", &papers));
    let reached =
        |system| score(&scorer, &example("definition-extraction/gold"), &predict(system, &labels), "rougeL");
    assert!(reached("extractor") > reached("first-mention") + 0.1);
}
