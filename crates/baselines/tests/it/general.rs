//! Majority, random and memorising, in every format.

use tallyard_competition::{Bundle, layout, starter};
use tallyard_scorer::{Files, Scorer};

use crate::support::{files, run, score, scorer, text};

/// Trained on the gold itself, memorising must be perfect and the majority must reach `majority`.
#[track_caller]
fn check(table: &str, gold: &[(&str, &str)], input: &[(&str, &str)], measure: &str, majority: f64) {
    let (scorer, gold, input) = (scorer(table), files(gold), files(input));
    let predict = |system, input: &Files, seed| run(system, Some(&scorer), &gold, input, seed).unwrap();
    let scored = |system, seed| score(&scorer, &gold, &predict(system, &input, seed), measure);
    let perfect = if measure == "mae" { 0.0 } else { 1.0 };
    assert_eq!(scored("memorise", 0), perfect);
    assert!((scored("majority", 0) - majority).abs() < 1e-9, "{}", scored("majority", 0));
    (0..40).for_each(|seed| assert!(scored("random", seed).is_finite()));
    assert!((0..40).any(|seed| predict("random", &input, seed) != predict("random", &input, 0)));
    assert_eq!(predict("random", &input, 3), predict("random", &input, 3));
    // A MUC key has no texts, so it cannot stand in for the input.
    if !["'muc'", "'muc4'"].iter().any(|preset| table.contains(preset)) {
        assert_eq!(scored("majority", 0), score(&scorer, &gold, &predict("majority", &gold, 0), measure));
    }
}

#[test]
fn tables_are_answered_by_id() {
    let input = [("a.csv", "id,source\n3,moss\n1,Oak\n2,cat\n")];
    let labels =
        [("a.csv", "label,id,source,year\nplant,1,oak,2019\nanimal,2,cat,2019\nplant,3,moss,2020\n")];
    check("preset = 'classification'", &labels, &input, "accuracy", 2.0 / 3.0);
    let numbers = [("a.csv", "id,source,score\n1,oak,2\n2,cat,5\n3,moss,2\n")];
    check("preset = 'regression'", &numbers, &input, "mae", 1.0);
    let texts = [("a.csv", "id,source,text\n1,oak,\"green, tall\"\n2,cat,furry\n3,moss,\"green, tall\"\n")];
    check("preset = 'rouge'", &texts, &input, "rouge1", 2.0 / 3.0);
    let sets = "{\"id\":1,\"x\":\"oak\",\"label\":[\"a\",\"b\"]}\n{\"id\":2,\"x\":\"cat\",\"label\":[\"c\",\"d\"]}\n";
    let input = "{\"id\":1,\"x\":\"oak\"}\n{\"id\":2,\"x\":\"cat\"}\n";
    check("preset = 'multilabel'", &[("a.jsonl", sets)], &[("a.jsonl", input)], "micro_f1", 0.5);
}

#[test]
fn sentences_tokens_and_relations_are_answered_by_position() {
    let (gold, input) = ("\"A \"\"b\"\"\"\t\"1\"\nC\t0\nD\t0\n", " A \"b\"\nC\nD\n");
    check(
        "preset = 'defteval-1'",
        &[("task_1.deft", gold)],
        &[("task_1.deft", input)],
        "accuracy",
        2.0 / 3.0,
    );
    let (gold, input) = ("Ice B-Term\nis O\n\ncold O\n", "Ice\nis\n\ncold\n");
    check(
        "preset = 'defteval-2'",
        &[("task_2.deft", gold)],
        &[("task_2.deft", input)],
        "accuracy",
        2.0 / 3.0,
    );
    let gold = "Ice B-Term T1 0 0\nis O -1 -1 0\nsolid B-Definition T2 T1 Direct-Defines\nwater I-Definition T2 T1 Direct-Defines\n";
    let input = "Ice B-Term T1\nis O -1\nsolid B-Definition T2\nwater I-Definition T2\n";
    check("preset = 'defteval-3'", &[("task_3.deft", gold)], &[("task_3.deft", input)], "micro_f1", 0.0);
}

#[test]
fn senses_and_rankings_are_answered() {
    let (gold, input) = ("word\tsense\nbank\ts1\nbass\ts2\nbank\ts1\n", "word\nbank\nbass\nbank\n");
    check("kind = 'senses'\nformat = 'columns'", &[("a.tsv", gold)], &[("a.tsv", input)], "f1", 2.0 / 3.0);
    let (gold, input) = ("q1 0 d1 1\nq2 0 d2 1\nq2 0 d1 0\n", "qid\ttext\nq1\toaks\nq2\tcats\n");
    check("preset = 'ranking'", &[("run.txt", gold)], &[("a.txt", input)], "mrr", 0.75);
}

