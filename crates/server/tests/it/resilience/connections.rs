//! Time limits and shutdown, over sockets on loopback.

use std::net::SocketAddr;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::json;
use tallyard::http;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::{FORM, eventually, form, hosting_with, occupy};
use crate::support::{BLIND, Client, TestApp, corpus};

const MOMENT: Duration = Duration::from_millis(200);

async fn listen(test: &TestApp) -> (SocketAddr, JoinHandle<()>) {
    let listener = http::listen("127.0.0.1:0").await.unwrap();
    let (app, address) = (&test.app, listener.local_addr().unwrap());
    let (router, limits) = (http::router(app).unwrap(), app.limits().clone());
    (address, tokio::spawn(http::serve(listener, router, limits, app.draining.clone())))
}

/// Sends only the head of an upload.
async fn announce(address: SocketAddr, team: &Client, query: &str, length: usize) -> TcpStream {
    let head = format!(
        "POST {BLIND}/submissions{query} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {}\r\n\
         Content-Type: {FORM}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n",
        team.header("authorization")
    );
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(head.as_bytes()).await.unwrap();
    stream
}

/// All that the server says before it hangs up.
async fn answer(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    timeout(Duration::from_secs(30), stream.read_to_string(&mut answer)).await.unwrap().unwrap();
    answer
}

#[tokio::test]
async fn a_client_that_falls_silent_is_hung_up_on() {
    let test = hosting_with(|limits| limits.client_patience = 5 * MOMENT).await;
    let (address, _) = listen(&test).await;
    let say = async |words: &str| {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(words.as_bytes()).await.unwrap();
        answer(stream).await
    };
    let (mute, halfway, idle) =
        tokio::join!(say(""), say("GET / HTTP/1.1\r\nHost"), say("GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"));
    assert!(mute.is_empty() && halfway.is_empty() && idle.ends_with("ok"), "{mute}{halfway}{idle}");
}

#[tokio::test]
async fn a_connection_past_the_limit_is_told_to_come_back() {
    let test = hosting_with(|limits| limits.connections = 2).await;
    let (address, _) = listen(&test).await;
    let connect = async || TcpStream::connect(address).await.unwrap();
    let ask = async |mut stream: TcpStream, connection: &str| {
        let request = format!("GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: {connection}\r\n\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        answer(stream).await
    };
    let (first, _second) = (connect().await, connect().await);
    let refusal = ask(connect().await, "keep-alive").await;
    assert!(refusal.starts_with("HTTP/1.1 503") && refusal.contains("retry-after"), "{refusal}");
    assert!(refusal.contains(r#""code":"busy""#), "{refusal}");

    assert!(ask(first, "close").await.ends_with("ok"));
    assert!(ask(connect().await, "close").await.ends_with("ok"));
}

#[tokio::test]
async fn a_body_that_only_trickles_is_refused_and_costs_nothing() {
    let test = hosting_with(|limits| limits.client_patience = 5 * MOMENT).await;
    let (team, (address, _)) = (test.team("red").await, listen(&test).await);
    let (mut reader, mut writer) = announce(address, &team, "", 100_000).await.into_split();
    tokio::spawn(async move {
        while writer.write_all(b" ").await.is_ok() {
            sleep(MOMENT).await;
        }
    });
    let mut status = [0; 12];
    timeout(Duration::from_secs(30), reader.read_exact(&mut status)).await.unwrap().unwrap();
    assert_eq!(&status, b"HTTP/1.1 408");
    assert_eq!((test.app.intake.load(), team.used(BLIND).await), ((0, 0), json!([0, 0, 0])));
}

#[tokio::test]
async fn a_slow_upload_may_take_longer_than_every_time_limit() {
    let limit = 15 * MOMENT;
    let test = TestApp::hosting().await.0;
    let team = test.team("red").await;
    let test = test
        .beside(|settings| (settings.limits.client_patience, settings.limits.answer_time) = (limit, limit))
        .await;
    let (address, _) = listen(&test).await;
    let body = form(400_000);
    let mut stream = announce(address, &team, "", body.len()).await;
    for piece in body.chunks(20_000) {
        sleep(MOMENT).await;
        stream.write_all(piece).await.unwrap();
    }
    let answer = answer(stream).await;
    assert!(answer.starts_with("HTTP/1.1 201"), "{answer}");
}

#[tokio::test]
async fn an_answer_that_is_overdue_says_no_more_than_is_known() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let unscored = team.submit(BLIND, &corpus::sentences(2)).await;
    let hasty = test
        .beside(|settings| (settings.limits.answer_time, settings.limits.intake.usual_memory) = (MOMENT, 32))
        .await;
    let team = hasty.as_client(&team);
    team.get(&format!("{unscored}?wait=true")).await.refused(503, "unavailable");
    let _memory = occupy(&hasty.app, 32).await;
    team.send(Method::POST, &format!("{BLIND}/submissions"), FORM, form(0))
        .await
        .refused(503, "outcome_unknown");
}

#[tokio::test]
async fn a_stopping_server_finishes_the_upload_in_hand_and_takes_no_other() {
    let (test, _) = TestApp::hosting().await;
    let (team, (address, server)) = (test.team("red").await, listen(&test).await);
    let idle = TcpStream::connect(address).await.unwrap();
    let body = form(0);
    let mut stream = announce(address, &team, "?wait=true", body.len()).await;
    eventually(async || test.app.intake.load().0 == 1).await;

    test.app.draining.cancel();
    assert_eq!(answer(idle).await, "");
    assert!(TcpStream::connect(address).await.is_err());
    assert_eq!(test.visitor.get("/readyz").await.expect(StatusCode::SERVICE_UNAVAILABLE)["draining"], true);
    assert!(!server.is_finished());
    stream.write_all(&body).await.unwrap();
    let answer = answer(stream).await;
    assert!(answer.starts_with("HTTP/1.1 201") && answer.contains(r#""status":"queued""#), "{answer}");
    server.await.unwrap();
}
