//! A start against a store that is wrongly set up, or away. The store is a stand-in on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::support::process::Installation;

const KEYS: [(&str, &str); 3] = [
    ("AWS_ACCESS_KEY_ID", "key"),
    ("AWS_SECRET_ACCESS_KEY", "secret-of-the-test"),
    ("AWS_ALLOW_HTTP", "true"),
];

/// Starts a worker against a store that gives every request this answer, or none. Returns its error, and how many
/// requests it made.
async fn failed_start(variables: &[(&str, &str)], answer: Option<&'static str>) -> (String, usize) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            counter.fetch_add(1, Ordering::SeqCst);
            assert_ne!(stream.read(&mut [0; 4096]).await.unwrap(), 0);
            let Some(answer) = answer else { return std::future::pending().await };
            stream.write_all(answer.as_bytes()).await.unwrap();
        }
    });
    let installation = Installation::new().await;
    let mut command = installation.command(&["worker", "--storage-url", "s3://bucket/prefix"]);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
        command.env_remove(name);
    }
    // Even a client that looked for keys of its own would reach nothing but the stand-in.
    command.env("AWS_ENDPOINT", &endpoint).env("AWS_METADATA_ENDPOINT", &endpoint).env("NO_PROXY", "*");
    command.envs(variables.iter().copied());
    let output = tokio::process::Command::from(command).output().await.unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && !error.contains("secret-of-the-test"), "{error}");
    (error, requests.load(Ordering::SeqCst))
}

#[tokio::test]
async fn missing_settings_are_named_before_any_request() {
    let needs_keys = "error: S3 storage needs the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY\n";
    let needs_consent =
        "error: AWS_ENDPOINT is not encrypted; on a private network, set AWS_ALLOW_HTTP=true\n";
    for (variables, expected) in
        [(&KEYS[2..], needs_keys), (&KEYS[1..], needs_keys), (&KEYS[..2], needs_consent)]
    {
        assert_eq!(failed_start(variables, Some("")).await, (expected.to_owned(), 0));
    }
}

#[tokio::test]
async fn a_missing_bucket_stops_the_start() {
    let answer =
        "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n<Error><Code>NoSuchBucket</Code></Error>";
    let (error, requests) = failed_start(&KEYS, Some(answer)).await;
    assert!(error.starts_with("error: cannot read the S3 bucket; check that it exists"), "{error}");
    assert!(error.contains("NoSuchBucket") && requests == 1, "{error}");
}

#[tokio::test]
async fn a_store_that_fails_is_asked_at_most_four_times() {
    let answer = "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n";
    let (error, requests) = failed_start(&KEYS, Some(answer)).await;
    assert!(error.contains("503") && (2..=4).contains(&requests), "{requests} requests: {error}");
}

#[tokio::test]
async fn a_store_that_never_answers_is_given_up() {
    let (error, _) = failed_start(&KEYS, None).await;
    assert!(error.contains("no answer in 8 seconds"), "{error}");
}
