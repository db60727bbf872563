use std::time::Duration;

use axum::body::Body;
use axum::http::{Method, StatusCode, header};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::task::JoinHandle;

use super::{FORM, eventually, form, hosting_with, occupy};
use crate::support::{BLIND, Client, OPEN, Reply, corpus};

const KIB: usize = 1024;

fn start(client: &Client, body: impl Into<Body>) -> JoinHandle<Reply> {
    let (client, body) = (client.clone(), body.into());
    tokio::spawn(async move { client.send(Method::POST, &format!("{BLIND}/submissions"), FORM, body).await })
}

fn never_ending(bytes: usize) -> Body {
    Body::from_stream(stream::iter([std::io::Result::Ok(vec![b' '; bytes])]).chain(stream::pending()))
}

#[tokio::test]
async fn an_upload_that_waits_for_memory_until_after_the_close_is_on_time() {
    let test = hosting_with(|limits| limits.intake.usual_memory = KIB).await;
    let team = test.team("red").await;
    let memory = occupy(&test.app, KIB).await;
    test.set_time("2030-03-31T23:59:59Z");
    let upload = start(&team, form(0));
    eventually(async || test.app.intake.load() == (1, form(0).len())).await;
    test.set_time("2030-04-01T00:01:00Z");
    assert!(!upload.is_finished());
    drop(memory);
    assert_eq!(upload.await.unwrap().expect(StatusCode::CREATED)["received_at"], "2030-03-31T23:59:59Z");
    assert_eq!(test.app.intake.load(), (0, 0));
}

#[tokio::test]
async fn only_a_large_upload_waits_for_large_ones_and_not_for_ever() {
    let test = hosting_with(|limits| {
        (limits.intake.usual_bytes, limits.intake.large_memory) = (100 * KIB, 200 * KIB);
        limits.intake.longest_wait = Duration::from_millis(100);
    })
    .await;
    let team = test.team("red").await;
    let _memory = occupy(&test.app, 300 * KIB).await;
    let refused = start(&team, form(100 * KIB)).await.unwrap();
    refused.refused(503, "busy");
    assert_eq!(refused.headers[header::RETRY_AFTER], "10");
    assert_eq!(team.used(BLIND).await, json!([0, 0, 0]));
    start(&team, form(90 * KIB)).await.unwrap().expect(StatusCode::CREATED);
}

#[tokio::test]
async fn a_greedy_sender_is_refused_and_shuts_nobody_out() {
    let test = hosting_with(|limits| {
        (limits.intake.files_per_person, limits.intake.bytes_per_person) = (2, 500 * KIB);
        (limits.intake.spool_bytes, limits.intake.usual_bytes) = (400 * KIB, 100 * KIB);
    })
    .await;
    let (greedy, other) = (test.team("greedy").await, test.team("other").await);
    let first = start(&greedy, never_ending(400 * KIB));
    eventually(async || test.app.intake.load() == (1, 400 * KIB)).await;
    start(&greedy, form(100 * KIB)).await.unwrap().refused(429, "too_much_at_once");
    let second = start(&greedy, never_ending(0));
    eventually(async || test.app.intake.load().0 == 2).await;
    start(&greedy, form(0)).await.unwrap().refused(429, "too_much_at_once");

    start(&other, form(90 * KIB)).await.unwrap().expect(StatusCode::CREATED);
    start(&other, form(100 * KIB)).await.unwrap().refused(503, "busy");

    first.abort();
    second.abort();
    eventually(async || test.app.intake.load() == (0, 0)).await;
    start(&greedy, form(100 * KIB)).await.unwrap().expect(StatusCode::CREATED);
}

#[tokio::test]
async fn an_upload_that_unpacks_to_more_than_is_usual_is_scored_like_any_other() {
    let test = hosting_with(|limits| limits.intake.usual_unpacked_bytes = 100).await;
    let team = test.team("red").await;
    for seed in 0..20 {
        team.submit(OPEN, &corpus::sentences(seed)).await;
    }
    let submission = team.submit(OPEN, &corpus::sentences(corpus::OPEN_GOLD)).await;
    test.score().await;
    assert_eq!(team.get(&submission).await.ok()["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn long_forms_share_a_bounded_memory_that_short_ones_never_need() {
    let test = hosting_with(|limits| limits.intake.form_memory = 100 * KIB).await;
    let log_in = async |padding: usize| {
        let body = format!("{}{}", " ".repeat(padding), json!({"name": "nobody", "password": "wrong"}));
        test.visitor.send(Method::POST, "/api/v1/tokens", "application/json", body).await.status
    };
    let visitor = test.visitor.clone();
    let hoarder = tokio::spawn(async move {
        visitor.send(Method::POST, "/api/v1/tokens", "application/json", never_ending(100 * KIB)).await
    });
    tokio::task::yield_now().await;
    assert_eq!(log_in(70 * KIB).await, StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(log_in(0).await, StatusCode::UNAUTHORIZED);
    hoarder.abort();
    assert!(hoarder.await.is_err());
    assert_eq!(log_in(70 * KIB).await, StatusCode::UNAUTHORIZED);
}
