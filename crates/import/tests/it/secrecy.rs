use crate::support::{DEV_GOLD, Sample, TEST_GOLD, assert_noted, files, first, second, zip};

fn blind() -> Sample {
    first().beside("label: Evaluation", &["leaderboard_management_mode: hide_results"])
}

fn with_kit(sample: Sample, kit: impl Into<bytes::Bytes>) -> Sample {
    sample.with("kit.zip", kit).beside("label: Practice", &["starting_kit: kit.zip"])
}

#[test]
fn a_phase_that_would_show_scores_on_blind_gold_becomes_blind() {
    let outcome = blind().edit("test.zip", "dev.zip").import();
    assert_eq!([outcome.at("phases.0.feedback"), outcome.at("subtasks.0.scorer.show")], ["none", ""]);
    assert_noted(
        &outcome.report.decisions,
        "\"Practice\" has the same reference data as the blind phase \"Evaluation\"",
    );
}

#[test]
fn a_phase_after_the_blind_one_may_show_scores_on_its_gold() {
    let after = "  3: {phasenumber: 3, label: After, start_date: 2027-04-01, scoring_program: program.zip, reference_data: test.zip}\n";
    let outcome = blind().edit("leaderboard:\n", &format!("{after}leaderboard:\n")).import();
    assert_eq!(
        [0, 1, 2].map(|phase| outcome.at(&format!("phases.{phase}.feedback"))),
        ["full", "none", "full"]
    );
}

#[test]
fn test_gold_in_the_starting_kit_is_withheld_however_it_is_packed() {
    let mut kit = files(&[("run.py", "pass"), ("copy.txt", &TEST_GOLD.replace('\n', "\r\n"))]);
    kit.insert("sample.zip", zip(&[("answer.txt", TEST_GOLD)]));
    for sample in [blind(), first()] {
        let outcome = with_kit(sample, tallyard_competition::archive::write_zip(&kit)).import();
        assert_eq!(outcome.names_in("public/"), ["starting_kit/run.py"]);
        assert_eq!(outcome.names_in("withheld/public/starting_kit/"), ["copy.txt", "sample.zip"]);
        assert_noted(&outcome.report.decisions, "\"kit.zip\" holds the reference data of \"Evaluation\"");
    }
}

#[test]
fn practice_gold_in_the_starting_kit_is_public() {
    let outcome = with_kit(blind(), zip(&[("answer.txt", DEV_GOLD)])).import();
    assert_eq!(outcome.names_in("public/"), ["starting_kit/answer.txt"]);
    assert_eq!([outcome.at("phases.0.publish_gold"), outcome.at("phases.1.publish_gold")], ["true", ""]);
}

#[test]
fn practice_gold_is_not_published_if_the_kit_has_only_most_of_it() {
    let sample = first().with("dev.zip", zip(&[("a", "wren"), ("b", "rook"), ("c", "lark")]));
    let outcome = with_kit(sample, zip(&[("a", "wren"), ("b", "rook")])).import();
    assert_eq!([outcome.at("phases.0.publish_gold"), outcome.at("public")], ["", ""]);
}

#[test]
fn inputs_that_are_kept_beside_the_gold_are_still_offered() {
    let sample = first().with("test.zip", zip(&[("truth.txt", TEST_GOLD), ("sounds.txt", "chirp")]));
    let outcome = with_kit(sample, zip(&[("sounds.txt", "chirp")])).import();
    assert_eq!(outcome.names_in("public/"), ["starting_kit/sounds.txt"]);
    assert_noted(&outcome.report.decisions, "Make sure that those are not answers.");
}

#[test]
fn one_of_two_gold_files_is_withheld_wherever_the_check_would_refuse_it() {
    for [answers, other] in [["truth.txt", "sounds.txt"], ["labels.txt", "notes.md"]] {
        let sample = first().with("test.zip", zip(&[(answers, TEST_GOLD), (other, "chirp")]));
        let outcome = with_kit(sample, zip(&[("run.py", "pass"), ("copy.txt", TEST_GOLD)])).import();
        assert_eq!(outcome.names_in("public/"), ["starting_kit/run.py"]);
        assert_eq!(outcome.names_in("withheld/public/starting_kit/"), ["copy.txt"]);
    }
}

#[test]
fn a_phase_that_shares_only_the_answers_with_a_blind_one_becomes_blind() {
    let gold = |sounds| zip(&[("truth.txt", TEST_GOLD), ("sounds.txt", sounds)]);
    let outcome = blind().with("dev.zip", gold("chirp")).with("test.zip", gold("caw")).import();
    assert_eq!(outcome.at("phases.0.feedback"), "none");
}

#[test]
fn a_later_phase_may_hand_out_the_gold_of_one_that_is_over() {
    let outcome = second().beside("name: Test phase", &["public_data: dev"]).import();
    assert_eq!(outcome.names_in("inputs/"), ["test/public_data/truth.txt"]);
    assert_eq!(outcome.at("phases.0.publish_gold"), "");
}
