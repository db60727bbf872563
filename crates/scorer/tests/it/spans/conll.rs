use tallyard_scorer::Files;

use super::{gold_error, tallies};
use crate::support::{assert_score, files, refusal, report, scorer, warnings};

const GOLD: &str = "Ada\tB-PER\nKról\tI-PER\nin\tO\nŁódź\tB-LOC\n\nPorto\tB-LOC\n#\tO\n";

fn file(text: &str) -> Files {
    files(&[("test.conll", text)])
}

fn tagged(tags: &str) -> Files {
    file(&tags.split(' ').zip(0..).map(|(tag, row)| format!("w{row} {tag}\n")).collect::<String>())
}

#[test]
fn files_as_people_save_them_score_alike() {
    let predictions = [
        format!("\u{feff}{}", GOLD.replace('\n', "\r\n")),
        GOLD.replace('\t', "  NN "),
        GOLD.replace('\n', " \n\n"),
        GOLD.replace("\n\n", "\n").replace("B-LOC", "I-LOC"),
        GOLD.to_lowercase(),
        format!("# a run\n# text = vitamin B\n-DOCSTART- -X- O\n\n{}", GOLD.trim_end()),
        "B-PER\nE-PER\nO\nS-LOC\nU-LOC\nO".to_owned(),
    ];
    let scorer = scorer("preset = 'conll'");
    for prediction in predictions {
        assert_eq!(
            tallies(&report(&scorer, &file(GOLD), &file(&prediction))),
            [3, 0, 0, 0, 0, 0],
            "{prediction}"
        );
        assert_eq!(warnings(&scorer, &file(GOLD), &file(&prediction)), "");
    }
}

#[test]
fn headers_quotes_and_comments_change_nothing_on_either_side() {
    let quoted = |row: &str| match row {
        "" => "\n".to_owned(),
        _ => format!("\"{}\"\n", row.replace('\t', "\"\t\"")),
    };
    let scorer = scorer("preset = 'conll'");
    for text in [
        format!("My results\n\nToken\tner_tags\n{GOLD}"),
        format!("# Part B\n#text = vitamin E-200\n{GOLD}"),
        GOLD.lines().map(quoted).collect(),
    ] {
        for (gold, prediction) in [(GOLD, text.as_str()), (text.as_str(), GOLD)] {
            assert_eq!(
                tallies(&report(&scorer, &file(gold), &file(prediction))),
                [3, 0, 0, 0, 0, 0],
                "{text}"
            );
            assert_eq!(warnings(&scorer, &file(gold), &file(prediction)), "");
        }
    }
    let titled = format!("Run 2 of our tagger\n\n{GOLD}");
    assert_score(&report(&scorer, &file(GOLD), &file(&titled)), "f1", 1.0);
    assert!(gold_error("preset = 'conll'", &[("a", &titled)]).contains("start a title with `#`"));
}

#[test]
fn a_space_can_be_a_token() {
    let (scorer, gold) = (scorer("preset = 'conll'"), file("a\tB-X\n \tI-X\nb\tI-X\n\tO\nc\tB-X\n"));
    let prediction = file("a B-X\n  O\nb O\n  O\nc B-X\n");
    assert_eq!(tallies(&report(&scorer, &gold, &prediction)), [1, 0, 1, 0, 0, 0]);
    assert_eq!(
        warnings(&scorer, &gold, &scorer.load_gold(&gold).unwrap().sample_prediction()),
        "the prediction marks no span at all"
    );
}

