use tallyard_competition::edit::{Editor, Part, Values};
use tallyard_competition::rules::columns::{Row, compute};
use tallyard_competition::rules::visibility::{RoundFacts, Viewer, disclose};
use tallyard_competition::{Board, Counts, Definition, Formula};
use tallyard_scorer::Scores;
use tallyard_scorer::program::Shown;

use crate::fixtures::{HEAD, at};

const PHASE: &str = "[[phases]]\nid = \"p\"\nopens = 2027-01-01\ngold = \"gold\"\nfeedback = \"full\"\n";
const BOARDS: &str = r#"[[subtasks.boards]]
id = "results"
title = "Results"
ranked_by = "rank"
columns = [
  { measure = "macro_f1", title = "F1", decimals = 0, group = "English" },
  "accuracy",
  { measure = "mrr", mean_reciprocal_rank = ["accuracy", "macro_f1"] },
  { measure = "rank", mean_rank = ["mrr", "micro_f1", "accuracy"], weights = [2, 0.5, 0] },
  { measure = "weighted_f1", hidden = true },
]

[[subtasks.boards]]
id = "plain"
columns = "accuracy"
"#;

fn boards(source: &str) -> Vec<Board> {
    Definition::parse(&format!("{HEAD}{source}{PHASE}")).unwrap().subtasks.remove(0).boards
}

#[test]
fn boards_are_read_with_their_defaults() {
    let [results, plain] = &boards(BOARDS)[..] else { panic!("two boards") };
    let first = &results.columns[0];
    assert_eq!((&*first.title, first.decimals, first.group.as_deref()), ("F1", Some(0), Some("English")));
    assert_eq!((&*results.ranked_by.name, results.ranked_by.higher_is_better), ("rank", false));
    let basis: Vec<&str> = results.basis.iter().map(|measure| measure.name.as_str()).collect();
    assert_eq!(basis, ["accuracy", "macro_f1", "micro_f1"]);
    let formula = &results.columns[3].computed.as_ref().unwrap().formula;
    assert_eq!(*formula, Formula::WeightedRankSum(vec![2.0, 0.5, 0.0]));
    assert!(results.hides("weighted_f1") && !results.hides("accuracy"));
    assert_eq!((&*plain.title, &*plain.ranked_by.name), ("plain", "accuracy"));
}

#[test]
fn every_entry_or_every_chosen_one_may_count() {
    for (word, rule) in [("all", Counts::All), ("chosen_many", Counts::ChosenMany)] {
        let definition = Definition::parse(&format!("{HEAD}{PHASE}counts = \"{word}\"")).unwrap();
        assert_eq!(definition.phases[0].rounds[0].counts, rule);
    }
}

#[test]
fn mistakes_in_boards_are_named_with_their_lines() {
    let faulty = r#"[[subtasks.boards]]
id = "one"
columns = [
  "acuracy",
  { measure = "macro_f1", decimals = 2.5, hiden = true },
  { measure = "micro_f1", mean_rank = ["macro_f1"] },
  { measure = "a", mean_rank = ["macro_f1", "b"] },
  { measure = "b", mean_rank = ["macro_f1"], weights = [1, 2] },
  { measure = "c", mean_reciprocal_rank = ["macro_f1"], weights = [1] },
  "macro_f1",
]
[[subtasks.boards]]
id = "two"
ranked_by = "macro_f1"
columns = ["accuracy"]
[[subtasks.boards]]
id = "three"
columns = [{ measure = "accuracy", hidden = true }]
[[subtasks.boards]]
id = "four"
columns = ["accuracy"]
"#;
    let mistakes = Definition::parse(&format!("{HEAD}{faulty}{PHASE}overall = \"mean_rank\"")).unwrap_err();
    let expected = [
        (11, "there is no measure \"acuracy\"; did you mean \"accuracy\"?"),
        (12, "a whole number from 0 to 15"),
        (12, "unknown key \"hiden\""),
        (13, "the scorer has \"micro_f1\" already"),
        (14, "there is no measure \"b\""),
        (15, "give one for each measure: 1, not 2"),
        (16, "this needs a `mean_rank`"),
        (17, "\"macro_f1\" is already on this board"),
        (21, "there is no column \"macro_f1\""),
        (26, "this board shows \"accuracy\", which board \"three\" hides"),
        (34, "ranked by a hidden column"),
    ];
    assert_eq!(mistakes.iter().count(), expected.len(), "{mistakes}");
    for (found, (line, words)) in mistakes.iter().zip(expected) {
        assert!(found.line == Some(line) && found.message.contains(words), "{found:?}");
    }
}

