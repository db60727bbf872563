use axum::http::StatusCode;
use bytes::Bytes;
use tallyard::app::{App, Settings};
use tallyard::service::clean_up::{self, Removed};
use tallyard::store::blobs::BlobKey;
use tallyard::worker;

use super::Place;
use crate::support::corpus::{self, DEFINITION};
use crate::support::{Client, OPEN, TestApp};

const HOUR: u64 = 3600;
const NOTHING: Removed = Removed { files: 0, bytes: 0 };

/// A server with one upload, whose clock is that of the file store. Returns the address of the upload's file.
async fn serving(place: &Place) -> (TestApp, Client, String) {
    let test = place.serve().await;
    test.host(&corpus::competition(DEFINITION)).await;
    let team = test.team("red").await;
    let file = format!("{}/file", team.submit(OPEN, &corpus::all(1)).await);
    test.set_time(&jiff::Timestamp::now().to_string());
    (test, team, file)
}

/// What a process leaves that dies between storing a file and committing its row.
async fn orphan(app: &App, key: BlobKey) -> BlobKey {
    app.blobs.put(&key, Bytes::from_static(b"orphan")).await.unwrap();
    key
}

#[tokio::test]
async fn a_file_without_a_row_is_removed_only_after_a_day() {
    let place = Place::shared().await;
    let (test, team, file) = serving(&place).await;
    let upload = orphan(&test.app, BlobKey::for_upload()).await;
    orphan(&test.app, BlobKey::for_revision()).await;
    let foreign = orphan(&test.app, BlobKey::saved_as("notes/plan.txt".to_owned())).await;
    test.advance(23 * HOUR);
    assert_eq!(clean_up::run(&test.app).await.unwrap(), NOTHING);

    test.advance(2 * HOUR);
    let other = test.second_process().await;
    assert_eq!(clean_up::run(&other).await.unwrap(), Removed { files: 2, bytes: 12 });
    assert!(other.blobs.find(&upload).await.unwrap().is_none());
    assert!(other.blobs.find(&foreign).await.unwrap().is_some());
    assert_eq!(team.get(&file).await.unzipped(), corpus::all(1));
}

#[tokio::test]
async fn a_write_that_a_crash_cut_short_is_removed() {
    let place = Place::local();
    let (test, ..) = serving(&place).await;
    let unfinished = place.path(&format!("data/files/{}#1", BlobKey::for_upload()));
    std::fs::write(&unfinished, "half").unwrap();
    assert_eq!(clean_up::run(&test.app).await.unwrap(), NOTHING);
    test.advance(25 * HOUR);
    assert_eq!(clean_up::run(&test.app).await.unwrap(), Removed { files: 1, bytes: 4 });
    assert!(!unfinished.exists());
}

#[tokio::test]
async fn workers_clean_up_once_a_day_between_them() {
    let place = Place::shared().await;
    let (test, ..) = serving(&place).await;
    test.advance(25 * HOUR);
    clean_up::when_due(&test.app).await.unwrap();
    let key = orphan(&test.app, BlobKey::for_upload()).await;
    let other = test.second_process().await;
    for is_kept in [true, false] {
        test.advance(13 * HOUR);
        clean_up::when_due(&other).await.unwrap();
        assert_eq!(other.blobs.find(&key).await.unwrap().is_some(), is_kept);
    }
}

#[tokio::test]
async fn a_server_with_the_wrong_database_removes_nothing() {
    let place = Place::shared().await;
    let (test, team, file) = serving(&place).await;
    orphan(&test.app, BlobKey::for_upload()).await;
    test.advance(25 * HOUR);
    let other_database = format!("sqlite:{}", place.path("other.db").display());
    let mistaken = test.beside(|settings| settings.database_url = Some(other_database)).await;
    assert_eq!(clean_up::run(&mistaken.app).await.unwrap(), NOTHING);
    assert!(clean_up::forget_other_databases(&mistaken.app).await.is_err());

    mistaken.host(&corpus::competition(DEFINITION)).await;
    let refusal = clean_up::run(&mistaken.app).await.unwrap_err().to_string();
    let live = test.app.settings.database_location().unwrap();
    let expected =
        format!("other.db does not know 1 file, but the same file store has been used from {live}.");
    assert!(refusal.contains(&expected), "{refusal}");
    assert!(clean_up::run(&test.app).await.is_err());

    clean_up::forget_other_databases(&test.app).await.unwrap();
    assert_eq!(clean_up::run(&test.app).await.unwrap().files, 2);
    assert!(clean_up::run(&mistaken.app).await.is_err());
    assert_eq!(team.get(&file).await.unzipped(), corpus::all(1));
}

#[tokio::test]
async fn a_process_with_the_wrong_file_store_does_not_start() {
    let place = Place::shared().await;
    serving(&place).await;
    let storage_url = Some(format!("file://{}", place.path("other-files").display()));
    let refusal = App::open(Settings { storage_url, ..place.settings() }).await.err().unwrap().to_string();
    assert!(refusal.starts_with("the file store has none of this database's competitions"), "{refusal}");
    assert!(App::open(place.settings()).await.is_ok());
}

#[tokio::test]
async fn a_store_that_loses_its_mount_is_not_ready_and_fails_no_entry() {
    let place = Place::local();
    let (test, team, file) = serving(&place).await;
    let other = test.beside(|settings| settings.limits.job_attempts = 1).await;
    let (files, aside) = (place.path("data/files"), place.path("aside"));
    std::fs::rename(&files, &aside).unwrap();
    assert_eq!(other.visitor.get("/readyz").await.expect(StatusCode::SERVICE_UNAVAILABLE)["store"], false);
    test.set_time("2100-01-01T00:00:00Z");
    for _ in 0..3 {
        assert!(worker::work_once(&other.app).await.unwrap());
        test.advance(HOUR);
    }
    std::fs::rename(&aside, &files).unwrap();
    other.score().await;
    let submission = team.get(file.trim_end_matches("/file")).await.ok();
    assert_eq!(submission["entries"][0]["status"], "scored");
}
