//! The binary as an operator runs it.

use std::io::{Read, Write};
use std::net::TcpStream;

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use tallyard_competition::archive::write_zip;

use crate::support::process::Installation;
use crate::support::{COMPETITION, OPEN, corpus};

async fn json(request: reqwest::RequestBuilder, token: &str) -> Value {
    request.bearer_auth(token).send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

#[tokio::test]
async fn an_acknowledged_upload_is_scored_after_the_server_is_killed() {
    let installation = Installation::new().await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let first = installation.start(&["serve", "--no-worker"]);
    let token = installation.add_user("organizer", "organizer");
    let address = &first.address;
    let folder = corpus::competition(&corpus::DEFINITION.replace("2030-01-01", "2020-01-01"));
    json(client.put(format!("{address}{COMPETITION}")).body(write_zip(&folder)), &token).await;
    json(client.post(format!("{address}{COMPETITION}/teams")).json(&json!({"name": "red"})), &token).await;
    let zip = Part::bytes(write_zip(&corpus::sentences(corpus::OPEN_GOLD))).file_name("run.zip");
    let upload = client.post(format!("{address}{OPEN}/submissions")).multipart(Form::new().part("file", zip));
    let accepted = json(upload, &token).await;
    assert_eq!(accepted["entries"][0]["status"], "queued");
    drop(first);

    let second = installation.start(&["serve"]);
    let scored = json(
        client.get(format!("{}/api/v1/submissions/{}?wait=true", second.address, accepted["id"])),
        &token,
    )
    .await;
    assert_eq!(scored["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn the_first_start_prints_a_link_that_makes_the_first_admin() {
    let installation = Installation::new().await;
    let mut server = installation.start(&["serve"]);
    let line = server.output.next().unwrap().unwrap();
    assert!(line.starts_with(&format!("Make the first admin at {}/setup/tly_", server.address)), "{line}");
}

#[tokio::test]
async fn add_user_refuses_a_name_that_is_taken() {
    let installation = Installation::new().await;
    assert!(installation.add_user("Red", "admin").starts_with("tly_"));
    let again = installation.command(&["admin", "add-user", "red"]).output().unwrap();
    assert!(!again.status.success() && again.stdout.is_empty());
    assert_eq!(String::from_utf8_lossy(&again.stderr), "error: The name \"red\" is taken.\n");
}

#[tokio::test]
async fn a_client_that_sends_everything_before_it_reads_still_gets_an_early_refusal() {
    const MIB: usize = 1024 * 1024;
    let installation = Installation::new().await;
    let server = installation.start(&["serve"]);
    let token = installation.add_user("organizer", "organizer");
    let chunk = vec![0; MIB];
    for (token, declared, code) in [("unknown", 64, "invalid_token"), (token.as_str(), 600, "too_large")] {
        let mut stream = TcpStream::connect(server.address.trim_start_matches("http://")).unwrap();
        let head = format!(
            "PUT {COMPETITION} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\
             Content-Length: {}\r\nConnection: close\r\n\r\n",
            declared * MIB
        );
        stream.write_all(head.as_bytes()).unwrap();
        for _ in 0..declared {
            stream.write_all(&chunk).unwrap();
        }
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.contains(code), "{answer}");
    }
}
