//! Real results. They may not be redistributed, so these run only where they are at hand.

use std::io::Read;
use std::path::PathBuf;

use serde_json::json;
use tallyard_scorer::Files;
use tallyard_scorer::significance::{Resampler, groups};

use super::{Task, assert_near, uniform};
use crate::support::{files, scorer};

fn path(relative: &str) -> PathBuf {
    PathBuf::from(std::env::var("TALLYARD_CONFORMANCE").unwrap()).join(relative)
}

/// A gold and a predicted document whose spans earn these tallies.
fn documents(id: &str, [possible, actual, correct, partial]: [usize; 4]) -> [String; 2] {
    let paired = correct + partial;
    let gold: Vec<_> = (0..possible).map(|place| json!([2 * place, 2 * place + 2, "X"])).collect();
    let predicted = (0..actual).map(|place| {
        json!([
            2 * place,
            2 * place + 1 + usize::from(place < correct),
            if place < paired { "X" } else { "Y" }
        ])
    });
    let text = "x".repeat(2 * possible.max(actual) + 1);
    [gold, predicted.collect()]
        .map(|spans| json!({"id": id, "text": text, "spans": spans}).to_string() + "\n")
}

#[test]
#[ignore = "needs TALLYARD_CONFORMANCE to name the conformance folder"]
fn the_official_tallies_of_muc4_give_the_reference_p_values() {
    let tallies = std::fs::read_to_string(path("muc4/official-per-document.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = tallies.lines().map(|line| line.split('\t').collect()).collect();
    let scorer = scorer("preset = 'spans'\nmatch = 'overlap'\ncredit = 'half'");
    let resampler = Resampler::new(&scorer, 100, None);
    let system = |name: &str| {
        let rows = rows.iter().filter(|row| row[0] == name);
        let sides =
            rows.map(|row| documents(row[1], [2, 3, 4, 5].map(|column| row[column].parse().unwrap())));
        let (gold, predicted): (String, String) = sides.map(|[gold, predicted]| (gold, predicted)).unzip();
        let gold = scorer.load_gold(&files(&[("a.jsonl", &gold)])).unwrap();
        resampler.prepare(&gold.validate(&files(&[("a.jsonl", &predicted)])).unwrap().score()).unwrap()
    };
    assert_near(system("GE").score(), 0.5601, 0.0001);
    for (one, other, expected) in [
        ("GE", "GE-CMU", 0.047),
        ("GE", "UMASS", 0.098),
        ("GE", "SRI", 0.030),
        ("UMASS", "SRI", 0.33),
        ("GE", "NYU", 0.0),
    ] {
        let p_value = resampler.p_value(&system(one), &system(other));
        println!("{one} and {other}: {p_value}");
        assert_near(p_value, expected, if expected == 0.0 { 0.001 } else { 0.015 });
    }
}

fn unzipped(system: &str) -> Files {
    let file = std::fs::File::open(path(&format!("defteval-systems/test-{system}.zip"))).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let read = |(name, _): (&str, _)| {
        let mut bytes = Vec::new();
        zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        (name.to_owned(), bytes.into())
    };
    gold().iter().map(read).collect()
}

fn gold() -> Files {
    let paths = std::fs::read_dir(path("defteval/gold/test")).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        (path.file_name().unwrap().display().to_string(), std::fs::read(path).unwrap().into())
    };
    paths.map(read).collect::<Files>().filter(|name| name.starts_with("task_1"))
}

/// The gold, with this share of its labels turned round.
fn spoiled(gold: &Files, share: f64, random: &mut impl FnMut() -> f64) -> Files {
    let spoil = |(name, bytes): (&str, &bytes::Bytes)| {
        let mut bytes = bytes.to_vec();
        for line in bytes.split_mut(|&byte| byte == b'\n') {
            if let Some(label) = line.iter_mut().rfind(|byte| byte.is_ascii_digit()) {
                *label ^= u8::from(random() < share);
            }
        }
        (name.to_owned(), bytes.into())
    };
    gold.iter().map(spoil).collect()
}

#[test]
#[ignore = "needs TALLYARD_CONFORMANCE to name the conformance folder"]
fn among_56_systems_logistic_shares_a_group_with_svm_and_none_with_patterns() {
    let (gold, mut random) = (gold(), uniform(4));
    let task = Task::new(&scorer("preset = 'defteval-1'"), &gold);
    let real = ["logistic", "svm", "patterns", "bayes"].map(|name| (name, unzipped(name)));
    let generated = (0..52).map(|number| ("", spoiled(&gold, 0.08 + 0.006 * f64::from(number), &mut random)));
    let mut board: Vec<_> = real
        .into_iter()
        .chain(generated)
        .map(|(name, files)| (name, task.prepare(&files).unwrap()))
        .collect();
    board.sort_by(|one, other| other.1.score().total_cmp(&one.1.score()));

    let groups =
        groups(board.len(), |better, worse| task.resampler.p_value(&board[better].1, &board[worse].1));
    let of = |name| groups[board.iter().position(|(other, _)| *other == name).unwrap()];
    println!("logistic {}, svm {}, patterns {}", of("logistic"), of("svm"), of("patterns"));
    assert!(of("logistic").shares_one_with(of("svm")));
    assert!(!of("logistic").shares_one_with(of("patterns")));
}
