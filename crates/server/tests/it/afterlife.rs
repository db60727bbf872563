//! After the campaign: frozen results, later entries, and the archive.

use std::process::Command;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tallyard_scorer::Files;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, OPEN_GOLD, competition_with_gold, file, merged};
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

const LATER: &str = "/api/v1/competitions/terms/phases/later";
const SITE: &str = "/api/v1/competitions/terms/manage/exports/site.zip";

fn definition() -> String {
    DEFINITION.replace("counts = \"best\"", "counts = \"best\"\npublish_gold = true")
        + r#"public_part = { fraction = 0.5, seed = 3 }
release = 2030-04-01
publish_gold = 2030-04-01

[[phases]]
id = "later"
title = "After the campaign"
opens = 2030-04-02
gold = "gold/blind"
feedback = "full"
publish_gold = 2030-04-02
follows = "blind"
"#
}

async fn campaign() -> (TestApp, Client, Client) {
    let test = TestApp::new().await;
    let organizer =
        test.host(&merged([corpus::competition(&definition()), file("notes.txt", "private")])).await;
    let red = test.team("<b>red").await;
    red.submit(BLIND, &merged([corpus::all(1), file("system.py", "private")])).await;
    red.submit(OPEN, &corpus::sentences(2)).await;
    test.score().await;
    (test, organizer, red)
}

#[tokio::test]
async fn official_results_stay_as_they_are_while_later_entries_get_a_board_beside_them() {
    let (test, organizer, _) = campaign().await;
    test.set_time("2030-04-03T00:00:00Z");
    let official = test.visitor.rows(BLIND, "sentences").await;
    test.team("latecomer").await.submit(LATER, &corpus::sentences(corpus::BLIND_GOLD)).await;
    test.score().await;
    assert_eq!(column(&test.visitor.rows(LATER, "sentences").await, "team"), json!(["latecomer"]));
    for phase in ["blind", "later"] {
        let page = test.visitor.get(&format!("/c/terms/leaderboards/{phase}/sentences")).await.text();
        assert!(page.contains("latecomer") && page.contains("b&#62;red"), "{page}");
    }

    let other_gold = competition_with_gold(&definition(), OPEN_GOLD, 7);
    organizer
        .put_zip(&format!("{COMPETITION}?rescore=true"), &other_gold)
        .await
        .refused(409, "results_frozen");
    organizer
        .upload_with(BLIND, "", &corpus::all(5), &[("baseline", "Late")])
        .await
        .refused(409, "results_frozen");
    for (setting, changed) in
        [("id = \"tags\"", "mandatory = true"), ("id = \"blind\"", "overall = \"mean\"")]
    {
        let folder = corpus::competition(&definition().replace(setting, &format!("{setting}\n{changed}")));
        organizer.put_zip(COMPETITION, &folder).await.refused(409, "results_frozen");
    }
    let merge = json!({"into": "latecomer", "reason": "one group"});
    organizer
        .post(&format!("{COMPETITION}/manage/teams/1/merge"), merge)
        .await
        .refused(409, "results_frozen");
    assert_eq!(column(&test.visitor.rows(BLIND, "sentences").await, "scores"), column(&official, "scores"));

    let thawed = corpus::competition(&definition().replace("follows = \"blind\"", ""));
    organizer.put_zip(COMPETITION, &thawed).await.ok();
    organizer
        .upload_with(BLIND, "", &corpus::all(5), &[("baseline", "Late")])
        .await
        .expect(StatusCode::CREATED);
}

#[tokio::test]
async fn the_archive_alone_reproduces_every_number() {
    let (test, organizer, red) = campaign().await;
    organizer.get(SITE).await.refused(409, "not_finished");
    test.set_time("2030-04-03T00:00:00Z");
    red.submit(LATER, &corpus::all(3)).await;
    test.score().await;

    let archive = organizer.get(SITE).await.unzipped();
    for (name, content) in archive.iter() {
        assert!(!name.contains("notes") && !String::from_utf8_lossy(content).contains("system.py"), "{name}");
    }
    let text = |name: &str| String::from_utf8(archive.get(name).unwrap().to_vec()).unwrap();
    assert!(
        text("index.html").contains("b&#62;red") && text("results/blind/tags.csv").starts_with("rank,team,")
    );

    let rows = reproduced(&archive);
    assert_eq!(rows.len(), 7);
    for row in rows {
        let (phase, subtask) = row["round"].as_str().unwrap().split_once('/').unwrap();
        assert_eq!(
            test.visitor.rows(&format!("{COMPETITION}/phases/{phase}"), subtask).await[0]["scores"],
            row["scores"]
        );
    }
}

/// Unpacks an archive, and asserts that `tallyard score` gives each of its rows' scores. Returns those rows.
pub fn reproduced(archive: &Files) -> Vec<Value> {
    let folder = tempfile::TempDir::new().unwrap();
    for (name, content) in archive.iter() {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let expected = std::fs::read_to_string(folder.path().join("results/expected.jsonl")).unwrap();
    let rows: Vec<Value> = expected.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for row in &rows {
        let (round, prediction) = (row["round"].as_str().unwrap(), row["prediction"].as_str().unwrap());
        let arguments = ["score", "--json", "--round", round, "bundle", prediction];
        let output = Command::new(env!("CARGO_BIN_EXE_tallyard"))
            .args(arguments)
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["scores"],
            row["scores"],
            "{round}"
        );
    }
    rows
}
