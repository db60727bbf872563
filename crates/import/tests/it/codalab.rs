use crate::support::{METADATA, assert_has, assert_noted, first, options, zip};

#[test]
fn a_plain_bundle_becomes_a_tidy_folder_with_one_subtask() {
    let outcome = first().import();
    assert_eq!(
        outcome.bundle.source(),
        r#"# Imported from a CodaLab bundle.

slug = "bird-calls"
title = "Bird calls"
summary = "Name the bird."
listing = "unlisted"
registration = "open"
pages = ["pages/overview.md", "pages/data.md"]
terms = "terms.md"

[[subtasks]]
id = "main"
title = "Main task"

[subtasks.scorer]
kind = "program"
program = "scoring/main"
contract = "codalab"
time_limit = 300
partial = true
measures = ["f1", "accuracy"]
show = ["logs", "output"]

[[subtasks.boards]]
id = "results"
title = "Results"
ranked_by = "f1"
columns = [
  { measure = "f1", title = "F1", decimals = 2 },
  { measure = "accuracy", title = "Accuracy", decimals = 2 },
]

[[phases]]
id = "practice"
title = "Practice"
opens = 2027-01-01T00:00:00Z
closes = 2027-03-01T00:00:00Z
gold = "gold/practice"
quota = { total = 100, per_day = 999 }
feedback = "full"
counts = "chosen"

[[phases]]
id = "evaluation"
title = "Evaluation"
opens = 2027-03-01T00:00:00Z
gold = "gold/evaluation"
quota = { total = 100, per_day = 999 }
feedback = "full"
counts = "chosen"
"#
    );
    assert_eq!(outcome.report.decisions, []);
    assert_has(&outcome.report.to_string(), "Codabench would have closed it at 2027-02-28 00:00 UTC.");
    assert_noted(&outcome.report.left_out, "That image has Python 2");
}

#[test]
fn a_blind_phase_stays_blind_and_its_last_entry_counts() {
    let outcome =
        first().beside("label: Evaluation", &["leaderboard_management_mode: hide_results"]).import();
    assert_eq!([outcome.at("phases.0.feedback"), outcome.at("phases.1.feedback")], ["full", "none"]);
    assert_eq!(outcome.at("phases.1.counts"), "last");

    let misspelt =
        first().beside("label: Evaluation", &["leaderboard_management_mode: Hide_Result"]).import();
    assert_eq!(misspelt.at("phases.1.feedback"), "none");
    assert_noted(&misspelt.report.decisions, "is taken as blind");
}

#[test]
fn the_best_entry_outranks_the_rule_that_the_last_counts() {
    let sample = first().on_top("force_submission_to_leaderboard: yes");
    let outcome = sample.beside("label: Evaluation", &["force_best_submission_to_leaderboard: on"]).import();
    assert_eq!([outcome.at("phases.0.counts"), outcome.at("phases.1.counts")], ["last", "best"]);
}

#[test]
fn phases_go_by_their_numbers_and_the_last_ends_with_the_competition() {
    let sample = first().edit("phasenumber: 2", "phasenumber: 0").edit("2027-03-01", "2026-12-01");
    let outcome = sample.on_top("end_date: 2027-04-01 12:00:00+02:00").import();
    assert_eq!(outcome.window(0), "2026-12-01T00:00:00Z to 2027-01-01T00:00:00Z");
    assert_eq!(outcome.window(1), "2027-01-01T00:00:00Z to 2027-04-01T10:00:00Z");
    assert_eq!(outcome.at("subtasks.0.scorer.first_phase"), "0");
    assert_eq!(first().on_top("end_date: 'null'").import().round(1).window.closes, None);
}

#[test]
fn a_phase_runs_on_if_it_never_ends_or_no_phase_has_the_next_number() {
    let never = first().beside("label: Practice", &["phase_never_ends: true"]).on_top("end_date: 2027-05-01");
    assert_eq!(never.import().window(0), "2027-01-01T00:00:00Z to no end");
    let gap = first().edit("phasenumber: 2", "phasenumber: 5").on_top("end_date: 2027-05-01");
    assert_eq!(gap.import().window(0), "2027-01-01T00:00:00Z to 2027-05-01T00:00:00Z");
}

