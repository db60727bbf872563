use std::io::{BufRead, BufReader};
use std::process::Stdio;

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};
use tallyard::http;

use crate::support::process::Installation;
use crate::support::{BLIND, Client, TestApp, corpus};

async fn metrics(test: &TestApp) -> String {
    Client::new(http::monitoring_router(&test.app)).get("/metrics").await.text()
}

#[tokio::test]
async fn metrics_count_by_route_and_name_nobody() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("crimson").await;
    team.submit(BLIND, &corpus::sentences(1)).await;
    test.score().await;
    team.submit(BLIND, &corpus::sentences(2)).await;
    team.upload(BLIND, &corpus::file("notes.txt", "nothing")).await.refused(422, "invalid_layout");
    assert_eq!(team.send(Method::from_bytes(b"CRIMSON").unwrap(), "/crimson", "", ()).await.status, 404);
    assert_eq!(team.get("/metrics").await.status, 404);
    test.advance(90);

    let text = metrics(&test).await;
    for line in [
        r#"tallyard_request_seconds_count{method="POST",route="/api/v1/competitions/{slug}/phases/{phase}/submissions",status="201"} 2"#,
        r#"tallyard_request_seconds_count{method="other",route="none",status="404"} 1"#,
        r#"tallyard_uploads_total{outcome="accepted"} 2"#,
        r#"tallyard_uploads_total{outcome="refused"} 1"#,
        r#"tallyard_job_seconds_count{outcome="finished"} 1"#,
        "tallyard_queued_uploads 1.0",
        "tallyard_oldest_job_seconds 90.0",
        "tallyard_database_up 1.0",
        "# EOF",
    ] {
        assert!(text.lines().any(|found| found == line), "{line} is not in\n{text}");
    }
    assert_eq!(text.contains("\nprocess_resident_memory_bytes "), cfg!(target_os = "linux"));
    assert!(!["crimson", "terms", "blind"].iter().any(|name| text.to_lowercase().contains(name)), "{text}");
}

#[tokio::test]
async fn every_answer_has_its_own_id_and_the_protective_headers() {
    let test = TestApp::with(|settings| settings.public_url = "https://tallyard.test".to_owned()).await;
    let stranger = test.visitor.with_header("sec-fetch-site", "cross-site");
    let mut ids = std::collections::HashSet::new();
    for reply in [
        test.visitor.get("/").await,
        test.visitor.get("/readyz").await,
        test.visitor.get("/nothing").await,
        test.visitor.get("/api/v1/me").await,
        stranger.post("/api/v1/users", json!({})).await,
    ] {
        assert!(ids.insert(reply.headers["x-request-id"].clone()));
        assert!(reply.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
        assert_eq!(reply.headers["x-content-type-options"], "nosniff");
        assert_eq!(reply.headers["strict-transport-security"], "max-age=31536000");
    }
    let plain = TestApp::new().await.visitor.get("/").await;
    assert!(!plain.headers.contains_key("strict-transport-security"));
}

#[tokio::test]
async fn the_fullest_json_log_has_request_ids_and_no_secret() {
    const SECRET: &str = "kept-from-the-log";
    let installation = Installation::new().await;
    let token = installation.add_user("admin", "admin");
    let log = installation.folder().join("log");
    let mut command = installation.command(&["serve", "--log-format", "json"]);
    command
        .env("TALLYARD_LOG", "debug")
        .env("PGPASSWORD", SECRET)
        .stderr(std::fs::File::create(&log).unwrap());
    let server = Installation::launch(command);
    let (client, address) = (reqwest::Client::builder().no_proxy().build().unwrap(), &server.address);
    let mut ids = Vec::new();
    for request in [
        client.get(format!("{address}/reset/{SECRET}?code={SECRET}")),
        client.get(format!("{address}/{SECRET}")).bearer_auth(&token),
        client.post(format!("{address}/api/v1/tokens")).json(&json!({"name": SECRET, "password": SECRET})),
    ] {
        ids.push(request.send().await.unwrap().headers()["x-request-id"].to_str().unwrap().to_owned());
    }
    drop(server);

    let log = std::fs::read_to_string(log).unwrap();
    assert!(!log.contains(SECRET) && !log.contains(&token), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let route_of =
        |id: &String| lines.iter().find(|line| line["request_id"] == *id).unwrap()["route"].clone();
    assert_eq!(ids.iter().map(route_of).collect::<Vec<_>>(), ["/reset/{link}", "none", "/api/v1/tokens"]);
}

#[tokio::test]
async fn a_failed_start_does_not_repeat_the_password_of_the_database() {
    let installation = Installation::new().await;
    for url in [
        "postgres://a:hush@127.0.0.1:port/a",
        "postgres://a:hush@127.0.0.1:0/a?sslmode=odd",
        "my://a:hush@127.0.0.1:0",
    ] {
        let output = installation.command(&["worker", "--database-url", url]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.starts_with("error: ") && !message.contains("hush"), "{message}");
    }
}

#[tokio::test]
async fn a_worker_tells_of_its_health_where_it_is_asked_to() {
    let installation = Installation::new().await;
    let mut command = installation.command(&["worker", "--metrics-listen", "127.0.0.1:0"]);
    let mut worker = command.env("TALLYARD_LOG", "tallyard=info").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(worker.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = log.find_map(|line| Some(line.split_once("metrics are at ")?.1.to_owned())).unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let ready = client.get(address.replace("/metrics", "/readyz")).send().await;
    let text = async { client.get(&address).send().await?.text().await }.await;
    worker.kill().unwrap();
    worker.wait().unwrap();
    assert_eq!(ready.unwrap().status(), StatusCode::OK);
    assert!(text.unwrap().contains("\ntallyard_queued_uploads 0.0\n"));
}
