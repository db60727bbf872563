use serde_json::json;
use tallyard::worker;

use crate::support::client::column;
use crate::support::{BLIND, COMPETITION, OPEN, TestApp, corpus};

#[tokio::test]
async fn a_job_whose_worker_died_is_taken_over_by_another_process() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let submission = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    worker::claim(&test.app).await.unwrap().unwrap();

    let other = test.second_process().await;
    assert!(!worker::work_once(&other).await.unwrap(), "the lease still holds");
    test.advance(6);
    assert!(worker::work_once(&other).await.unwrap());
    assert_eq!(team.get(&submission).await.ok()["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn uploads_show_their_place_in_the_queue() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    team.submit(OPEN, &corpus::sentences(1)).await;
    let second = team.submit(OPEN, &corpus::sentences(2)).await;
    assert_eq!(team.get(&second).await.ok()["queue_position"], 2);
    let list = team.get(&format!("{COMPETITION}/team/submissions")).await.ok();
    assert_eq!(column(&list["submissions"], "queue_position"), json!([2, 1]));
    worker::work_once(&test.app).await.unwrap();
    assert_eq!(team.get(&second).await.ok()["queue_position"], 1);
    test.score().await;
    assert_eq!(team.get(&second).await.ok()["queue_position"], json!(null));
}

#[tokio::test]
async fn a_scorer_that_panics_fails_its_entry_at_once_and_costs_nothing() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let submission = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    assert!(worker::work_once_with(&test.app, |_| panic!("the gold's label is 1")).await.unwrap());

    let answer = team.get(&submission).await.ok();
    let entry = &answer["entries"][0];
    assert_eq!([&entry["status"], &entry["charged"]], [&json!("failed"), &json!(false)]);
    assert!(entry["note"].as_str().unwrap().starts_with("The server could not score this entry."));
    assert!(!answer.to_string().contains("label is 1"));
    assert_eq!(team.used(OPEN).await, json!([0, 0, 0]));
    test.advance(3600);
    assert!(!worker::work_once(&test.app).await.unwrap(), "the job is gone");

    let again = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    test.score().await;
    assert_eq!(team.get(&again).await.ok()["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn a_job_that_keeps_failing_ends_with_a_reason_and_costs_nothing() {
    let test = TestApp::with(|settings| {
        (settings.limits.job_attempts, settings.limits.scoring_failures.hits) = (2, 1)
    })
    .await;
    test.host(&corpus::competition(corpus::DEFINITION)).await;
    let team = test.team("red").await;
    let submission = team.submit(BLIND, &corpus::sentences(1)).await;
    std::fs::remove_dir_all(test.app.settings.data.join("files/uploads")).unwrap();

    let other = test.second_process().await;
    for _ in 0..3 {
        assert_eq!(team.get(&submission).await.ok()["entries"][0]["status"], "queued");
        assert!(worker::work_once(&other).await.unwrap());
        test.advance(60);
    }
    let entry = &team.get(&submission).await.ok()["entries"][0];
    assert_eq!([&entry["status"], &entry["charged"]], [&json!("failed"), &json!(false)]);
    assert!(entry["note"].as_str().unwrap().starts_with("The server could not score this entry."));
    assert_eq!(team.used(BLIND).await, json!([0, 0, 0]));

    team.upload(BLIND, &corpus::sentences(1)).await.refused(429, "rate_limited");
    test.advance(3600);
    team.submit(BLIND, &corpus::sentences(1)).await;
    assert_eq!(team.used(BLIND).await, json!([1, 0, 0]));
}

#[tokio::test]
async fn an_upload_of_the_last_second_counts_however_long_it_waits() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    test.set_time("2030-03-31T23:59:59Z");
    team.submit(BLIND, &corpus::sentences(corpus::BLIND_GOLD)).await;
    test.set_time("2030-04-07T00:00:00Z");
    test.score().await;
    let row = &organizer.rows(BLIND, "sentences").await[0];
    assert_eq!([&row["rank"], &row["submitted_at"]], [&json!(1), &json!("2030-03-31T23:59:59Z")]);
}
