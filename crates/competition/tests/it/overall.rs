use jiff::Timestamp;
use tallyard_competition::Definition;
use tallyard_competition::edit::{Editor, Part, Values};
use tallyard_competition::rules::overall::{Board, Placing};

use crate::fixtures::HEAD;

/// Subtask `b` is a regression, ranked by `measure`. The setting is on line 17.
fn source(measure: &str, overall: &str) -> String {
    format!(
        "{HEAD}[[subtasks]]\nid = 'b'\nfiles = 'b*.csv'\nscorer = {{ preset = 'regression', primary = '{measure}' }}\n\
         [[phases]]\nid = 'p'\nopens = 2027-01-01\ngold = 'gold'\nfeedback = 'full'\noverall = {overall}\n"
    )
}

/// Team `*` is a baseline, and team `z` has not entered `b`.
fn combined(overall: &str) -> Vec<(char, Option<u32>, f64)> {
    let definition = Definition::parse(&source("pearson", overall)).unwrap();
    let board = |position: usize, rows: &[(char, Option<u32>, f64)]| Board {
        subtask: &definition.subtasks[position].id,
        primary: &definition.subtasks[position].scorer.measures()[0],
        rows: (rows.iter())
            .map(|&(team, rank, score)| {
                (team, Placing { score, rank, arrival: (Timestamp::MIN, team as i64) })
            })
            .collect(),
    };
    let boards = [
        board(0, &[('z', Some(1), 1.0), ('x', Some(2), 0.75), ('y', Some(3), 0.5), ('*', None, 0.25)]),
        board(1, &[('y', Some(1), 0.5), ('x', Some(2), -0.25)]),
    ];
    let totals = definition.phases[0].overall.as_ref().unwrap().combine(&boards);
    totals.into_iter().map(|total| (total.team, total.rank, total.value)).collect()
}

#[test]
fn leaving_a_subtask_out_is_never_better_than_entering_it() {
    assert_eq!(
        combined("'mean'"),
        [('y', Some(1), 0.5), ('z', Some(2), 0.375), ('x', Some(3), 0.25), ('*', None, 0.0)]
    );
    assert_eq!(
        combined("{ weights = { a = 3 } }"),
        [('z', Some(1), 0.6875), ('x', Some(2), 0.5), ('y', Some(2), 0.5), ('*', None, 0.125)]
    );
    assert_eq!(combined("'mean_rank'"), [('x', Some(1), 2.0), ('y', Some(1), 2.0), ('z', Some(1), 2.0)]);
}

#[test]
fn a_faulty_overall_rule_is_named_with_its_line() {
    assert!(Definition::parse(&source("rmse", "'mean_rank'")).is_ok());
    for (measure, overall, cause) in [
        ("rmse", "'mean'", "lower is better"),
        ("rmse", "{ weights = { a = 2 } }", "lower is better"),
        ("pearson", "'median'", "not a choice"),
        ("pearson", "{ weights = { c = 2 } }", "no such subtask"),
        ("pearson", "{ weights = { a = 0 } }", "a number between 0"),
        ("pearson", "{ a = 2 }", "`weights` is missing"),
    ] {
        let message = Definition::parse(&source(measure, overall)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("17"), "{message}");
    }
}

#[test]
fn the_form_writes_weights_and_they_follow_their_subtasks() {
    let mut editor = Editor::open(&source("pearson", "'mean'")).unwrap();
    let mut shown_after = |part, name: &str, typed: &str| {
        editor.apply(part, &Values::from_iter([(name.to_owned(), typed.to_owned())])).unwrap();
        editor.values(Part::Phase("p"))["overall"].clone()
    };
    assert_eq!(shown_after(Part::Phase("p"), "overall", "mean_rank"), "mean_rank");
    assert_eq!(shown_after(Part::Phase("p"), "overall", "a=2, b = 0.5"), "a = 2, b = 0.5");
    assert_eq!(shown_after(Part::Subtask("b"), "id", "c"), "a = 2, c = 0.5");
    assert_eq!(shown_after(Part::Phase("p"), "subtasks", "c"), "c = 0.5");
    let definition = Definition::parse(&editor.finish().unwrap()).unwrap();
    assert_eq!(definition.phases[0].overall.as_ref().unwrap().weight("c"), 0.5);
}
