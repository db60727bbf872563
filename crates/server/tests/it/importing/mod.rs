//! Importing bundles by the command line, the API and the browser. `crates/import` tests what they become.

mod bundles;
mod confined;

use std::path::Path;
use std::process::Command;

use axum::http::{Method, StatusCode};
use serde_json::json;
use tallyard::store::users::Role;
use tallyard_competition::archive::{self, Limits};
use tallyard_scorer::Files;
use tempfile::TempDir;

use crate::programs::with_a_worker;
use crate::support::page::{assert_shows, text_of};
use crate::support::{COMPETITION, Client, Reply};

async fn post(client: &Client, query: &str, bundle: &Files) -> Reply {
    client
        .send(Method::POST, &format!("/api/v1/imports{query}"), "application/zip", archive::write_zip(bundle))
        .await
}

/// Imports into `place/out`. Whether that succeeded, and all that was printed.
fn import_command(place: &Path, bundle: &Files, options: &[&str]) -> (bool, String) {
    std::fs::write(place.join("bundle.zip"), archive::write_zip(bundle)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tallyard"));
    let output =
        command.args(["import", "bundle.zip", "out"]).args(options).current_dir(place).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn written(place: &Path) -> Files {
    archive::read_path(&place.join("out"), &Limits::competition()).unwrap()
}

#[test]
fn the_command_writes_a_folder_prints_the_report_checks_and_never_overwrites() {
    let place = TempDir::new().unwrap();
    let (is_done, printed) = import_command(place.path(), &bundles::codalab(), &["--slug", "birds"]);
    assert!(is_done, "{printed}");
    for words in [
        "Blind closes: 2030-04-01 12:00 +02:00 (2030-04-01 10:00 UTC), written \"2030-04-01 12:00:00+02:00\"",
        "there is no forum",
        "Wrote the CodaLab competition \"birds\" to out",
        "blind/main: from 2030-03-20 00:00 UTC until 2030-04-01 10:00 UTC",
        "0 errors",
    ] {
        assert!(printed.contains(words), "{words:?} is not in {printed}");
    }
    let before = written(place.path());
    assert!(printed.as_bytes().starts_with(before.get("import-report.txt").unwrap()));

    let (is_done, printed) = import_command(place.path(), &bundles::codabench(), &[]);
    assert!(!is_done && printed.contains("out is not an empty folder"), "{printed}");
    assert_eq!(written(place.path()), before);
}

#[test]
fn the_command_writes_nothing_for_a_refusal_and_fails_with_the_check() {
    let place = TempDir::new().unwrap();
    let (is_done, printed) = import_command(place.path(), &bundles::with_code(), &[]);
    assert!(
        !is_done && printed.contains("competition.yaml:6: `ingestion_program`: this bundle takes code"),
        "{printed}"
    );
    assert!(!place.path().join("out").exists());

    let lacking = bundles::with_code().filter(|name| !name.starts_with("practice/"));
    let (is_done, printed) = import_command(place.path(), &lacking, &["--results-only"]);
    assert!(!is_done && printed.contains("there is no file at \"gold/open\""), "{printed}");
    assert!(written(place.path()).get("competition.toml").is_some());
}

#[tokio::test]
async fn the_api_makes_a_draft_for_organizers_and_replaces_nothing() {
    let test = with_a_worker().await;
    let (organizer, other) =
        (test.user("first", Role::Organizer).await, test.user("ada", Role::Participant).await);
    post(&other, "", &bundles::codabench()).await.refused(403, "not_organizer");

    let draft = post(&organizer, "", &bundles::codabench()).await.expect(StatusCode::CREATED);
    assert_eq!([&draft["slug"], &draft["report"]["platform"]], [&json!("terms"), &json!("Codabench")]);
    assert_eq!(draft["report"]["dates"][0]["understood"], "2030-01-02 00:00 UTC");
    organizer.get(COMPETITION).await.ok();
    other.get(COMPETITION).await.refused(404, "not_found");

    post(&organizer, "", &bundles::codalab()).await.refused(409, "slug_taken");
    assert_eq!(
        post(&organizer, "?slug=Birds", &bundles::codalab()).await.expect(StatusCode::CREATED)["slug"],
        "birds"
    );
}

#[tokio::test]
async fn the_api_says_why_a_bundle_is_refused() {
    let test = with_a_worker().await;
    let organizer = test.user("first", Role::Organizer).await;
    let refusal = post(&organizer, "", &bundles::with_code()).await.refused(422, "invalid_bundle");
    assert_eq!(
        [&refusal["problems"][0]["file"], &refusal["problems"][0]["line"]],
        [&json!("competition.yaml"), &json!(6)]
    );

    let lacking = bundles::codalab().filter(|name| name != "test.zip");
    let refusal = post(&organizer, "", &lacking).await.refused(422, "invalid_competition");
    assert!(
        refusal["problems"].to_string().contains("is not in the bundle, so the check fails"),
        "{refusal}"
    );
    post(&organizer, "?slug=a/b", &bundles::codalab()).await.refused(422, "invalid_competition");
    post(&organizer, "?results_only=true", &bundles::with_code()).await.expect(StatusCode::CREATED);
}

#[tokio::test]
async fn the_browser_leads_to_the_draft_which_shows_its_report_until_it_is_listed() {
    let test = with_a_worker().await;
    let organizer = test.user("first", Role::Organizer).await;
    assert!(organizer.page("/new").await.contains("href=\"/new/import\""));
    let refused = organizer
        .post_file("/new/import", "b.zip", &archive::write_zip(&bundles::with_code()), &[("slug", "owls")])
        .await;
    assert_shows(&refused.html(422), &["The bundle was not imported.", "takes code submissions"]);
    assert!(refused.text().contains("value=\"owls\""));

    let reply = organizer
        .post_file("/new/import", "b.zip", &archive::write_zip(&bundles::codalab()), &[("slug", "")])
        .await;
    assert_eq!(reply.redirect(), "/c/terms/manage/edit");
    let report = [
        "Imported from CodaLab",
        "To decide 1",
        "in \"<sample>.txt\"",
        "Blind closes 2030-04-01 12:00 +02:00",
    ];
    assert_shows(&organizer.follow(&reply).await, &report);

    let mut folder = organizer.get(&format!("{COMPETITION}/revisions/1/folder")).await.unzipped();
    let source =
        String::from_utf8_lossy(folder.get("competition.toml").unwrap()).replace("\"draft\"", "\"public\"");
    folder.insert("competition.toml", source);
    organizer.put_zip(COMPETITION, &folder).await.ok();
    assert!(!text_of(&organizer.page("/c/terms/manage/edit").await).contains("Imported from"));
    assert_shows(&test.visitor.page("/c/terms").await, &["Name each bird."]);
    let download = test.team("red").await.get(&format!("{COMPETITION}/data")).await.unzipped();
    assert_eq!(download.names().collect::<Vec<_>>(), ["starting_kit/hints.txt"]);
}
