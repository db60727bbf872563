use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::{Method, StatusCode};
use serde_json::json;
use tallyard::service::backup::{self, Summary};
use tallyard::store::blobs::Blobs;
use tallyard::store::db::Db;
use tallyard::store::schema;
use tallyard_competition::archive::write_zip;
use tokio_util::sync::CancellationToken;

use super::Place;
use crate::active;
use crate::leaks::everything;
use crate::support::corpus::{self, DEFINITION};
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

async fn save(place: &Place) -> (PathBuf, Summary) {
    let path = place.path(&tallyard::secret::random_code());
    let summary = backup::save(&place.settings(), &path).await.unwrap();
    (path, summary)
}

async fn restore(place: &Place, path: &Path) -> Result<Summary, String> {
    let outcome = backup::restore(&place.settings(), path, &CancellationToken::new()).await;
    outcome.map_err(|error| format!("{error:#}"))
}

async fn announce(organizer: &Client) -> serde_json::Value {
    let text = json!({"title": "Zażółć \"it\"\t\\", "markdown": "One\r\n'two' \u{1f41d}"});
    let posted = organizer.post(&format!("{COMPETITION}/manage/announcements"), text).await;
    posted.expect(StatusCode::CREATED)["id"].take()
}

/// Has a row that refers to a later one, a deleted last row, and an upload that waits. Returns the organizer, a team
/// and that upload.
async fn campaign(test: &TestApp) -> (Client, Client, String) {
    let organizer = test.host(&corpus::competition(DEFINITION)).await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(BLIND, &corpus::all(1)).await;
    red.submit(OPEN, &corpus::all(2)).await;
    blue.submit(OPEN, &corpus::all(3)).await;
    blue.upload(OPEN, &corpus::file("task_1.deft", "nonsense"))
        .await
        .expect(StatusCode::UNPROCESSABLE_ENTITY);
    test.score().await;
    organizer.merge(1, "blue").await.ok();
    announce(&organizer).await;
    let last = announce(&organizer).await;
    organizer.delete(&format!("{COMPETITION}/manage/announcements/{last}")).await.done();
    let waiting = blue.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    (organizer, blue, waiting)
}

async fn answers(test: &TestApp, people: [&Client; 2]) -> Vec<(String, String)> {
    let mut answers = Vec::new();
    for person in people {
        answers.extend(everything(&test.as_client(person), &[Method::GET]).await);
    }
    answers
}