#[test]
fn the_token_and_the_tag_may_be_in_any_column() {
    let nested = "#\tsource\t[2005]\n1\tAda\tB-PER\tO\n2\tKról\tI-PER\tB-LOC\n3\t#\tO\tO\n";
    let numbered = scorer("preset = 'conll'\ntoken_column = 2\ntag_column = 3");
    for prediction in [nested.replace("B-LOC", "O"), "Ada B-PER\nKról I-PER\n# O\n".to_owned()] {
        assert_eq!(tallies(&report(&numbered, &file(nested), &file(&prediction))), [1, 0, 0, 0, 0, 0]);
    }
    let gold = numbered.load_gold(&file(nested)).unwrap();
    assert_eq!(gold.sample_prediction(), file("_\tAda\tO\n_\tKról\tO\n_\t#\tO\n\n"));
    assert_eq!(gold.check_inputs(&file("1\tAda\n2\tKról\n3\t#\n")).to_string(), "");
    assert_eq!(gold.revealed_by(&files(&[("copy", nested)])), ["copy"]);
    let reversed = scorer("preset = 'conll'\ntoken_column = 2\ntag_column = 1");
    assert_eq!(
        tallies(&report(&reversed, &file("B-X a\nB-X b\n"), &file("B-X a\nO b\n"))),
        [1, 0, 0, 1, 0, 0]
    );
}

#[test]
fn in_the_io_scheme_a_run_of_one_label_is_a_span() {
    let (gold, prediction) =
        (tagged("art-film art-film O person I-place"), tagged("art-film art-film O O place"));
    let report = report(&scorer("preset = 'conll'\nscheme = 'IO'"), &gold, &prediction);
    assert_eq!(tallies(&report), [2, 0, 0, 1, 0, 0]);
}

#[test]
fn repair_keeps_the_chunks_that_strict_schemes_drop() {
    let cases = [
        ("IOB2", "I-X I-X B-X I-Y B-X", 4, 2),
        ("IOB1", "B-X O I-X B-X", 3, 2),
        ("IOE2", "I-X O I-X E-X E-X", 3, 2),
        ("IOE1", "I-X E-X I-X O E-X", 3, 2),
        ("IOBES", "B-X I-X O S-X B-X E-X E-X", 4, 2),
        ("BILOU", "U-X U-X B-X O L-X", 4, 2),
    ];
    for (scheme, tags, repaired, strict) in cases {
        let chunks = |strict| {
            let scorer = scorer(&format!("preset = 'conll'\nscheme = '{scheme}'\nstrict = {strict}"));
            let warned = warnings(&scorer, &tagged(tags), &tagged(tags)).contains("break the scheme");
            (tallies(&report(&scorer, &tagged(tags), &tagged(tags)))[0], warned)
        };
        assert_eq!([chunks(false), chunks(true)], [(repaired, false), (strict, true)], "{scheme}");
    }
}

#[test]
fn a_bad_row_is_named() {
    let refused = |settings, from, to| {
        refusal(
            &scorer(&format!("preset = 'conll'\n{settings}")),
            &file(GOLD),
            &file(&GOLD.replace(from, to)),
        )
    };
    assert_eq!(
        refused("strict = true", "I-PER", "E-PER"),
        r#"test.conll:2: the last column is "E-PER", but a tag is O, or a label after one of B-, I-"#
    );
    assert_eq!(
        refused("labels = ['PER', 'LOC']", "I-PER", "I-PERS"),
        r#"test.conll:2: "PERS" is not a label of this task; did you mean `PER`?"#
    );
    assert_eq!(
        refused("", "in\tO", "in"),
        r#"test.conll:3: expected a token, a tab or a space, and a tag; found only "in""#
    );
    assert_eq!(
        refused("", "in\tO\n", ""),
        r#"test.conll:3: expected 6 rows, found 5: expected the token "in", found "Łódź""#
    );
    assert_eq!(refused("", "#\tO\n", "#\tO\nmore\tO\n"), "test.conll:8: expected 6 rows, found 7");
    assert_eq!(
        gold_error("preset = 'conll'", &[("a.conll", "\n")]),
        "a.conll: the file has nothing to score"
    );
}

