use crate::support::{assert_has, assert_noted, second};

#[test]
fn tasks_with_one_program_are_one_subtask_named_by_what_they_share() {
    let outcome = second().import();
    assert_eq!([outcome.at("subtasks.0.id"), outcome.at("subtasks.1")], ["songs", ""]);
    assert_eq!([outcome.at("phases.0.gold"), outcome.at("phases.1.gold")], ["gold/development", "gold/test"]);
    assert_eq!(
        [outcome.at("subtasks.0.scorer.contract"), outcome.at("registration")],
        ["codabench", "approval"]
    );
    assert_eq!(outcome.at("subtasks.0.scorer.time_limit"), "600");
    assert_eq!(outcome.report.decisions, []);
}

#[test]
fn several_tasks_of_a_phase_find_their_namesakes_in_the_next() {
    let tasks = "tasks:\n  - {index: 7, name: Test calls, scoring_program: program, reference_data: test2}\n  \
                 - {index: 4, name: Dev calls, scoring_program: program, reference_data: dev2}\n";
    let sample =
        second().with("dev2/truth.txt", "owl").with("test2/truth.txt", "jay").edit("tasks:\n", tasks);
    let outcome = sample.edit("tasks: [0]", "tasks: [0, 4]").edit("tasks: [1]", "tasks: [7, 1]").import();
    let gold =
        |phase, subtask| outcome.bundle.gold_files(outcome.bundle.definition.round(phase, subtask).unwrap());
    assert_eq!(gold("development", "calls").get("truth.txt").unwrap(), "owl");
    assert_eq!(gold("test", "calls").get("truth.txt").unwrap(), "jay");
    assert_eq!(gold("test", "songs").get("truth.txt").unwrap(), crate::support::TEST_GOLD);
    assert_eq!(outcome.names_in("scoring/"), ["songs/metadata.yaml", "songs/score.py"]);
}

#[test]
fn phases_are_sorted_by_index_and_one_without_an_end_closes_at_the_next() {
    let sample = second().edit("    end: 2027-02-28\n", "").edit("2027-01-01", "2027-06-01");
    let outcome = sample.beside("name: Development phase", &["index: 3"]).import();
    assert_eq!(outcome.at("phases.0.id"), "test");
    assert_eq!(outcome.window(0), "2027-03-01T00:00:00Z to 2027-06-01T00:00:00Z");
    assert_eq!(outcome.window(1), "2027-06-01T00:00:00Z to no end");
}

#[test]
fn quotas_have_codabenchs_defaults_and_zero_or_null_lifts_them() {
    let lifted = ["max_submissions: 0", "max_submissions_per_day: null"];
    let outcome = second().beside("name: Test phase", &lifted).import();
    assert_eq!([outcome.quota(0), outcome.quota(1)], [(Some(100), Some(5)), (None, None)]);
    assert_noted(&outcome.report.changes, "so Codabench's 5 is written out");
}

#[test]
fn each_submission_rule_has_its_counterpart() {
    let rules = [
        ("Add", "chosen"),
        ("Add_And_Delete", "chosen"),
        ("Add_And_Delete_Multiple", "chosen_many"),
        ("Force_Last", "last"),
        ("Force_Latest_Multiple", "all"),
        ("force_best", "best"),
    ];
    for (rule, counts) in rules {
        let outcome = second().beside("key: main", &[&format!("submission_rule: {rule}")]).import();
        assert_eq!(outcome.at("phases.1.counts"), counts);
    }
    assert_has(
        &second().beside("key: main", &["submission_rule: Best"]).refusal(),
        "\"Best\" is none of Add,",
    );
}

#[test]
fn a_fact_sheet_becomes_questions() {
    let sheet = r#"fact_sheet: {
  "Method_name": {"key": "Method_name", "type": "text", "title": "Method", "selection": "", "is_required": "true", "is_on_leaderboard": "false"},
  "more data?": {"key": "more data?", "type": "checkbox", "title": "", "selection": [true, false], "is_required": "false", "is_on_leaderboard": true},
  "size": {"key": "size", "type": "select", "title": "Size", "selection": ["", "small", 7], "is_required": "false", "is_on_leaderboard": "false"}
}"#;
    let outcome = second().on_top(sheet).import();
    let questions = outcome.bundle.definition.questions.iter();
    let read: Vec<_> =
        questions.map(|it| (&*it.id, &*it.label, it.required, it.public, it.choices.join("/"))).collect();
    assert_eq!(
        read,
        [
            ("Method_name", "Method", true, false, String::new()),
            ("more-data", "more data?", false, true, "Yes/No".to_owned()),
            ("size", "Size", false, false, "small/7".to_owned()),
        ]
    );
    assert_noted(&outcome.report.changes, "ignored a true without quotes");
}

#[test]
fn a_solution_is_the_self_test_of_its_own_rounds() {
    let solutions =
        "solutions:\n- {index: 0, tasks: [0], path: sample}\n- {index: 1, tasks: [1], path: gone.zip}";
    let outcome = second().with("sample/answer.txt", "wren\nwren\nwren\n").on_top(solutions).import();
    assert_eq!(
        [outcome.at("phases.0.solution"), outcome.at("phases.1.solution")],
        ["solutions/development", ""]
    );
    assert_eq!(outcome.at("public"), "");
    assert_noted(&outcome.report.left_out, "This solution is not in the bundle");
}

#[test]
fn a_task_needs_no_reference_data() {
    assert_eq!(second().edit("    reference_data: dev\n", "").import().at("phases.0.gold"), "");
}

#[test]
fn logs_and_details_are_shown_only_where_the_bundle_showed_them() {
    let shown = |sample: crate::support::Sample| sample.import().at("subtasks.0.scorer.show");
    let detailed = second().on_top("enable_detailed_results: true");
    assert_eq!(shown(second()), r#"["logs", "output"]"#);
    assert_eq!(shown(detailed.clone()), r#"["details", "logs", "output"]"#);
    assert_eq!(
        shown(detailed.clone().beside("name: Test phase", &["hide_score_output: true"])),
        r#"["details", "logs"]"#
    );
    assert_eq!(shown(detailed.clone().beside("name: Test phase", &["hide_output: true"])), "");
    let nowhere = "show_detailed_results_in_submission_panel: no\nshow_detailed_results_in_leaderboard: no";
    assert_eq!(shown(detailed.on_top(nowhere)), r#"["logs", "output"]"#);
}

#[test]
fn descriptions_the_reward_and_the_contact_become_a_page() {
    let sample = second().beside("name: Test phase", &["description: One **try**."]);
    let outcome = sample.on_top("reward: A feather\ncontact_email: birds@example.org").import();
    assert_eq!(
        outcome.text("pages/about.md"),
        "# About\n\n## Test phase\n\nOne **try**.\n\n## Reward\n\nA feather\n\n## Contact\n\nbirds@example.org\n"
    );
}
