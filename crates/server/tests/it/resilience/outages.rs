use std::fs;

use axum::http::{StatusCode, header};
use serde_json::json;
use tallyard::store::db::Db;

use super::eventually;
use crate::support::{BLIND, OPEN, TestApp, corpus};

#[tokio::test]
async fn without_its_database_a_server_is_alive_but_not_ready_and_says_so() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    assert_eq!(team.get("/readyz").await.ok(), json!({"database": true, "store": true, "draining": false}));
    match &test.app.db {
        Db::Sqlite { readers: pool, .. } => pool.close().await,
        Db::Postgres(pool) => pool.close().await,
    }

    let reply = team.upload(BLIND, &corpus::sentences(1)).await;
    let problem = reply.refused(503, "unavailable");
    assert_eq!(reply.headers["x-request-id"], problem["request_id"].as_str().unwrap());
    assert_eq!(reply.headers[header::RETRY_AFTER], "5");
    let page = team.get("/c/terms").await;
    assert!(page.html(503).contains(page.headers["x-request-id"].to_str().unwrap()));
    assert_eq!(team.get("/healthz").await.status, StatusCode::OK);
    eventually(async || team.get("/readyz").await.status == StatusCode::SERVICE_UNAVAILABLE).await;
}

#[tokio::test]
async fn an_outage_of_the_store_refuses_new_uploads_and_only_delays_the_accepted() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let submission = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    let worker = test.beside(|settings| settings.limits.job_attempts = 1).await;
    let [uploads, aside] = ["files/uploads", "aside"].map(|name| test.app.settings.data.join(name));
    fs::rename(&uploads, &aside).unwrap();
    fs::write(&uploads, "no folder").unwrap();

    team.upload(BLIND, &corpus::sentences(1)).await.refused(503, "not_accepted");
    assert_eq!(team.used(BLIND).await, json!([0, 0, 0]));
    for _ in 0..5 {
        assert!(tallyard::worker::work_once(&worker.app).await.unwrap());
        test.advance(3600);
    }

    fs::remove_file(&uploads).unwrap();
    fs::rename(&aside, &uploads).unwrap();
    worker.score().await;
    assert_eq!(team.get(&submission).await.ok()["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn a_computation_that_panics_frees_its_core_and_is_not_quoted() {
    let test = TestApp::new().await;
    for _ in 0..=tallyard::app::cores() {
        let error = test.app.compute(|| assert_eq!("gold", "guess")).await.unwrap_err();
        assert_eq!(format!("{error:#}"), "a task panicked");
    }
    assert_eq!(test.app.compute(|| 1).await.unwrap(), 1);
}
