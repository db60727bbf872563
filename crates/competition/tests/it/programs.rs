//! Competitions with scoring programs, as far as they need no sandbox.

use tallyard_competition::{Bundle, archive, check, score_solutions};
use tallyard_scorer::Files;

use crate::fixtures::{bundle, files, folder, labels, names};

const PROGRAM: [(&str, &str); 2] =
    [("scoring/metadata.yaml", "command: python3 score.py"), ("scoring/score.py", "")];

/// A competition with a program subtask for each `(id, further settings)`, and then `rest`.
fn definition(subtasks: &[(&str, &str)], rest: &str, phase: &str) -> String {
    let subtask = |(id, settings): &(&str, &str)| {
        format!(
            "[[subtasks]]\nid = '{id}'\n[subtasks.scorer]\nkind = 'program'\nprogram = 'scoring'\nmeasures = ['F 1']\n{settings}\n"
        )
    };
    let subtasks: String = subtasks.iter().map(subtask).collect();
    format!(
        "slug = 'demo'\ntitle = 'Demo'\n{subtasks}{rest}\n[[phases]]\nid = 'p'\nopens = 2027-01-01\nfeedback = 'full'\n{phase}\n"
    )
}

fn with_program<'a>(contents: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&PROGRAM[..], contents].concat()
}

fn routed(bundle: &Bundle, upload: &Files, only: Option<&str>) -> Vec<String> {
    let routing = bundle.route("p", upload, only);
    let parts = routing.parts.iter().map(|(id, files)| format!("{id}: {}", names(files).join(" ")));
    parts.chain(routing.problems.iter().map(ToString::to_string)).collect()
}

#[test]
fn a_program_may_have_no_gold() {
    let bundle = bundle(&definition(&[("a", "")], "", ""), &with_program(&[("notes.txt", "")]));
    let round = bundle.definition.round("p", "a").unwrap();
    assert!(!round.has_gold() && bundle.gold_files(round).is_empty());
    assert_eq!(check(&bundle, &[]), Default::default());
    assert_eq!(
        names(&bundle.named_files()),
        ["competition.toml", "scoring/metadata.yaml", "scoring/score.py"]
    );
}

#[test]
fn a_program_takes_every_gold_file_and_its_key_follows_them_and_its_own() {
    let load = |gold: &'static [u8], program: &'static str| {
        let contents =
            with_program(&[("gold/README.md", "x"), ("gold/sub/empty", ""), ("scoring/score.py", program)]);
        let mut all = folder(&definition(&[("a", "")], "", "gold = 'gold'"), &contents);
        all.insert("gold/y.npy", gold);
        let bundle = Bundle::load(all).unwrap();
        let round = bundle.definition.round("p", "a").unwrap();
        assert_eq!(names(&bundle.gold_files(round)), ["README.md", "sub/empty", "y.npy"]);
        assert_eq!(check(&bundle, &[]), Default::default());
        bundle.scoring_key(round).to_owned()
    };
    assert_ne!(load(b"\xff\0", "1"), load(b"\xff\x01", "1"));
    assert_ne!(load(b"\xff\0", "1"), load(b"\xff\0", "2"));
}

#[test]
fn a_program_and_its_gold_stay_out_of_what_participants_get() {
    let source = definition(&[("a", "")], "", "gold = 'gold'");
    let contents = with_program(&[("gold/y", "cat dog"), ("open/copy", "cat dog")]);
    for source in [format!("public = 'scoring'\n{source}"), format!("{source}inputs = 'scoring/score.py'")] {
        let problems = Bundle::load(folder(&source, &contents)).unwrap_err().to_string();
        assert!(problems.contains("the scoring program \"scoring\" shares files with"), "{problems}");
    }
    let errors = check(&bundle(&format!("public = 'open'\n{source}"), &contents), &[]).errors.to_string();
    assert!(errors.contains("is among the public files, in \"open/copy\""), "{errors}");
}

#[test]
fn showing_runs_beside_a_hidden_column_gets_a_warning() {
    let board = "[[subtasks.boards]]\nid = 'main'\ncolumns = ['F 1', { measure = 'loss', hidden = true }]";
    let warnings = |show: &str| {
        let source = definition(&[("a", show)], board, "").replacen("['F 1']", "['F 1', 'loss']", 1);
        check(&bundle(&source, &PROGRAM), &[]).warnings.to_string()
    };
    assert_eq!(warnings(""), "");
    assert!(warnings("show = 'logs'").contains("its `show` has no effect"));
}

#[test]
fn a_missing_program_is_named_with_its_line() {
    let problems =
        Bundle::load(folder(&definition(&[("a", "")], "", ""), &[("scorng/a.py", "")])).unwrap_err();
    assert_eq!(
        problems.to_string(),
        "competition.toml:7: there is no file at \"scoring\"; did you mean \"scorng\"?"
    );
}

