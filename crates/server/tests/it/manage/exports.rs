use std::collections::HashMap;

use axum::http::StatusCode;
use futures_util::StreamExt;
use serde_json::json;
use tallyard::service::manage::export;
use tallyard::service::visit::Visit;
use tallyard::store::users::{self, Role};
use tallyard::text::Name;
use tallyard_competition::archive;

use super::MANAGE;
use super::teams::team_with_address;
use crate::support::client::column;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, sentences};
use crate::support::{BLIND, Client, OPEN, TestApp};

const QUESTION: &str = "[[questions]]\nid = \"method\"\nlabel = \"Method\"";

async fn table(organizer: &Client) -> Vec<HashMap<String, String>> {
    let reply = organizer.get(&format!("{MANAGE}/exports/entries.csv")).await;
    reply.ok();
    csv::Reader::from_reader(&*reply.body).deserialize().map(Result::unwrap).collect()
}

#[tokio::test]
async fn one_export_joins_team_members_answers_scores_and_the_official_flag_while_the_board_is_hidden() {
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}{QUESTION}")).await;
    let red = team_with_address(&test, "red", "red@uni.example").await;
    test.teammate("mate", &red).await;
    red.submit(BLIND, &corpus::merged([sentences(1), corpus::tags(1)])).await;
    let fields = [("description", "Two,\n\"lines\""), ("answer.method", "CRF")];
    let files = corpus::merged([sentences(BLIND_GOLD), corpus::tags(1)]);
    red.upload_with(BLIND, "", &files, &fields).await.expect(StatusCode::CREATED);
    organizer
        .upload_with(BLIND, "", &sentences(2), &[("baseline", "Majority")])
        .await
        .expect(StatusCode::CREATED);
    test.score().await;

    let entries = organizer.exported().await;
    assert_eq!(column(&entries, "subtask"), json!(["sentences", "sentences", "sentences", "tags"]));
    assert_eq!(column(&entries, "counts"), json!([true, true, false, true]));
    assert_eq!(column(&entries, "rank"), json!([null, 1, null, 1]));
    assert_eq!(entries[0]["team_status"], "baseline");
    assert_eq!(entries[3]["scores"], organizer.rows(BLIND, "tags").await[0]["scores"]);

    let rows = table(&organizer).await;
    for (name, cell) in [
        ("submission", "2"),
        ("team", "red"),
        ("team_status", "active"),
        ("members", "red; mate"),
        ("emails", "red@uni.example"),
        ("received_at", "2030-03-10T12:00:00Z"),
        ("description", "Two,\n\"lines\""),
        ("answer.method", "CRF"),
        ("status", "scored"),
        ("withdrawn", "false"),
        ("counts", "true"),
        ("rank", "1"),
        ("score.f1", "1.0"),
        ("score.official_f1", ""),
    ] {
        assert_eq!(rows[1][name], cell, "{name}");
    }
    assert_eq!(rows[3]["score.macro_f1"].parse::<f64>().unwrap(), entries[3]["scores"]["macro_f1"]);
}

#[tokio::test]
async fn formulas_stay_text_and_file_names_stay_inside_the_zip() {
    let (test, organizer) = TestApp::hosting_as(&format!("{DEFINITION}{QUESTION}")).await;
    let content = archive::write_zip(&sentences(1));
    for (team, file) in [("=1+1", "..\\..\\run.zip"), ("../<script>", "a:b*..zip"), ("CON", "..")] {
        let fields = [("description", "@SUM(A1)"), ("answer.method", "-2+3")];
        let sender = test.team(team).await;
        sender
            .post_file(&format!("{OPEN}/submissions"), file, &content, &fields)
            .await
            .expect(StatusCode::CREATED);
    }
    let rows = table(&organizer).await;
    let cells = ["team", "members", "sender", "description", "answer.method"].map(|name| &rows[2][name]);
    assert_eq!(cells, ["'=1+1", "'=1+1", "'=1+1", "'@SUM(A1)", "'-2+3"]);
    assert_eq!(organizer.exported().await[2]["team"], "=1+1");

    let paths = ["3-CON/3-open-_", "2-___script_/2-open-a_b__zip", "1-_1_1/1-open-run.zip"];
    assert_eq!(rows.iter().map(|row| &row["file"]).collect::<Vec<_>>(), paths);
    let zip = organizer.get(&format!("{MANAGE}/exports/uploads.zip")).await.unzipped();
    assert_eq!(zip.iter().map(|(name, _)| name).collect::<Vec<_>>(), [paths[2], paths[1], paths[0]]);
    assert!(zip.iter().all(|(_, packed)| *packed == content));
}

#[tokio::test]
async fn exports_are_made_batch_by_batch_and_miss_nothing() {
    let test = TestApp::with(|settings| settings.limits.export_batch = 2).await;
    let organizer = test.host(&corpus::competition(DEFINITION)).await;
    assert!(table(&organizer).await.is_empty());
    let red = test.team("red").await;
    for seed in 1..=5 {
        red.submit(OPEN, &sentences(seed)).await;
    }
    assert_eq!(column(&organizer.exported().await, "submission"), json!([5, 4, 3, 2, 1]));
    assert_eq!(table(&organizer).await.len(), 5);
    assert_eq!(organizer.get(&format!("{MANAGE}/exports/uploads.zip")).await.unzipped().iter().count(), 5);

    test.user("admin", Role::Admin).await;
    let admin =
        users::named(&mut test.app.db.read(), &Name::parse("A name", "admin").unwrap()).await.unwrap();
    let visit = Visit::open(&test.app, admin, "terms").await.unwrap();
    let mut lines = Box::pin(export::entries_as_json_lines(visit.organizer().unwrap()).await.unwrap());
    assert_eq!(str::from_utf8(&lines.next().await.unwrap().unwrap()).unwrap().lines().count(), 2);

    // Files are read only as the download goes on, and one that is missing breaks it off.
    let mut zip = Box::pin(export::uploads_as_zip(visit.organizer().unwrap()));
    zip.next().await.unwrap().unwrap();
    std::fs::remove_dir_all(test.app.settings.data.join("files/uploads")).unwrap();
    assert!(zip.any(async |chunk| chunk.is_err()).await);
}
