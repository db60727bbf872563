//! The API answers as its OpenAPI document says.

use std::collections::HashSet;

use axum::http::header;

use crate::support::routes::addresses;
use crate::support::{OPEN, TestApp, corpus};

#[tokio::test]
async fn every_answer_to_a_get_has_a_documented_status_and_media_type() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::all(1)).await;
    test.score().await;

    let document = organizer.get("/api/v1/openapi.json").await.ok();
    let mut seen = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        let Some(operation) = item.get("get") else { continue };
        for address in addresses(path) {
            let reply = organizer.get(&address).await;
            let status = if reply.status.is_client_error() { "4XX" } else { reply.status.as_str() };
            let media = reply.headers[header::CONTENT_TYPE].to_str().unwrap().split(';').next().unwrap();
            let documented = &operation["responses"][status]["content"];
            assert!(documented.get(media).is_some(), "{address} answers {status} as {media}");
            seen.push(media.to_owned());
        }
    }
    for media in ["text/csv", "text/x-tex", "text/markdown", "image/svg+xml", "application/zip"] {
        assert!(seen.iter().any(|one| one == media), "no answer was {media}");
    }
}

#[tokio::test]
async fn no_two_operations_have_the_same_id() {
    let document = TestApp::new().await.visitor.get("/api/v1/openapi.json").await.ok();
    let mut ids = HashSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for operation in item.as_object().unwrap().values() {
            let id = operation["operationId"].as_str().unwrap();
            assert!(ids.insert(id), "{id} of {path} is taken");
        }
    }
}
