//! Programs that misbehave. Each would end by itself, and takes little, even if the sandbox let it be.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tallyard::worker;
use tallyard_sandbox::Limits;
use tokio_util::sync::CancellationToken;

use super::{ECHO, Hosted, assert_has};
use crate::programs::{EXPECTS, answer, competition, labels};
use crate::support::OPEN;

async fn hosting(script: &str, seconds: u64) -> Hosted {
    let limits = Limits {
        time: Duration::from_secs(seconds),
        memory: 64 << 20,
        processes: 20,
        disk: 8 << 20,
        output: 1 << 20,
        log: 1 << 20,
    };
    Hosted::with(&competition(EXPECTS, script), |settings| settings.programs.limits = limits).await
}

/// Runs the script under the real worker, with a built-in scorer's upload behind it.
async fn failure_of(script: &str, seconds: u64) -> (Value, Value) {
    let Hosted { test, organizer, team } = hosting(script, seconds).await;
    test.start_worker();
    let submission = team.submit(OPEN, &answer("1")).await;
    let native = team.upload_with(OPEN, "?wait=true", &labels(), &[]).await.expect(StatusCode::CREATED);
    assert_eq!(native["entries"][0]["scores"]["accuracy"], 1.0);

    let entry = team.get(&format!("{submission}?wait=true")).await.ok()["entries"][0].take();
    assert_eq!([&entry["status"], &entry["charged"]], [&json!("failed"), &json!(false)], "{entry}");
    (entry["note"].clone(), organizer.get(&format!("{submission}/entries/custom/run")).await.ok())
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_loop_is_stopped() {
    let (reason, _) = failure_of("timeout 20 sh -c 'while :; do :; done'", 1).await;
    assert_eq!(reason, "The scoring program was stopped, because it ran longer than its time limit of 1 s.");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn growing_memory_is_stopped() {
    let (reason, _) = failure_of("(head -c 300000000 /dev/zero; sleep 20) | tail -n 1 > /dev/null", 30).await;
    assert_has(&reason, "it needed more than 64 MiB of memory");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn many_processes_are_stopped() {
    let (reason, _) = failure_of("for each in $(seq 80); do sleep 20 & done; wait", 30).await;
    assert_has(&reason, "it started more than 20 processes");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn filling_the_disk_is_stopped() {
    let (reason, _) = failure_of("head -c 40000000 /dev/zero > /tmp/full; sleep 20", 30).await;
    assert_has(&reason, "it filled its 8 MiB of disk");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn endless_printing_is_stopped_and_its_log_is_cut() {
    let (reason, run) = failure_of("timeout 20 yes", 30).await;
    assert_has(&reason, "it printed more than its log can take");
    assert_has(&run["stdout"], " bytes left out]");
    assert!(run["stdout"].as_str().unwrap().len() < 140_000);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_file_outside_is_not_found() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&outside, "accuracy: 1").unwrap();
    let (_, run) = failure_of(&format!("cp {} $2/scores.txt", outside.path().display()), 30).await;
    assert_has(&run["cause"], "No such file or directory");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_listener_on_loopback_is_not_reached() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let (_, run) =
        failure_of(&format!("bash -c 'echo hello > /dev/tcp/127.0.0.1/{port}' && {ECHO}"), 30).await;
    assert_has(&run["stderr"], "connect: ");
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_busy_program_holds_up_no_built_in_scorer_and_goes_back_to_the_queue_at_shutdown() {
    let Hosted { test, team, .. } = hosting("sleep 50", 60).await;
    let stop = CancellationToken::new();
    let working = tokio::spawn(worker::run(test.app.clone(), stop.clone()));
    let submission = team.submit(OPEN, &answer("1")).await;
    while team.get(&submission).await.ok()["running"] == false {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let native = team.upload_with(OPEN, "?wait=true", &labels(), &[]).await.expect(StatusCode::CREATED);
    assert_eq!(native["entries"][0]["status"], "scored");
    assert_eq!(team.get(&submission).await.ok()["running"], true);

    stop.cancel();
    working.await.unwrap();
    // The clock stands still, so only a lease that was given back can be over.
    let waiting = team.get(&submission).await.ok();
    assert_eq!([&waiting["entries"][0]["status"], &waiting["running"]], [&json!("queued"), &json!(false)]);
}