#[test]
fn a_public_part_needs_unit_scores() {
    let phase = "gold = 'gold'\npublic_part = { fraction = 0.5, seed = 1 }";
    let contents = with_program(&[("gold/ids.txt", "a\nb\nc\nd")]);
    let problems =
        Bundle::load(folder(&definition(&[("a", "")], "", phase), &contents)).unwrap_err().to_string();
    assert!(problems.contains("a program scores the whole gold, so it has no public part"), "{problems}");
    let bundle = bundle(&definition(&[("a", "units = 'ids.txt'")], "", phase), &contents);
    assert_eq!(
        bundle.split(bundle.definition.round("p", "a").unwrap()).unwrap().public.iter().sum::<f64>(),
        2.0
    );
}

#[test]
fn an_upload_goes_whole_and_as_it_is_to_every_program() {
    let bundle = bundle(&definition(&[("a", ""), ("b", "")], "", ""), &PROGRAM);
    let upload = files(&[("negation/system.tsv", ""), ("negation/README", "")]);
    let whole = "negation/README negation/system.tsv";
    assert_eq!(routed(&bundle, &upload, None), [format!("a: {whole}"), format!("b: {whole}")]);
    assert_eq!(routed(&bundle, &upload, Some("b")), [format!("b: {whole}")]);
}

#[test]
fn expected_names_decide_whether_a_folder_is_dropped() {
    let bundle = bundle(&definition(&[("a", "expects = ['run/x.txt']")], "", ""), &PROGRAM);
    let round = bundle.definition.round("p", "a").unwrap();
    for (upload, expected) in [
        (&[("run/x.txt", ""), ("more", "")][..], "a: more run/x.txt"),
        (&[("mine/run/X.TXT", ""), ("mine/more", "")], "a: more run/x.txt"),
        (&[("run/x.txt", ""), ("old/run/x.txt", "")], "a: old/run/x.txt run/x.txt"),
        (&[("anything.csv", "")], "a: run/x.txt"),
    ] {
        assert_eq!(routed(&bundle, &files(upload), None), [expected]);
    }
    let refusal = |upload: &[(&str, &str)]| bundle.admit(round, &files(upload)).unwrap_err().to_string();
    assert!(refusal(&[("a", ""), ("b", "")]).ends_with("subtask \"a\" expects \"run/x.txt\""));
    assert!(refusal(&[("1/run/x.txt", ""), ("2/run/x.txt", "")]).contains("more than one file could be"));
}

#[test]
fn programs_and_other_scorers_share_a_phase() {
    let native = "[[subtasks]]\nid = 'n'\nscorer = { preset = 'classification' }";
    let source = definition(&[("a", "expects = ['answer.csv']")], native, "overrides.n.gold = 'gold'");
    let gold = labels(1, 0..4);
    let bundle = bundle(&source, &with_program(&[("gold/test.csv", &gold)]));
    assert_eq!(routed(&bundle, &files(&[("answer.csv", "")]), None), ["a: answer.csv"]);
    assert_eq!(routed(&bundle, &files(&[("mine.csv", "")]), None), ["n: test.csv"]);
    let both = files(&[("answer.csv", ""), ("test.csv", "")]);
    assert_eq!(routed(&bundle, &both, None), ["a: answer.csv", "n: test.csv"]);
}

#[test]
fn a_program_without_expected_names_beside_another_scorer_gets_a_warning() {
    let native = "[[subtasks]]\nid = 'n'\nscorer = { preset = 'classification' }";
    let gold = labels(1, 0..9);
    let warnings = |settings: &str, phase: &str| {
        let source = definition(&[("a", settings)], native, phase);
        check(&bundle(&source, &with_program(&[("gold/test.csv", &gold)])), &[]).warnings.to_string()
    };
    let together = "overrides.n.gold = 'gold'";
    let warning = warnings("", together);
    assert!(
        warning.contains("without `expects`, so an upload that is only for round p/n would fail"),
        "{warning}"
    );
    assert_eq!(warnings("expects = ['answer.txt']", together), "");
    let apart = "subtasks = ['a']\n[[phases]]\nid = 'q'\nopens = 2027-01-01\nfeedback = 'full'\nsubtasks = ['n']\ngold = 'gold'";
    assert_eq!(warnings("", apart), "");
}

#[test]
fn a_file_is_for_the_program_that_expects_most_of_its_path() {
    let subtasks = [("a", "expects = ['x.txt']"), ("b", "expects = ['run/x.txt']")];
    let bundle = bundle(&definition(&subtasks, "", ""), &PROGRAM);
    assert_eq!(routed(&bundle, &files(&[("run/x.txt", "")]), None), ["b: run/x.txt"]);
    assert_eq!(routed(&bundle, &files(&[("mine/x.txt", "")]), None), ["a: x.txt"]);
}