#[test]
fn boards_survive_the_editor() {
    let mut editor = Editor::open(&format!("{HEAD}{BOARDS}{PHASE}")).unwrap();
    let values = |pairs: &[(&str, &str)]| -> Values {
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    };
    let changes = [("id", "b"), ("title", "New"), ("scorer.options", "primary = \"accuracy\"")];
    editor.apply(Part::Subtask("a"), &values(&changes)).unwrap();
    editor.add(Part::Subtask("c"), &values(&[("scorer.preset", "regression")])).unwrap();
    let edited = Definition::parse(&editor.finish().unwrap()).unwrap();
    let columns = |boards: &[Board]| boards.iter().map(|board| board.columns.clone()).collect::<Vec<_>>();
    assert_eq!(columns(&edited.subtask("b").unwrap().boards), columns(&boards(BOARDS)));
    assert!(edited.subtask("c").unwrap().boards.is_empty());
}

#[test]
fn computed_columns_go_by_dense_ranks_which_a_baseline_does_not_move() {
    let source = r#"[[subtasks.boards]]
id = "ranks"
columns = [
  { measure = "mean", mean_rank = ["pearson", "rmse"] },
  { measure = "sum", mean_rank = ["pearson", "rmse"], weights = [2, 1] },
  { measure = "mrr", mean_reciprocal_rank = ["pearson", "rmse"] },
  { measure = "again", mean_rank = ["mrr"] },
]
"#;
    let head = HEAD.replace("classification", "regression");
    let board =
        Definition::parse(&format!("{head}{source}{PHASE}")).unwrap().subtasks.remove(0).boards.remove(0);
    // The ranks are 1, 1, 2, 3 by the first measure, and 3, 1, 2, 2 by the second. The last row is a baseline.
    let mut all: Vec<Scores> =
        [(Some(0.9), 3.0), (Some(0.9 - 5e-13), 1.0), (Some(0.5), 2.0), (None, 2.0), (Some(0.7), 0.5)]
            .map(|(pearson, rmse)| Scores::from_iter([("pearson", pearson), ("rmse", Some(rmse))]))
            .into();
    let rows = all.iter_mut().enumerate().map(|(position, scores)| Row { scores, is_ranked: position < 4 });
    compute(&board, rows.collect());
    let column = |name| all.iter().map(|scores| scores.get(name).unwrap()).collect::<Vec<_>>();
    assert_eq!(column("mean"), [2.0, 1.0, 2.0, 2.5, 1.5]);
    assert_eq!(column("sum"), [5.0, 3.0, 6.0, 8.0, 5.0]);
    assert_eq!(column("mrr"), [(1.0 + 1.0 / 3.0) / 2.0, 1.0, 0.5, (1.0 / 3.0 + 0.5) / 2.0, 0.75]);
    assert_eq!(column("again"), [2.0, 1.0, 3.0, 4.0, 2.0]);
}

#[test]
fn a_hidden_column_keeps_a_programs_run_from_teams() {
    let sees_run = |boards: &str, viewer| {
        let definition = Definition::parse(&format!("{HEAD}{boards}{PHASE}")).unwrap();
        let round = &definition.phases[0].rounds[0];
        let disclosure = disclose(round, RoundFacts::default(), viewer, at("2027-02-01T00:00Z"));
        disclosure.run_pass(Shown { details: true, logs: true, output: true }).is_some()
    };
    assert!(sees_run("", Viewer::Participant) && sees_run(BOARDS, Viewer::Organizer));
    assert!(!sees_run(BOARDS, Viewer::Participant));
}