#[tokio::test]
async fn every_route_answers_the_same_after_a_restore_in_each_direction() {
    let mut place = Place::shared().await;
    let mut test = place.serve().await;
    let (organizer, team, waiting) = campaign(&test).await;
    let before = answers(&test, [&organizer, &team]).await;
    assert!(before.iter().any(|(_, answer)| answer.contains("Zażółć")));

    let mut targets = vec![Place::shared().await];
    if !place.is_local() {
        targets.extend([Place::local(), Place::local(), Place::shared().await]);
    }
    for target in targets {
        let (path, saved) = save(&place).await;
        assert_eq!((saved.files, saved.missing_files), (5, 0));
        assert_eq!(restore(&target, &path).await.unwrap(), saved);
        test = target.serve().await;
        place = target;
        for (after, before) in answers(&test, [&organizer, &team]).await.iter().zip(&before) {
            assert_eq!(after, before);
        }
    }

    let (organizer, team) = (test.as_client(&organizer), test.as_client(&team));
    assert_eq!(team.get(&waiting).await.ok()["entries"][0]["status"], "queued");
    test.score().await;
    assert_eq!(team.get(&waiting).await.ok()["entries"][0]["scores"]["f1"], 1.0);
    assert_eq!(announce(&organizer).await, 3, "the id of the deleted announcement is not used again");
    assert_eq!(team.submit(OPEN, &corpus::all(9)).await, "/api/v1/submissions/5");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_among_arriving_uploads_has_each_one_whole_or_not_at_all() {
    let place = Place::shared().await;
    let test = place.serve().await;
    let organizer = test.host(&corpus::competition(DEFINITION)).await;
    let team = test.team("red").await;
    test.start_worker();
    let acknowledged = Arc::new(AtomicU64::new(0));
    let uploads = tokio::spawn({
        let acknowledged = acknowledged.clone();
        async move {
            for seed in 1.. {
                team.submit(OPEN, &corpus::sentences(seed)).await;
                acknowledged.store(seed, Ordering::SeqCst);
            }
        }
    });
    let mut backups = Vec::new();
    for least in [2, 5, 8] {
        while acknowledged.load(Ordering::SeqCst) < least {
            assert!(!uploads.is_finished());
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
        backups.push((acknowledged.load(Ordering::SeqCst), save(&place).await));
    }
    uploads.abort();

    for (acknowledged, (path, summary)) in backups {
        let uploads = summary.files - 1;
        assert!(uploads >= acknowledged && summary.missing_files == 0, "{summary:?}");
        let target = Place::local();
        restore(&target, &path).await.unwrap();
        let restored = target.serve().await;
        // The first worker's leases run out.
        restored.advance(60);
        restored.score().await;
        let organizer = restored.as_client(&organizer);
        for id in 1..=uploads {
            let submission = organizer.get(&format!("/api/v1/submissions/{id}")).await.ok();
            assert_eq!(submission["entries"][0]["status"], "scored");
        }
    }
}

#[tokio::test]
async fn a_damaged_backup_is_refused_before_anything_is_written() {
    let place = Place::local();
    campaign(&place.serve().await).await;
    let (path, _) = save(&place).await;
    let whole = std::fs::read(&path).unwrap();
    let find = |text: &str| whole.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
    let changed = |position: usize| {
        let mut content = whole.clone();
        content[position] ^= 1;
        content
    };
    const HEADER: usize = 512;
    let cases = [
        (changed(find("rows/results/") + HEADER), "damaged"),
        (changed(find("files/uploads/") + HEADER + 40), "damaged"),
        (changed(find("files/uploads/") + 20), "damaged"),
        (changed(find("\"users\": ") + 9), "damaged"),
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (whole[..find("summary.json")].to_vec(), "cut short"),
        (changed(find("\"format\": 1") + 10), "restore it with release \"0."),
        (changed(find("\"schema\": ") + 11), "restore it with release \"0."),
        (write_zip(&corpus::all(1)), "is not a backup"),
        (Vec::new(), "is not a backup"),
    ];
    let target = Place::local();
    for (content, expected) in cases {
        std::fs::write(&path, content).unwrap();
        let error = restore(&target, &path).await.unwrap_err();
        assert!(error.contains(expected), "{error}");
        assert!(!target.path("data").exists());
    }
}

#[tokio::test]
async fn a_restore_refuses_a_database_or_file_store_that_is_in_use() {
    let place = Place::shared().await;
    let test = place.serve().await;
    let (_, team, waiting) = campaign(&test).await;
    let (path, saved) = save(&place).await;
    assert!(restore(&place, &path).await.unwrap_err().starts_with("the file store is not empty"));

    let mut elsewhere = place.settings();
    elsewhere.storage_url = Some(format!("file://{}", place.path("other-files").display()));
    let error = backup::restore(&elsewhere, &path, &CancellationToken::new()).await.unwrap_err();
    assert!(error.to_string().starts_with("the database is not empty"), "{error:#}");
    team.get(&waiting).await.ok();
    assert_eq!(save(&place).await.1, saved);
}

#[cfg(unix)]
#[tokio::test]
async fn a_restore_that_fails_or_is_stopped_leaves_the_target_ready_for_another() {
    let place = Place::local();
    campaign(&place.serve().await).await;
    let (path, saved) = save(&place).await;

    // The competition's file can be written, and the uploads cannot.
    let target = Place { storage_url: None, ..Place::shared().await };
    let uploads = target.path("data/files/uploads");
    std::fs::create_dir_all(target.path("data/files")).unwrap();
    std::os::unix::fs::symlink(target.path("nowhere"), &uploads).unwrap();
    let error = restore(&target, &path).await.unwrap_err();
    assert!(error.starts_with("nothing was restored: "), "{error}");
    assert!(target.path("data/files/competitions").exists());
    assert!(Blobs::open(&target.path("data"), None).unwrap().is_empty().await.unwrap());
    std::fs::remove_file(uploads).unwrap();

    let stop = CancellationToken::new();
    stop.cancel();
    let error = backup::restore(&target.settings(), &path, &stop).await.unwrap_err();
    assert_eq!(format!("{error:#}"), "nothing was restored: interrupted");
    assert_eq!(restore(&target, &path).await.unwrap(), saved);
}

#[tokio::test]
async fn a_backup_has_the_files_of_active_learning() {
    let place = Place::shared().await;
    let test = place.serve().await;
    test.host(&active::competition()).await;
    let step = write_zip(&active::documents(20..23, false));
    let team = test.team("red").await;
    team.post_file(&format!("{OPEN}/active/tags/predictions/2"), "run.zip", &step, &[]).await.ok();
    assert_eq!(save(&place).await.1.files, 2);
}

#[tokio::test]
async fn a_nul_in_sqlite_does_not_bar_the_move_to_postgres() {
    let (place, target) = (Place::local(), Place::shared().await);
    let test = place.serve().await;
    announce(&test.host(&corpus::competition(DEFINITION)).await).await;
    let Db::Sqlite { writer, .. } = &test.app.db else { panic!("a local place has SQLite") };
    sqlx::raw_sql("UPDATE announcements SET title = 'a' || char(0) || 'b'").execute(writer).await.unwrap();
    restore(&target, &save(&place).await.0).await.unwrap();
    let restored = target.serve().await;
    let listed = restored.visitor.get(&format!("{COMPETITION}/announcements")).await.ok();
    let expected = if target.database_url.is_some() { "a\u{fffd}b" } else { "a\0b" };
    assert_eq!(listed["announcements"][0]["title"], expected);
}

/// A key in a column of another name would be left out of backups, and its file removed as unused.
#[tokio::test]
async fn every_key_is_in_a_column_that_backups_and_the_clean_up_know() {
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/server/src/store");
    let mut fields = Vec::new();
    for path in store.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        for line in std::fs::read_to_string(&path).unwrap().lines().filter(|line| !line.contains(" let ")) {
            // Rows are read into fields by their names, and arguments are named like their columns.
            let named = line.split([',', '(', ')']).filter(|part| part.contains("BlobKey"));
            let names = named.filter_map(|part| part.split_once(": ")?.0.split_whitespace().last());
            fields.extend(names.map(|name| (path.file_name().unwrap().to_owned(), name.to_owned())));
        }
    }
    let tables = schema::tables(i64::MAX).await.unwrap();
    let columns: Vec<_> = tables.iter().flat_map(|table| &table.columns).map(|column| &column.name).collect();
    assert!(fields.len() >= 5, "the search has stopped finding the fields: {fields:?}");
    for (file, field) in fields {
        assert!(
            schema::holds_keys(&field) && columns.contains(&&field),
            "{file:?}: name {field} `blob` or `*_blob`"
        );
    }
}