#[test]
fn a_ranking_has_the_documents_of_the_collection_and_no_others() {
    let train = files(&[("qrels.txt", "q1 0 gone 1\nq1 0 c 1\nq2 0 b 1\nq3 0 b 1\n")]);
    let input = files(&[("queries.tsv", "q1\toaks\n"), ("documents.tsv", "a\tx\nb\ty\nc\tz\n")]);
    let ranked = |system| {
        let run =
            text(&run(system, Some(&scorer("preset = 'ranking'")), &train, &input, 0).unwrap(), "run.txt");
        run.lines().map(|line| line.split(' ').nth(2).unwrap()).collect::<String>()
    };
    assert_eq!([ranked("majority"), ranked("memorise")], ["bca", "cba"]);

    let with_queries = |name, queries| {
        run("majority", Some(&scorer("preset = 'ranking'")), &train, &files(&[(name, queries)]), 0)
    };
    let saved =
        [("q.csv", "\"q1\",\"oaks\"\r\n"), ("q.txt", "# Topics\nq1\n"), ("q.jsonl", "{\"_id\": \"q1\"}")];
    for (name, queries) in saved {
        assert_eq!(with_queries(name, queries).unwrap(), with_queries("q.tsv", "q1\toaks\n").unwrap());
    }
    let titled = with_queries("q.tsv", "Topics\nq1\toaks\n").unwrap_err().to_string();
    assert!(titled.starts_with("q.tsv:1: expected an id, a tab and a text"), "{titled}");
}

#[test]
fn templates_are_moved_to_other_documents_in_every_format() {
    let input = "<DOCNO> 1-1 </DOCNO>\nCalm.\n<DOCNO> 2 </DOCNO>\nAda Bell joined\nAcme.\n<DOCNO> 3 </DOCNO>\nAcmes.\n";
    let key = "<P-11-1> :=\n<P-2-1> :=\n DOC_NR: \"2\"\n NAME: \"Ada Bell\"\n  / \"Ada\"\n AT: <O-2-1>\n\
               <O-2-1> :=\n NAME: \"Acme\"\n TYPE: COMPANY\n OBJ_STATUS: OPTIONAL\n<P-3-1> :=\n";
    check("preset = 'muc'", &[("a.txt", key)], &[("a.txt", input)], "f1", 0.0);

    let key = r#"{"id": 1, "objects": []}
        {"id": 2, "objects": [{"type": "p", "slots": {"name": {"value": ["Ada Bell", "Ada"]}, "at": {"ref": 7}}}, {"type": "o", "id": 7, "slots": {"name": {"value": "Acme", "tag": "x"}}}]}"#;
    let input = "{\"id\": 1, \"text\": \"Calm.\"}\n{\"id\": 2, \"text\": \"Ada Bell joined Acme.\"}\n";
    check("kind = 'templates'", &[("a.jsonl", key)], &[("a.jsonl", input)], "f1", 0.0);

    let key = "0. MESSAGE: ID DEV-MUC3-0001 (NOSC)\n1. MESSAGE: TEMPLATE *\n\n\
               0. MESSAGE: ID DEV-MUC3-0002\n1. MESSAGE: TEMPLATE 1\n3. INCIDENT: LOCATION PERU: LIMA (CITY)\n\
               4. INCIDENT: TYPE ARSON\n12. PHYS TGT: ID \"\\\"OLD\\\" BARN\" / \"BARN\"\n \"SHED\"\n\
               13. PHYS TGT: TYPE OTHER: \"SHED\"\n";
    let input = "DEV-MUC3-0001 (NOSC)\n\nCALM.\n\nDEV-MUC3-0002 (NOSC)\n\nA SHED BURNED.\n";
    check("preset = 'muc4'", &[("a.txt", key)], &[("a.txt", input)], "f1", 0.0);
}

#[test]
fn candidates_are_proposed_as_they_were_judged() {
    let input = [("a.csv", "text\nOak is a tree.\nIt rains.\nMoss is a plant.\n")];
    let judged = |label| format!("text,label\nOak is a tree.,yes\nIt rains.,no\nMoss is a plant.,{label}\n");
    check("preset = 'candidates'", &[("a.csv", &judged("yes"))], &input, "precision", 2.0 / 3.0);
    // The majority says no, and an empty proposal would be refused.
    let (scorer, gold) = (scorer("preset = 'candidates'"), files(&[("a.csv", &judged("no"))]));
    let least = run("majority", Some(&scorer), &gold, &files(&input), 0).unwrap();
    assert_eq!(text(&least, "a.csv"), "text,source\nOak is a tree.,baseline\n");
}

