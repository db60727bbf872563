use tallyard_competition::archive::{self, Limits};
use tallyard_import::{Options, import};
use tallyard_scorer::Files;

use crate::support::{
    DEV_GOLD, METADATA, SCRIPT, Sample, assert_has, assert_noted, first, options, second, zip,
};

fn moved(sample: &Sample, new_name: impl Fn(&str) -> String) -> Sample {
    Sample(sample.0.iter().map(|(name, bytes)| (new_name(name), bytes.clone())).collect())
}

#[test]
fn a_wrapped_zipped_or_renamed_bundle_gives_the_same_folder() {
    for sample in [first(), second()] {
        let expected = sample.import().bundle.files().clone();
        let wrapped = moved(&sample, |name| format!("task/bundle/{name}"));
        let littered =
            wrapped.clone().with("__MACOSX/task/._competition.yaml", "?").with("task/.DS_Store", "?");
        let littered =
            archive::read_zip(archive::write_zip(&littered.0).into(), &Limits::competition()).unwrap();
        let shapes = [
            Sample(littered),
            Sample(Files::default()).with("bundle.zip", archive::write_zip(&wrapped.0)),
            moved(&sample, |name| name.replace("competition.yaml", "birds.yaml")),
            moved(&sample, |name| name.replace("competition.yaml", "manifest/Competition.yml")),
            moved(&sample, |name| name.replace("program", "Program")),
        ];
        for shape in shapes {
            assert_eq!(shape.import().bundle.files(), &expected);
        }
    }
}

#[test]
fn a_folder_stands_in_for_its_zip_and_a_zip_for_its_folder() {
    let unzipped = first().without("dev.zip").with("dev/truth.txt", DEV_GOLD).edit("dev.zip", ".\\dev.zip");
    assert_eq!(unzipped.import().text("gold/practice/truth.txt"), DEV_GOLD);
    let zipped = second().without("dev/").with("dev.zip", zip(&[("truth.txt", DEV_GOLD)]));
    assert_eq!(zipped.import().text("gold/development/truth.txt"), DEV_GOLD);
}

#[test]
fn a_program_is_unwrapped_but_gold_only_where_codalab_did_it() {
    let program = zip(&[
        ("p/metadata", METADATA),
        ("p/score.py", SCRIPT),
        ("p/lib/metadata", ""),
        ("__MACOSX/p/._x", "?"),
    ]);
    let sample = first().with("program.zip", program).with("dev.zip", zip(&[("dev/truth.txt", DEV_GOLD)]));
    let outcome = sample
        .with("test.zip", zip(&[("ref/truth.txt", "jay"), ("ref/metadata", "description: gold")]))
        .import();
    assert_eq!(outcome.names_in("scoring/main/"), ["lib/metadata", "metadata", "score.py"]);
    assert_eq!(
        outcome.names_in("gold/"),
        ["evaluation/metadata", "evaluation/truth.txt", "practice/dev/truth.txt"]
    );
}

#[test]
fn the_same_reference_data_is_written_once() {
    let outcome = first().edit("test.zip", "dev.zip").import();
    assert_eq!([outcome.at("phases.0.gold"), outcome.at("phases.1.gold")], ["gold/practice"; 2]);
}

#[test]
fn missing_reference_data_fails_the_check_and_says_why() {
    let imported = import(&first().without("test.zip").0, &options()).unwrap();
    assert_noted(&imported.report.decisions, "\"test.zip\" is not in the bundle");
    let problems = tallyard_competition::Bundle::load(imported.files).unwrap_err();
    assert_has(&problems.to_string(), "there is no file at \"gold/evaluation\"");
}

#[test]
fn the_first_phases_downloads_are_public_and_later_ones_wait_for_their_phase() {
    let sample = second()
        .with("kit/run.py", "pass")
        .with("train/a.txt", "a")
        .with("later.zip", zip(&[("b.txt", "b")]));
    let sample = sample.beside("name: Development phase", &["starting_kit: kit", "public_data: train/"]);
    let outcome =
        sample.beside("name: Test phase", &["starting_kit: kit", "public_data: later.zip"]).import();
    assert_eq!(
        outcome.bundle.public_files().names().collect::<Vec<_>>(),
        ["public_data/a.txt", "starting_kit/run.py"]
    );
    assert_eq!(outcome.round(0).inputs, None);
    assert_eq!(outcome.bundle.inputs(outcome.round(1)).names().collect::<Vec<_>>(), ["public_data/b.txt"]);
}

#[test]
fn input_data_and_programs_are_offered_only_where_the_bundle_says() {
    let sample = second().with("sounds/1.txt", "chirp").beside("name: Dev songs", &["input_data: sounds"]);
    let closed = sample.import();
    assert_eq!(closed.names_in("public"), [""; 0]);
    assert_noted(&closed.report.left_out, "input_data: the platform did not offer it");

    let open = sample.on_top("make_input_data_available: true\nmake_programs_available: true").import();
    assert_eq!(
        open.names_in("public/"),
        ["input_data/1.txt", "scoring_program/metadata.yaml", "scoring_program/score.py"]
    );
}

#[test]
fn a_path_that_names_the_whole_bundle_offers_nothing() {
    for path in [".", "/", "../"] {
        let outcome =
            second().beside("name: Development phase", &[&format!("starting_kit: {path}")]).import();
        assert_eq!(outcome.at("public"), "");
    }
}

#[test]
fn zips_inside_the_bundle_share_one_limit() {
    let (zeros, ones) = ("0".repeat(600_000), "1".repeat(600_000));
    let sample = first().with("dev.zip", zip(&[("truth.txt", &zeros)]));
    let options =
        Options { limits: Limits { max_unpacked_bytes: 1 << 20, ..Limits::default() }, ..options() };
    sample.import_with(&options);
    let problems = import(&sample.with("test.zip", zip(&[("truth.txt", &ones)])).0, &options).err().unwrap();
    assert_has(&problems.to_string(), "\"test.zip\" cannot be unpacked: the files come to more than");
}

#[test]
fn any_title_gives_a_sound_address() {
    for (title, slug) in [("Étude d'oiseaux: 2027!", "etude-doiseaux-2027"), ("鳥の声", "competition")] {
        let outcome =
            second().edit("Bird calls", &format!("\"{title}\"")).edit("Test phase", "Development").import();
        assert_eq!(
            [outcome.at("slug"), outcome.at("title"), outcome.at("phases.1.id")],
            [slug, title, "development-2"]
        );
    }
}

#[test]
fn a_download_that_cannot_be_unpacked_is_left_out() {
    for (content, cause) in
        [("", "has no files"), ("version https://git-lfs.github.com/spec/v1", "git lfs pull")]
    {
        let sample =
            second().with("kit.zip", content).beside("name: Development phase", &["starting_kit: kit.zip"]);
        assert_noted(&sample.import().report.left_out, cause);
    }
}

#[test]
fn a_codalab_phase_without_reference_data_is_reported() {
    let outcome = first().edit("reference_data: test.zip", "color: red").import();
    assert_noted(&outcome.report.decisions, "has no reference_data");
}