#[test]
fn a_changed_token_is_a_warning_and_ten_running_are_a_shift() {
    let scorer = scorer("preset = 'conll'");
    let changed = file(&GOLD.replace("Król", "K"));
    assert_eq!(
        warnings(&scorer, &file(GOLD), &changed),
        r#"test.conll:2: expected the token "Król", found "K" (tokens that differ: 1); rows are matched by position"#
    );
    assert_score(&report(&scorer, &file(GOLD), &changed), "f1", 1.0);
    let shifted = |count| {
        let rows =
            (0..12).map(|row| format!("w{} O\n", if (1..=count).contains(&row) { row + 1 } else { row }));
        file(&rows.collect::<String>())
    };
    assert!(warnings(&scorer, &shifted(0), &shifted(9)).contains("tokens that differ: 9"));
    assert!(refusal(&scorer, &shifted(0), &shifted(10)).starts_with("test.conll:2: the rows are shifted"));
}

#[test]
fn unscored_labels_count_on_neither_side() {
    let scorer = scorer("preset = 'conll'\nunscored = ['MISC']");
    assert_eq!(
        tallies(&report(&scorer, &tagged("B-MISC B-X O"), &tagged("O B-X B-MISC"))),
        [1, 0, 0, 0, 0, 0]
    );
}

#[test]
fn sentences_are_units_and_docstart_groups_them() {
    let gold = file("-DOCSTART- O\n\na B-X\n\na B-X\n-DOCSTART- O\nc B-X\n");
    let documents = |settings| {
        let gold = scorer(settings).load_gold(&gold).unwrap();
        gold.units().iter().map(|unit| unit.document.clone()).collect::<Vec<_>>()
    };
    assert_eq!(documents("preset = 'conll'"), ["test.conll#1", "test.conll#1", "test.conll#2"]);
    assert_eq!(documents("preset = 'conll'\ncount = 'string'"), ["test.conll#1", "test.conll#2"]);
    let scorer = scorer("preset = 'conll'");
    let statistics = scorer.load_gold(&gold).unwrap().validate(&file("a B-X\na O\nc O\n")).unwrap().score();
    assert_score(&scorer.report(&statistics, Some(&[3.0, 1.0, 0.0])), "recall", 0.75);
}

#[test]
fn inputs_must_have_the_gold_tokens_and_none_of_its_tags() {
    let gold = scorer("preset = 'conll'").load_gold(&file(GOLD)).unwrap();
    let input = "Ada NN\nKról NN\nin IN\nŁódź NN\n\nPorto NN\n# SYM\n";
    assert_eq!(gold.check_inputs(&files(&[("test.txt", input), ("README.md", "Hello")])).to_string(), "");
    assert!(gold.check_inputs(&file(&input.replace("in IN\n", ""))).to_string().contains("expected 6 rows"));
    let given = files(&[
        ("column.tsv", &GOLD.replace("\n\n", "|").replace('\n', "\t_\n").replace('|', "\t_\n\n")),
        ("input.txt", input),
        ("joined.txt", &format!("Rome B-LOC\n\n{GOLD}")),
        ("tags.txt", "B-PER\nI-PER\nO\nB-LOC\nB-LOC\nO\n"),
        ("train.conll", "Porto B-LOC\n# O\n\nRome B-LOC\n\nOslo B-LOC\n"),
    ]);
    assert_eq!(gold.revealed_by(&given), ["column.tsv", "joined.txt", "tags.txt"]);
}

#[test]
fn a_chunk_goes_on_through_another_letter_case_of_its_label() {
    let [clean, mixed] = ["a B-PER\nb I-PER\n", "a B-Per\nb I-PER\n"].map(|text| files(&[("a", text)]));
    for settings in ["preset = 'conll'", "preset = 'conll'\nstrict = true"] {
        for (gold, prediction) in [(&clean, &mixed), (&mixed, &clean)] {
            assert_eq!(tallies(&report(&scorer(settings), gold, prediction)), [1, 0, 0, 0, 0, 0]);
        }
    }
    let apart = scorer("preset = 'conll'\nlabels = ['Per', 'PER']");
    assert_eq!(tallies(&report(&apart, &mixed, &mixed)), [2, 0, 0, 0, 0, 0]);
}
