//! Marked items, marked text and each unit's credit.

use tallyard_scorer::{Answer, Explanation, Files, Mark, Scorer, Side};

use crate::support::{files, scorer};

fn explained(scorer: &Scorer, gold: &Files, prediction: &Files) -> Vec<(Explanation, f64)> {
    let prediction = scorer.load_gold(gold).unwrap().validate(prediction).unwrap();
    let outcomes = scorer.outcomes(&prediction.score()).into_iter().enumerate();
    outcomes.map(|(unit, outcome)| (prediction.explain(unit), outcome.credit)).collect()
}

/// Checks that the marks are MUC's tallies, and that just the units with errors have marks of errors.
#[track_caller]
pub fn assert_marks_add_up(scorer: &Scorer, gold: &Files, prediction: &Files) {
    let mut marks = [0; 5];
    for (explanation, credit) in explained(scorer, gold, prediction) {
        explanation.items.iter().for_each(|item| marks[item.mark as usize] += 1);
        assert_eq!(credit == 1.0, explanation.items.iter().all(|item| item.mark == Mark::Correct));
        for side in [Side::Gold, Side::Predicted] {
            let text: String = explanation.segments(side).iter().map(|segment| segment.text).collect();
            assert_eq!(text, explanation.text.as_deref().unwrap_or(""));
        }
    }
    let counts = crate::support::report(scorer, gold, prediction).counts.unwrap();
    assert_eq!(marks, [counts.cor, counts.par, counts.inc, counts.mis, counts.spu]);
}

