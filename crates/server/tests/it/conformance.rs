//! The real DeftEval data. It may not be redistributed, so this runs only where it is at hand.

use std::path::PathBuf;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tallyard::store::users::Role;
use tallyard_competition::archive::{Limits, read_path, write_zip};
use tallyard_scorer::Files;

use crate::support::TestApp;
use crate::support::corpus::{file, inside, merged, rewritten};
use crate::support::process::Installation;

#[tokio::test]
#[ignore = "needs TALLYARD_CONFORMANCE to name the conformance folder"]
async fn four_real_systems_get_the_reference_scores_however_they_are_zipped() {
    let root = PathBuf::from(std::env::var("TALLYARD_CONFORMANCE").unwrap());
    let read = |path: &str| read_path(&root.join(path), &Limits::competition()).unwrap();
    let cases = std::fs::read_to_string(root.join("cases.jsonl")).unwrap();
    let cases: Vec<Value> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let competition = "/api/v1/competitions/defteval";
    let phase = format!("{competition}/phases/post-evaluation");
    let test = TestApp::new().await;
    test.user("organizer", Role::Organizer)
        .await
        .put_zip(competition, &read("defteval"))
        .await
        .expect(StatusCode::CREATED);

    for system in ["patterns", "bayes", "svm", "logistic"] {
        let files = read(&format!("defteval-systems/test-{system}.zip"));
        let forms = [
            (
                "wrapped",
                merged([inside("run", &files), file("__MACOSX/run/._x", "x"), file("run/.DS_Store", "x")]),
            ),
            ("crlf", rewritten(&files, |text| text.replace('\n', "\r\n"))),
            ("bom", rewritten(&files, |text| format!("\u{feff}{text}"))),
            ("plain", files),
        ];
        for (form, files) in forms {
            let name = format!("{system} {form}");
            let team = test.user(&name, Role::Participant).await;
            team.post(&format!("{competition}/teams"), json!({"name": name}))
                .await
                .expect(StatusCode::CREATED);
            team.submit(&phase, &files).await;
        }
    }
    test.score().await;

    for (number, subtask) in [(1, "sentences"), (2, "tags"), (3, "relations")] {
        let rows = test.visitor.rows(&phase, subtask).await;
        assert_eq!(rows.as_array().unwrap().len(), 16);
        for row in rows.as_array().unwrap() {
            let system = row["team"].as_str().unwrap().split(' ').next().unwrap();
            let case =
                cases.iter().find(|case| case["name"] == format!("defteval-{number}/test-{system}")).unwrap();
            for (measure, expected) in case["scores"].as_object().unwrap() {
                let gap = row["scores"][measure].as_f64().unwrap() - expected.as_f64().unwrap();
                assert!(gap.abs() < 1e-9, "{subtask} {measure}: {row}");
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs TALLYARD_CONFORMANCE to name the conformance folder"]
async fn the_defteval_baseline_reaches_its_floors_from_each_subtasks_own_inputs() {
    let root = std::env::var("TALLYARD_CONFORMANCE").unwrap();
    let installation = Installation::new().await;
    let run = |arguments: &[&str]| {
        let output = installation.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let read = |path: PathBuf| read_path(&path, &Limits::competition()).unwrap();
    let [train, inputs, gold] =
        ["defteval-train.zip", "defteval/inputs/test", "defteval/gold/test"].map(|it| format!("{root}/{it}"));
    let predict = |input: &str, output: &str| {
        run(&["baseline", "defteval", "--train", &train, "--input", input, "--output", output]);
        read(installation.folder().join(output))
    };
    let together = predict(&inputs, "together");
    assert!(predict(&gold, "from-gold") == together, "the answers in an input changed the prediction");

    for (task, measure, floor) in [(1, "f1", 0.65), (2, "macro_f1", 0.25), (3, "official_f1", 0.80)] {
        let report = run(&["score", "--preset", &format!("defteval-{task}"), "--json", &gold, "together"]);
        let reached = serde_json::from_slice::<Value>(&report).unwrap()["scores"][measure].as_f64().unwrap();
        assert!(reached >= floor, "subtask {task}: {reached}");

        // Alone, and with no subtask in their names, its files get the same answers.
        let anonymous = |files: Files| -> Files {
            let prefix = format!("task_{task}_");
            files
                .iter()
                .filter_map(|(name, bytes)| Some((name.strip_prefix(&prefix)?.to_owned(), bytes.clone())))
                .collect()
        };
        let zip = format!("inputs-{task}.zip");
        std::fs::write(installation.folder().join(&zip), write_zip(&anonymous(read(inputs.clone().into()))))
            .unwrap();
        assert!(predict(&zip, &format!("alone-{task}")) == anonymous(together.clone()), "subtask {task}");
    }
}
