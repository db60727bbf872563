use crate::support::{METADATA, Outcome, assert_has, assert_noted, first, second};

/// Each board as `title by ranking column: columns`, with a hidden column in brackets.
fn boards(outcome: &Outcome, subtask: usize) -> Vec<String> {
    let boards = outcome.bundle.definition.subtasks[subtask].boards.iter().map(|board| {
        let names = board
            .columns
            .iter()
            .map(|it| if it.hidden { format!("[{}]", it.measure.name) } else { it.measure.name.clone() });
        format!("{} by {}: {}", board.title, board.ranked_by.name, names.collect::<Vec<_>>().join(" "))
    });
    boards.collect()
}

#[test]
fn codalab_shows_every_board_with_its_groups_and_its_own_ranking() {
    let declared = "    NOISE: &NOISE {label: In noise, rank: 0}\n  column_groups:\n    rain: &RAIN {label: Rain}\n  columns:\n";
    let columns = "    hiss: {leaderboard: *NOISE, rank: 2, sort: asc, selection_default: 1, numeric_format: '4'}\n    \
                   rain f1: {leaderboard: *NOISE, rank: 1, column_group: *RAIN, numeric_format: 0}";
    let outcome = first().edit("  columns:\n", declared).on_top(columns).import();
    assert_eq!(boards(&outcome, 0), ["In noise by hiss: rain f1 hiss", "Results by f1: f1 accuracy"]);
    let source = outcome.bundle.source();
    assert_has(
        source,
        r#"measures = [{ name = "hiss", lower_is_better = true }, "rain f1", "f1", "accuracy"]"#,
    );
    assert_has(
        source,
        r#"{ measure = "rain f1", decimals = 1, group = "Rain" }, { measure = "hiss", decimals = 4 }"#,
    );
}

#[test]
fn codalabs_computed_columns_are_made_of_ranks() {
    let columns = "    mean: {leaderboard: *MAIN, rank: 0, sort: asc, computed: {operation: Avg, fields: 'f1, accuracy', weights: '2,0.5'}}\n    \
                   mrr: {leaderboard: *MAIN, computed: {operation: MRR, fields: f1}}\n    \
                   top: {leaderboard: *MAIN, computed: {operation: Max, fields: f1}}\n    \
                   lost: {leaderboard: *MAIN, computed: {operation: Avg, fields: 'f1, f2'}}";
    let outcome = first().on_top(columns).import();
    assert_eq!(boards(&outcome, 0), ["Results by mean: mean f1 accuracy mrr"]);
    assert_has(outcome.bundle.source(), r#"mean_rank = ["f1", "accuracy"], weights = [2.0, 0.5] }"#);
    assert_has(outcome.bundle.source(), r#"mean_reciprocal_rank = ["f1"] }"#);
    assert_noted(&outcome.report.left_out, "CodaLab computes nothing for \"Max\"");
    assert_noted(&outcome.report.decisions, "The column \"lost\" is left out");
}

#[test]
fn codabenchs_computed_columns_are_measures_but_for_the_mean_rank() {
    let columns = "      - {title: Mean, key: mean, index: 5, computation: avg, computation_indexes: [0, 1]}\n      \
                   - {title: Worst, key: worst, index: 3, computation: min, computation_indexes: '0,5', sorting: asc}\n      \
                   - {title: Rank, key: rank, index: 4, computation: avg_rank, computation_indexes: [0, 1], sorting: asc}\n      \
                   - {title: Loop, key: loop, index: 6, computation: sum, computation_indexes: [6]}";
    let outcome = second().on_top(columns).beside("key: main", &["primary_index: 5"]).import();
    assert_eq!(boards(&outcome, 0), ["Results by mean: f1 accuracy worst rank mean"]);
    assert_has(
        outcome.bundle.source(),
        "measures = [\n  { name = \"mean\", mean = [\"f1\", \"accuracy\"] },",
    );
    assert_has(
        outcome.bundle.source(),
        r#"{ name = "worst", min = ["f1", "mean"], lower_is_better = true }"#,
    );
    assert_noted(&outcome.report.decisions, "The column \"loop\" is left out");
}

#[test]
fn a_hidden_column_stays_hidden_and_so_do_the_logs_that_could_hold_it() {
    let outcome = second().edit("index: 1}", "index: 1, hidden: true}").import();
    assert_eq!(boards(&outcome, 0), ["Results by f1: f1 [accuracy]"]);
    assert_eq!(outcome.at("subtasks.0.scorer.show"), "");
}

#[test]
fn a_hidden_first_board_hides_all_and_with_hidden_output_makes_a_phase_blind() {
    let sample =
        second().beside("key: main", &["hidden: true"]).beside("name: Test phase", &["hide_output: true"]);
    let outcome = sample.import();
    assert_eq!([outcome.at("phases.0.leaderboard"), outcome.at("phases.1.leaderboard")], ["organizers"; 2]);
    assert_eq!([outcome.at("phases.0.feedback"), outcome.at("phases.1.feedback")], ["full", "none"]);
}

#[test]
fn further_boards_are_shown_unless_they_are_hidden() {
    let more = "  - {title: Speed, key: speed, columns: [{key: seconds, index: 0, sorting: asc}]}\n  \
                - {title: Private, key: private, hidden: true, columns: [{key: f1, index: 0}, {key: private_f1, index: 1}]}";
    let outcome = second().on_top(more).import();
    assert_eq!(boards(&outcome, 0), ["Results by f1: f1 accuracy [private_f1]", "Speed by seconds: seconds"]);
    assert_noted(&outcome.report.decisions, "\"Speed\" is shown too");
}

#[test]
fn a_program_that_fills_other_columns_is_ranked_by_its_own() {
    let sample =
        second().with("other/metadata", METADATA).with("other/score.py", "print('accuracy', 'macro_f1')");
    let outcome = sample.edit("program/", "other/").import();
    assert_eq!(boards(&outcome, 0), ["Results by accuracy: f1 accuracy"]);
    assert_eq!(boards(&outcome, 1), ["Results by f1: f1 accuracy"]);
    assert_noted(&outcome.report.decisions, "does not mention \"f1\"");
}
