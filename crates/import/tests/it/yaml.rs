use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tallyard_import::import;

use crate::support::{assert_has, assert_noted, first, options, second};

#[test]
fn merge_keys_yield_to_a_phases_own_and_to_earlier_ones() {
    let anchors = "a: &a {max_submissions: 1_000, max_submissions_per_day: 010}\nb: &b {max_submissions: 7, name: Other}\nphases:";
    let outcome = second().edit("phases:", anchors).beside("name: Test phase", &["<<: [*a, *b]"]).import();
    assert_eq!(
        (outcome.at("phases.1.title"), outcome.quota(1)),
        ("Test phase".to_owned(), (Some(1000), Some(8)))
    );
}

#[test]
fn the_last_of_two_equal_keys_counts_and_the_other_is_reported() {
    let outcome = second().on_top("title: Bird songs").import();
    assert_eq!(outcome.at("title"), "Bird songs");
    assert_noted(&outcome.report.left_out, "\"title\" is given again on line 29");
}

#[test]
fn flags_are_read_in_all_their_spellings_and_titles_stay_as_typed() {
    for (word, registration) in
        [("yes", "open"), ("On", "open"), ("'true'", "open"), ("NO", "approval"), ("'False'", "approval")]
    {
        assert_eq!(
            second().on_top(&format!("registration_auto_approve: {word}")).import().at("registration"),
            registration
        );
    }
    let outcome = second().edit("Bird calls", "1.10").edit("Test phase", "no").import();
    assert_eq!([outcome.at("title"), outcome.at("phases.1.title")], ["1.10", "no"]);
}

#[test]
fn a_manifest_as_windows_or_python_saves_it_gives_the_same_folder() {
    let (sample, manifest) = (first(), first().manifest());
    let wide: Vec<u8> = format!("\u{feff}{manifest}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shapes = [
        sample.clone().with("competition.yaml", format!("\u{feff}---\n{manifest}").replace('\n', "\r\n")),
        sample.clone().with("competition.yaml", wide),
        sample.clone().edit("dev.zip", "!!python/unicode 'dev.zip'"),
        sample.clone().on_top("version: 1.5"),
    ];
    for shape in shapes {
        assert_eq!(shape.import().bundle.files(), sample.import().bundle.files());
    }
    for version in ["version: '2'", "version: 2.0", ""] {
        assert_eq!(second().edit("version: 2", version).import().report.platform, "Codabench");
    }
}

#[test]
fn aliases_depth_and_size_are_bounded() {
    let laughs: String =
        (1..40).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1)).collect();
    assert_has(&second().on_top(&format!("l0: &l0 ha\n{laughs}")).refusal(), "with its aliases written out");
    assert_has(&second().on_top("a: &a [*a]").refusal(), "this alias is inside the very thing");
    assert_has(
        &second().on_top(&format!("a: {}{}", "[".repeat(40), "]".repeat(40))).refusal(),
        "more than 32 levels",
    );
    assert_has(&second().on_top(&"# note\n".repeat(200_000)).refusal(), "more than 1 MiB");
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_one_value_is_changed_to_the_import_says_why_not_or_writes_a_sound_definition(
        is_first: bool,
        line: prop::sample::Index,
        value in prop::sample::select(&["", "0", "-1", "99999999999", "true", "[]", "[a, b]", "{a: b}", "{}", "\"\\0\\n\"", "\"'''\\\"\"", "é", "*MAIN", "..", "1-2-3"][..]),
    ) {
        let sample = if is_first { first() } else { second() };
        let mut lines: Vec<String> = sample.manifest().lines().map(str::to_owned).collect();
        let line = line.get_mut(&mut lines);
        let key_ends = line.rfind(':').unwrap();
        *line = format!("{}: {value}{}", &line[..key_ends], if line.ends_with('}') { "}" } else { "" });
        match import(&sample.with("competition.yaml", lines.join("\n")).0, &options()) {
            Ok(imported) => {
                let source = std::str::from_utf8(imported.files.get("competition.toml").unwrap()).unwrap();
                prop_assert_eq!(tallyard_competition::Definition::parse(source).err(), None, "{}", source);
            }
            Err(problems) => prop_assert!(!problems.is_empty()),
        }
    }
}
