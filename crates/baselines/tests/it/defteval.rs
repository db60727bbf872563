//! The DeftEval system, on the example competition's data.

use tallyard_scorer::Files;

use crate::support::{files, run, score, scorer};

fn example(folder: &str) -> Files {
    crate::support::example(&format!("definitions/{folder}"))
}

fn predict(input: &Files) -> Files {
    run("defteval", None, &example("public/train"), input, 0).unwrap()
}

#[test]
fn it_learns_all_three_subtasks() {
    let (gold, prediction) = (example("gold/dev"), predict(&example("inputs/dev")));
    for (task, measure) in [(1, "f1"), (2, "macro_f1"), (3, "official_f1")] {
        let reached = score(&scorer(&format!("preset = 'defteval-{task}'")), &gold, &prediction, measure);
        assert!(reached > 0.7, "subtask {task}: {reached}");
    }
}

#[test]
fn answers_in_the_input_change_nothing() {
    assert_eq!(predict(&example("gold/dev")), predict(&example("inputs/dev")));
}

#[test]
fn the_numbering_of_spans_tells_it_nothing() {
    // A span's id is T and a number. Other digits in reverse order part its neighbours.
    let swap = |digit: char| char::from(b"5738902146"[digit as usize - '0' as usize]);
    let renumber = |files: &Files| -> Files {
        let cell = |cell: &str| match cell.strip_prefix('T').filter(|number| number.parse::<u32>().is_ok()) {
            Some(number) => ['T'].into_iter().chain(number.chars().rev().map(swap)).collect(),
            None => cell.to_owned(),
        };
        let row = |row: &str| row.split('\t').map(cell).collect::<Vec<_>>().join("\t") + "\n";
        let file = |bytes: &[u8]| str::from_utf8(bytes).unwrap().lines().map(row).collect::<String>();
        files.iter().map(|(name, bytes)| (name.to_owned(), file(bytes).into())).collect()
    };
    let inputs = example("inputs/dev").filter(|name| name.starts_with("task_3"));
    assert_ne!(renumber(&inputs), inputs);
    assert_eq!(predict(&renumber(&inputs)), renumber(&predict(&inputs)));
}

#[test]
fn no_subtask_uses_the_inputs_of_another() {
    let inputs = example("inputs/dev");
    for task in ["task_1", "task_2"] {
        let own = |files: &Files| files.filter(|name| name.starts_with(task));
        assert_eq!(predict(&own(&inputs)), own(&predict(&inputs)));
    }
}

#[test]
fn the_columns_tell_the_subtask_however_the_file_is_named_or_saved() {
    for (name, bytes) in example("inputs/dev").iter().filter(|(name, _)| name.contains("biology")) {
        let text = str::from_utf8(bytes).unwrap();
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n").replace('\t', " "));
        assert_eq!(
            predict(&files(&[("x.txt", &saved)])).get("x.txt"),
            predict(&files(&[(name, text)])).get(name)
        );
    }
}

#[test]
fn conversion_counts_only_definitions_and_keeps_the_last_sentence() {
    let rows = [
        "7 O",
        ". O",
        "",
        "Ice B-Secondary-Definition",
        "",
        "8 O",
        ". O",
        "",
        "",
        "\" O",
        "solid I-Definition",
    ];
    let row = |row: &&str| {
        row.split_once(' ').map_or("\n".to_owned(), |(word, tag)| format!("{word} s 0 1 {tag} -1 -1 0\n"))
    };
    let corpus = files(&[("a.deft", &rows.iter().map(row).collect::<String>())]);
    let converted = run("defteval-convert", None, &Files::default(), &corpus, 0).unwrap();
    let sentences = "\" 7 . Ice\"\t\"0\"\n\" 8 .\"\t\"0\"\n\" \"\" solid\"\t\"1\"\n";
    assert_eq!(converted.get("task_1_a.deft").unwrap(), sentences);
}

#[test]
fn a_malformed_training_row_is_named_with_its_line() {
    let train = files(&[("t.deft", "Ice s 0 3 B-Term T1 0 0\nis s 4 6 O\ncold s 7 11 Term T2 0 0\n")]);
    let problems = run("defteval", None, &train, &example("inputs/dev"), 0).unwrap_err();
    assert_eq!(
        problems.to_string(),
        "t.deft:2: expected 8 columns (token, source, start, end, tag, id, root id, relation), found 5\n\
         t.deft:3: expected a tag such as O or B-Term in column 5, found \"Term\""
    );
}
