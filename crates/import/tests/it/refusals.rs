use tallyard_import::Options;

use crate::support::{METADATA, assert_has, assert_noted, first, options, second, zip};

const CODE: &str = "this bundle takes code submissions";
const UUID: &str = "0b6f1c1e-3a52-4a77-9d0e-5c1f2a7b8c9d";

#[test]
fn code_submissions_are_refused_unless_the_organizer_asks_for_results() {
    let samples = [
        second().beside("name: Dev songs", &["ingestion_program: ingestion"]),
        second()
            .with("code/metadata", METADATA)
            .beside("name: Dev songs", &["input_data: dev"])
            .on_top("solutions: [{tasks: [0], path: code}]"),
        first().beside("label: Practice", &["ingestion_program: ingestion.zip"]),
        first().beside("label: Practice", &["is_scoring_only: false", "input_data: dev.zip"]),
    ];
    for sample in samples {
        assert_has(&sample.refusal(), CODE);
        let outcome = sample.import_with(&Options { results_only: true, ..options() });
        assert_noted(&outcome.report.decisions, "you asked for results only");
        assert_eq!(outcome.at("phases.0.solution"), "");
    }
}

#[test]
fn an_ingestion_program_beside_a_task_that_takes_results_is_only_noted() {
    let ingesting = second().beside("name: Dev songs", &["ingestion_program: ingestion"]);
    let solved = ingesting.clone().on_top("solutions: [{index: 0, tasks: [0], path: sample}]");
    let samples = [
        ingesting.beside("name: Development phase", &["accepts_only_result_submissions: true"]),
        solved.clone().with("sample/answer.txt", "wren"),
        first().beside("label: Practice", &["ingestion_program: ingestion.zip", "is_scoring_only: true"]),
        first().beside("label: Practice", &["is_scoring_only: false"]),
    ];
    for sample in samples {
        assert_noted(&sample.import().report.decisions, "Participants' code is never run here");
    }
    assert_has(&solved.with("sample/model.py", "pass").refusal(), CODE);
    let empty =
        first().with("none.zip", zip(&[])).beside("label: Practice", &["ingestion_program: none.zip"]);
    assert_eq!(empty.import().report.decisions, []);
}

#[test]
fn a_resource_or_task_named_only_by_uuid_is_refused() {
    assert_has(
        &first().edit("test.zip", UUID).refusal(),
        &format!("competition.yaml:19: `reference_data`: {UUID} is the UUID"),
    );
    assert_has(&second().edit("program/", UUID).refusal(), "is the UUID of a dataset on the old server");
    let keyed = second().beside("name: Dev songs", &[&format!("key: {UUID}")]);
    assert_eq!(keyed.import().bundle.files(), second().import().bundle.files());
    assert_has(&keyed.edit("    scoring_program: program/\n", "").refusal(), "named only by its UUID");
}

#[test]
fn every_fault_is_listed_with_its_line() {
    let sample = second().edit("tasks: [1]", "tasks: [5]").edit("end: 2027-02-28", "max_submissions: many");
    assert_eq!(
        sample.without("program/").refusal(),
        "competition.yaml:9: `scoring_program`: \"program/\" is not in the bundle; add it\n\
         competition.yaml:18: `max_submissions`: expected a whole number, found \"many\"\n\
         competition.yaml:22: `tasks`: no task has the index 5"
    );
}

#[test]
fn what_is_no_bundle_says_so() {
    assert_has(&second().without("competition.yaml").refusal(), "there is no competition.yaml");
    let twice =
        second().without("competition.yaml").with("a/competition.yaml", "").with("b/competition.yaml", "");
    assert_has(&twice.refusal(), "several manifests");
    assert_has(&second().edit("version: 2", "version: 3").refusal(), "only versions 1, 1.5 and 2");
    assert_has(
        &first().with("program.zip", "text").refusal(),
        "\"program.zip\" cannot be unpacked: this is not a zip",
    );
    assert_has(&second().edit("leaderboards:", "boards:").refusal(), "there is no leaderboard with a column");
    for manifest in
        ["", "just words", "- a list", "title: x", "version: 2", "phases: 3", "a: [", "? [a]\n: b"]
    {
        assert_has(&second().with("competition.yaml", manifest).refusal(), "competition.yaml:");
    }
}