/// For each unit: its credit, and each item as `mark gold/predicted`.
fn summary(settings: &str, name: &str, gold: &str, prediction: &str) -> Vec<String> {
    let shown = |answer: &Option<Answer>| {
        let parts = answer.iter().flat_map(|answer| [answer.label.as_str(), &answer.value]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("=")
    };
    let unit = |(explanation, credit): (Explanation, f64)| {
        let items = explanation.items.iter();
        let items =
            items.map(|it| format!("; {} {}/{}", it.mark.name(), shown(&it.gold), shown(&it.predicted)));
        format!("{credit:.2}{}", items.collect::<String>())
    };
    let units = explained(&scorer(settings), &files(&[(name, gold)]), &files(&[(name, prediction)]));
    units.into_iter().map(unit).collect()
}

#[test]
fn labels_are_marked_by_item() {
    assert_eq!(
        summary("preset = 'classification'", "a.csv", "id,label\n1,x\n2,y", "id,label\n2,z\n1,X"),
        ["1.00; correct x/x", "0.00; wrong y/z"]
    );
    assert_eq!(
        summary("preset = 'multilabel'", "a.csv", "id,label\n1,x;y\n2,", "id,label\n1,y;z\n2,"),
        ["0.50; missing x/; correct y/y; spurious /z", "1.00"]
    );
    let tokens = "kind = 'classification'\nformat = 'tokens'\nunscored = ['O']";
    assert_eq!(
        summary(tokens, "a", "a O\n\né X\nb Y\nc O\nd O\n", "a O\n\né X\nb O\nc X\nd O\n"),
        ["1.00", "0.50; correct X=é/X=é; missing Y=b/; spurious /X=c"]
    );
}

#[test]
fn a_relation_with_the_wrong_root_is_missing_and_spurious() {
    let rows =
        |root: &str| format!("x O -1 -1 0\n\ncat T T1 0 0\nsmall D T2 {root} is\nbeast D T2 {root} is\n");
    assert_eq!(
        summary("kind = 'relations'\nunscored = ['0']", "a", &rows("T1"), &rows("T9")),
        ["1.00", "0.00; missing is=small beast → cat/; spurious /is=small beast → T9"]
    );
}

#[test]
fn a_number_earns_less_the_further_off_it_is() {
    assert_eq!(
        summary(
            "preset = 'regression'",
            "a.csv",
            "id,score\n1,0\n2,0\n3,4\n4,4",
            "id,score\n1,0\n2,1\n3,1\n4,4.5"
        ),
        ["1.00; correct 0/0", "0.50; partial 0/1", "0.00; wrong 4/1", "0.75; partial 4/4.5"]
    );
}

#[test]
fn senses_are_marked_by_the_share_of_answers_that_are_right() {
    assert_eq!(
        summary("preset = 'wsd-keys'", "a.key", "a x y\nb x\nc x\nd x", "a y\nb x z\nc z"),
        ["1.00; correct x | y/y", "0.50; partial x/x | z", "0.00; wrong x/z", "0.00; missing x/"]
    );
    let text = files(&[("a.tsv", "ORTH\tWN_ID\nżółty\t_\nzamek\ts1\n.\t_\n")]);
    let (explanation, _) = &explained(&scorer("preset = 'poleval-wsd'"), &text, &text)[0];
    let segments: Vec<_> = explanation.segments(Side::Gold).iter().map(|it| (it.text, it.mark)).collect();
    assert_eq!(segments, [("żółty ", None), ("zamek", Some(Mark::Correct)), (" .", None)]);
}

#[test]
fn a_short_perfect_text_has_no_errors_under_any_metric() {
    for preset in ["rouge", "bleu", "chrf"] {
        let (gold, prediction) = ("id,text\n1,A cat\n2,a dog\n3,a cow", "id,text\n1,A cat\n2,a hen\n3,");
        let units = summary(&format!("preset = '{preset}'"), "a.csv", gold, prediction);
        assert_eq!([&units[0], &units[2]], ["1.00; correct A cat/A cat", "0.00; missing a cow/"]);
        assert!(units[1].ends_with("; partial a dog/a hen"), "{units:?}");
    }
}

#[test]
fn a_ranking_shows_its_top_and_the_relevant_documents_that_it_lacks() {
    assert_eq!(
        summary(
            "preset = 'ranking'\nmeasures = ['map']",
            "a.txt",
            "q 0 a 1\nq 0 b 2",
            "q Q0 c 1 9 t\nq Q0 a 2 8 t"
        ),
        ["0.25; spurious /rank 1=c; correct relevance 1=a/rank 2=a; missing relevance 2=b/"]
    );
}

#[test]
fn spans_lie_in_their_own_sentence_counted_in_characters() {
    let gold = files(&[("a.conll", "é B-X\n\nZoë B-X\nKern I-X\nsang O\nhere B-Y\n")]);
    let prediction = files(&[("a.conll", "é B-x\n\nZoë B-x\nKern O\nsang B-Y\nhere O\n")]);
    assert_marks_add_up(&scorer("preset = 'conll'"), &gold, &prediction);
    let (explanation, _) = &explained(&scorer("preset = 'conll'"), &gold, &prediction)[1];
    let drawn = |side| -> String {
        let segments = explanation.segments(side).into_iter();
        let drawn = segments.map(|it| match it.mark {
            Some(mark) => format!("[{} {} {}]", it.text, it.labels.join(","), mark.name()),
            None => it.text.to_owned(),
        });
        drawn.collect()
    };
    assert_eq!(drawn(Side::Gold), "[Zoë Kern X wrong] sang [here Y missing]");
    assert_eq!(drawn(Side::Predicted), "[Zoë X wrong] Kern [sang Y spurious] here");
    assert_eq!(
        serde_json::to_string(&explanation.items[1]).unwrap(),
        r#"{"mark":"spurious","gold":null,"predicted":{"label":"Y","value":"sang","object":"","ranges":[{"start":9,"end":13}]}}"#
    );
}

#[test]
fn fills_are_paired_within_their_aligned_templates() {
    let document =
        |slots: &str| format!(r#"{{"id": 1, "objects": [{{"type": "T", "slots": {{{slots}}}}}]}}"#);
    let (gold, prediction) = (document(r#""a": [1, 2], "b": 3"#), document(r#""a": [2, 5], "c": 4"#));
    assert_eq!(
        summary("kind = 'templates'", "a.jsonl", &gold, &prediction),
        ["0.33; correct T.a=2/T.a=2; wrong T.a=1/T.a=5; spurious /T.c=4; missing T.b=3/"]
    );
}
