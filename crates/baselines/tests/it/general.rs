//! Majority, random and memorising, in every format.

use tallyard_scorer::Files;

use crate::support::{files, run, score, scorer};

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
    assert_eq!(scored("majority", 0), score(&scorer, &gold, &predict("majority", &gold, 0), measure));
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
    let (gold, input) = ("q1 0 d1 1\nq2 0 d2 1\nq2 0 d1 0\n", "q1\toaks\nq2\tcats\n");
    check("preset = 'ranking'", &[("a.txt", gold)], &[("a.txt", input)], "mrr", 0.5);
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
