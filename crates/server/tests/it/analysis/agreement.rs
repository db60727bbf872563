//! Agreement between annotation sets.

use tallyard_competition::archive;

use super::*;
use crate::support::Reply;
use crate::support::page::assert_shows;

const CALL: &str = "/api/v1/competitions/terms/manage/agreement";
const FORM: &str = "/c/terms/manage/agreement";

async fn post(organizer: &Client, address: &str, subtask: &str, files: &Files) -> Reply {
    organizer.post_file(address, "sets.zip", &archive::write_zip(files), &[("subtask", subtask)]).await
}

#[tokio::test]
async fn an_organizer_compares_the_folders_of_a_zip() {
    let (_test, organizer) = hosting(FULL).await;
    let sets = merged([
        inside("first", &wrong_at(0..0)),
        inside("second", &wrong_at(0..2)),
        file("README.md", "Notes"),
    ]);
    let found = post(&organizer, CALL, "", &inside("wrapper", &sets)).await.ok();
    assert_eq!(found["sets"], json!(["first", "second"]));
    assert!((found["pairs"][0]["kappa"].as_f64().unwrap() - 0.6).abs() < 1e-12);
    assert_shows(
        &post(&organizer, FORM, "task", &sets).await.html(200),
        &["first and second 10 0.8000 0.6000 0.6200", "differ in 2 of 10 units", "second: odd"],
    );
}

#[tokio::test]
async fn sets_that_cannot_be_compared_are_refused_with_the_cause() {
    let (_test, organizer) = hosting(FULL).await;
    let first = inside("first", &wrong_at(0..0));
    post(&organizer, CALL, "task", &first).await.refused(422, "invalid_layout");
    post(&organizer, CALL, "tusk", &first).await.refused(422, "unknown_subtask");
    let broken = merged([first, file("second/labels.csv", "id,label\n1,odd\n1,even\n")]);
    assert_shows(
        &post(&organizer, FORM, "task", &broken).await.html(422),
        &["\"second\" cannot be read", "line 3"],
    );
}