#[test]
fn a_phase_that_was_never_open_asks_for_its_end() {
    let outcome = first().edit("2027-03-01", "2027-01-01").import();
    assert_eq!(outcome.window(0), "2027-01-01T00:00:00Z to no end");
    assert_noted(&outcome.report.decisions, "was never open");
}

#[test]
fn a_quota_of_zero_shuts_a_phase_unless_it_would_shut_all() {
    let sample = first().beside("label: Evaluation", &["max_submissions: 3", "max_submissions_per_day: 0"]);
    let outcome = sample.clone().import();
    assert_eq!(outcome.bundle.definition.phases.len(), 1);
    assert_eq!(outcome.window(0), "2027-01-01T00:00:00Z to 2027-03-01T00:00:00Z");
    assert_has(outcome.bundle.source(), "# gold = \"gold/evaluation\"\n# quota = { total = 3 }\n");
    assert_eq!(outcome.names_in("gold/evaluation/"), ["truth.txt"]);
    assert_noted(&outcome.report.decisions, "on CodaLab shuts it");

    let all = sample.beside("label: Practice", &["max_submissions: 0"]).import();
    assert_eq!([all.quota(0), all.quota(1)], [(None, Some(999)), (Some(3), None)]);
}

#[test]
fn phases_with_different_programs_have_subtasks_of_their_own() {
    let sample = first().with("other.zip", zip(&[("metadata", METADATA), ("score.py", "print('f1')")]));
    let outcome = sample.edit("program.zip", "other.zip").import();
    assert_eq!(
        [outcome.at("phases.0.subtasks"), outcome.at("phases.1.subtasks")],
        ["[\"practice\"]", "[\"evaluation\"]"]
    );
    assert_eq!(outcome.text("scoring/practice/score.py"), "print('f1')");
}

#[test]
fn copies_of_one_program_are_one_subtask_with_the_longest_time_limit() {
    let copy = first().0.get("program.zip").unwrap().clone();
    let sample = first().with("copy.zip", copy).edit("program.zip", "copy.zip");
    let outcome = sample.beside("label: Evaluation", &["execution_time_limit: 900"]).import();
    assert_eq!(outcome.bundle.definition.subtasks.len(), 1);
    assert_eq!(outcome.at("subtasks.0.scorer.time_limit"), "900");
}

#[test]
fn a_parent_phase_is_left_out() {
    let parent =
        "phases:\n  0: {phasenumber: 0, label: All, start_date: 2027-01-01, is_parallel_parent: true}\n";
    let outcome = first().edit("phases:\n", parent).import();
    assert_eq!(outcome.at("phases.0.title"), "Practice");
    assert_noted(&outcome.report.left_out, "parent phase");
}

#[test]
fn what_has_no_counterpart_is_reported_unless_it_is_switched_off() {
    let top = "image: logo.png\nenable_forum: true\nadmin_names: a,b\nallow_teams: false\nprize_money: 5\n\
               competition_docker_image: lab/scorer:2\nhas_registration: True\npublished: true";
    let outcome =
        first().on_top(top).beside("label: Evaluation", &["auto_migration: true", "color: red"]).import();
    for words in
        ["no logo", "no forum", "admin_names", "\"prize_money\"", "\"lab/scorer:2\"", "auto_migration"]
    {
        assert_noted(&outcome.report.left_out, words);
    }
    assert_eq!(outcome.report.left_out.len(), 6);
    assert_eq!([outcome.at("registration"), outcome.at("listing")], ["approval", "public"]);
}

#[test]
fn a_competition_that_is_long_over_keeps_its_dates_and_says_so() {
    let sample = first().on_top("end_date: 2027-04-01");
    assert_eq!(sample.import().report.decisions, []);
    let later = tallyard_import::Options { now: "2031-01-01T00:00:00Z".parse().unwrap(), ..options() };
    let outcome = sample.import_with(&later);
    assert_eq!(outcome.window(1), "2027-03-01T00:00:00Z to 2027-04-01T00:00:00Z");
    assert_noted(&outcome.report.decisions, "Every phase is over");
}