#[test]
fn every_starter_takes_all_three_systems() {
    for preset in Scorer::presets() {
        let folder = starter(preset.name, "task", jiff::civil::date(2027, 1, 1)).unwrap();
        let bundle = Bundle::load(folder.clone()).unwrap();
        let scorer = &bundle.definition.subtasks[0].scorer;
        let within = |path: &str| -> Files {
            folder
                .iter()
                .filter_map(|(name, bytes)| Some((name.strip_prefix(path)?.to_owned(), bytes.clone())))
                .collect()
        };
        let gold = scorer.load_gold(&within("gold/test/")).unwrap();
        for system in ["majority", "random", "memorise"] {
            let valid = run(system, Some(scorer), &within("gold/practice/"), &within("inputs/test/"), 0)
                .and_then(|output| gold.validate(&layout::prediction_for(scorer, &gold, &output)));
            let prediction = valid.unwrap_or_else(|problems| panic!("{} {system}: {problems}", preset.name));
            let warnings = prediction.warnings().iter();
            assert_eq!(warnings.filter(|it| it.line.is_some()).count(), 0, "{} {system}", preset.name);
        }
    }
}

#[test]
fn a_gazetteer_writes_every_span_format() {
    let text = "Zoë saw São Paulo today";
    for (scheme, tags) in [("IOB2", ["B", "B", "I"]), ("IOBES", ["S", "B", "E"]), ("IOE2", ["E", "I", "E"])] {
        let gold = format!("Zoë {}-P\nsaw O\nSão {}-L\nPaulo {}-L\n\ntoday O\n", tags[0], tags[1], tags[2]);
        let table = format!("preset = 'conll'\nstrict = true\nscheme = '{scheme}'");
        check(&table, &[("a.conll", &gold)], &[("a.conll", "Zoë\nsaw\nSão\nPaulo\n\ntoday\n")], "f1", 0.0);
    }
    let brat = [("a.txt", text), ("a.ann", "T1\tP 0 3\tZoë\nT2\tL 8 17\tSão Paulo\n")];
    check("preset = 'brat'", &brat, &brat[..1], "f1", 0.0);
    let inline = [("a.txt", "<P>Zoë</P> saw <L>São Paulo</L> today")];
    check("preset = 'inline'", &inline, &[("a.txt", text)], "f1", 0.0);
    let record = |spans| format!("{{\"id\":1,\"text\":\"{text}\"{spans}}}\n");
    let gold = record(",\"spans\":[[0,3,\"P\"],[8,17,\"L\"]]");
    check("preset = 'spans'", &[("a.jsonl", &gold)], &[("a.jsonl", &record(""))], "f1", 0.0);
    let document = |body| format!("<DOC>\n<DOCNO> 7 </DOCNO>\n{body}\n</DOC>\n");
    let gold =
        document("<ENAMEX TYPE=\"PERSON\">Zoë</ENAMEX> saw São Paulo <TIMEX TYPE=\"DATE\">today</TIMEX>");
    check("preset = 'muc-ne'", &[("a.sgml", &gold)], &[("a.sgml", &document(text))], "f1", 0.0);
}

#[test]
fn a_gazetteer_drops_a_phrase_that_is_seldom_marked() {
    let train = files(&[("a.txt", "<P>May</P> met <P>Ann</P>. May I? May we? May they?")]);
    let prediction =
        run("memorise", Some(&scorer("preset = 'inline'")), &train, &files(&[("b.txt", "May Ann")]), 0);
    assert_eq!(prediction.unwrap(), files(&[("b.txt", "May <P>Ann</P>")]));
}

#[test]
fn what_is_missing_or_malformed_is_named() {
    let (scorer, input) = (scorer("preset = 'classification'"), files(&[("in.csv", "id\n1\n")]));
    let refusal = |scorer, train| {
        run("majority", scorer, &files(&[("t.csv", train)]), &input, 0).unwrap_err().to_string()
    };
    assert!(refusal(Some(&scorer), "id,label\n1,a\n2,b,c\n").starts_with("t.csv:3: expected 2 columns"));
    assert_eq!(refusal(Some(&scorer), "id,label\n"), "the training data has no answers to learn from");
    assert!(refusal(None, "id,label\n1,a\n").ends_with("give it with --preset or --scorer"));
}