#[test]
fn a_programs_file_is_not_also_taken_by_a_scorer_that_expects_less_of_its_path() {
    let native = "[[subtasks]]\nid = 'n'\nscorer = { preset = 'classification' }";
    let source = definition(&[("a", "expects = ['run/test.csv']")], native, "overrides.n.gold = 'gold'");
    let bundle = bundle(&source, &with_program(&[("gold/test.csv", &labels(1, 0..4))]));
    let upload = files(&[("run/test.csv", "")]);
    assert_eq!(routed(&bundle, &upload, None), ["a: run/test.csv"]);
    assert_eq!(routed(&bundle, &upload, Some("n")), ["n: test.csv"]);
    let both = files(&[("run/test.csv", ""), ("test.csv", "")]);
    assert_eq!(routed(&bundle, &both, None), ["a: run/test.csv", "n: test.csv"]);
}

#[test]
fn under_codalab_a_zip_in_the_zip_is_unpacked_too() {
    let bundle = bundle(&definition(&[("a", "contract = 'codalab'\ncommand = 'true'")], "", ""), &PROGRAM);
    let mut upload = Files::default();
    upload.insert("run.zip", archive::write_zip(&files(&[("x.txt", "")])));
    assert_eq!(routed(&bundle, &upload, None), ["a: run.zip run/x.txt"]);
}

#[test]
fn without_a_sandbox_the_self_test_says_so_and_still_scores_other_kinds() {
    let native = "[[subtasks]]\nid = 'n'\nsolution = 'gold'\nscorer = { preset = 'classification' }";
    let source = definition(&[("a", "")], native, "gold = 'gold'");
    let bundle = bundle(&source, &with_program(&[("gold/test.csv", &labels(1, 0..9))]));
    let tests = score_solutions(&bundle, Err("install bubblewrap"));
    assert_eq!(
        tests.warnings.to_string(),
        "competition.toml:7: this program was not tried, because this machine cannot run it: install bubblewrap"
    );
    assert_eq!((tests.scores[0].0.as_str(), tests.scores[0].1.get("accuracy")), ("p/n", Some(1.0)));
}

#[test]
fn a_program_that_expects_names_gets_no_file_of_another_subtask() {
    let same = "expects = ['answer.txt']";
    let bundle =
        bundle(&definition(&[("t", same), ("u", same), ("v", "expects = ['v.txt']")], "", ""), &PROGRAM);
    for (upload, only, expected) in [
        (
            &["answer.txt", "v.txt", "more"][..],
            None,
            &["t: answer.txt more", "u: answer.txt more", "v: more v.txt"][..],
        ),
        (&["t/answer.txt"], None, &["t: answer.txt"]),
        (&["t/answer.txt", "t/v.txt"], None, &["t: answer.txt", "v: v.txt"]),
        (&["t/answer.txt", "u/answer.txt", "u/more"], Some("u"), &["u: answer.txt more"]),
    ] {
        let upload: Vec<_> = upload.iter().map(|name| (*name, "")).collect();
        assert_eq!(routed(&bundle, &files(&upload), only), expected);
    }
}

#[test]
fn a_bare_numpy_archive_stays_one_file() {
    let arrays = archive::write_zip(&files(&[("y.npy", "")]));
    let upload = archive::read_upload("pred.npz", arrays.into(), &archive::Limits::default()).unwrap();
    assert_eq!(names(&upload), ["pred.npz"]);
}

#[test]
fn a_copy_of_a_programs_answers_is_refused_and_one_of_its_other_files_is_doubted() {
    let source = definition(&[("a", "units = 'ids.txt'")], "", "gold = 'gold'\ninputs = 'open'");
    let findings = |gold: &[(&str, &str)], offered: &str| {
        let contents = with_program(&[gold, &[("gold/ids.txt", "1\n2"), ("open/copy", offered)]].concat());
        let findings = check(&bundle(&source, &contents), &[]);
        (!findings.errors.is_empty(), findings.warnings.to_string().contains("\"open/copy\""))
    };
    let with_sources = [("gold/truth.txt", "cat dog"), ("gold/source.txt", "miaow woof")];
    assert_eq!(findings(&[("gold/y", "cat dog")], "cat dog"), (true, false));
    assert_eq!(findings(&[("gold/y", "cat dog")], "1\n2"), (false, false));
    assert_eq!(findings(&with_sources, "cat dog"), (true, false));
    assert_eq!(findings(&with_sources, "miaow woof"), (false, true));
}
