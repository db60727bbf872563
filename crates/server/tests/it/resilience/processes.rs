//! What one process does, the other knows. No events pass between them, as when PostgreSQL's are lost.

use axum::http::StatusCode;
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tallyard::store::events::Event;

use super::eventually;
use crate::support::client::column;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD};
use crate::support::{BLIND, COMPETITION, OPEN, TestApp};

#[tokio::test]
async fn a_cached_board_follows_what_another_process_does() {
    let (one, organizer) = TestApp::hosting().await;
    let other = one.beside(|_| {}).await;
    let order = async || column(&other.visitor.rows(OPEN, "sentences").await, "team");
    let (red, blue) = (one.team("red").await, one.team("blue").await);
    let withdrawn = blue.submit(OPEN, &corpus::sentences(7)).await;
    one.score().await;
    assert_eq!(order().await, json!(["blue"]));

    red.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;
    one.score().await;
    assert_eq!(order().await, json!(["red", "blue"]));

    let fixed = corpus::competition_with_gold(DEFINITION, 7, BLIND_GOLD);
    organizer.put_zip(COMPETITION, &fixed).await.refused(409, "rescore_needed");
    one.score().await;
    organizer.act(&format!("{COMPETITION}/revisions/2/activate?rescore=true")).await.ok();
    assert_eq!(order().await, json!(["blue", "red"]));
    assert_eq!(other.visitor.rows(OPEN, "sentences").await, one.visitor.rows(OPEN, "sentences").await);

    blue.act(&format!("{withdrawn}/entries/sentences/withdraw")).await.done();
    assert_eq!(order().await, json!(["red"]));
}

#[tokio::test]
async fn a_release_by_hand_or_by_time_holds_in_every_process() {
    for timed in ["", "release = 2030-04-02"] {
        let (one, organizer) = TestApp::hosting_as(&format!("{DEFINITION}{timed}")).await;
        let team = one.team("red").await;
        let submission = team.submit(BLIND, &corpus::sentences(BLIND_GOLD)).await;
        one.score().await;
        let elsewhere = one.beside(|_| {}).await.as_client(&team);
        let score = async || elsewhere.get(&submission).await.ok()["entries"][0]["scores"]["f1"].clone();
        assert_eq!(score().await, json!(null));
        one.set_time("2030-04-03T00:00:00Z");
        if timed.is_empty() {
            assert_eq!(score().await, json!(null));
            organizer.act(&format!("{BLIND}/release")).await.done();
        }
        assert_eq!(score().await, 1.0);
    }
}

#[tokio::test]
async fn quotas_rate_limits_retries_and_tokens_are_shared() {
    let one = super::hosting_with(|limits| limits.dry_runs.hits = 1).await;
    let here = one.team("red").await;
    let there = one.beside(|_| {}).await.as_client(&here);
    let files = corpus::sentences(100);

    here.upload_with(BLIND, "?dry_run=true", &files, &[]).await.ok();
    there.upload_with(BLIND, "?dry_run=true", &files, &[]).await.refused(429, "rate_limited");

    let [first, retry] = [&here, &there].map(|client| client.with_header("idempotency-key", "once"));
    let (first, retry) = tokio::join!(first.submit(BLIND, &files), retry.submit(BLIND, &files));
    assert_eq!(first, retry);

    let racers = [&here, &there].into_iter().cycle().zip(0..12);
    let racers =
        racers.map(|(client, seed)| async move { client.upload(BLIND, &corpus::sentences(seed)).await });
    let replies = futures_util::future::join_all(racers).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == StatusCode::CREATED).count(), 4);
    assert_eq!(there.used(BLIND).await, json!([5, 0, 0]));

    let token = there.get("/api/v1/me/credentials").await.ok()["credentials"][0]["id"].clone();
    here.delete(&format!("/api/v1/me/credentials/{token}")).await.done();
    there.get("/api/v1/me/credentials").await.refused(401, "invalid_token");
}

#[tokio::test]
async fn a_waiting_request_gets_the_score_from_another_process_s_worker() {
    let (web, _) = TestApp::hosting().await;
    web.beside(|_| {}).await.start_worker();
    let reply =
        web.team("red").await.upload_with(OPEN, "?wait=true", &corpus::sentences(OPEN_GOLD), &[]).await;
    assert_eq!(reply.expect(StatusCode::CREATED)["entries"][0]["scores"]["f1"], 1.0);
}

#[tokio::test]
async fn events_flow_again_after_postgresql_has_dropped_the_listener() {
    let sender = TestApp::new().await;
    let Some(url) = sender.app.settings.database_url.clone() else { return };
    let name = tallyard::secret::random_code();
    let named = format!("{url}&application_name={name}");
    let app = sender.beside(|settings| settings.database_url = Some(named)).await.app;
    let relaying = app.clone();
    tokio::spawn(async move { relaying.events.relay(&relaying.db).await });
    let is_heard = async || {
        let (mut events, heard) = (app.events.subscribe(), std::cell::Cell::new(false));
        sender.app.events.commit_with(sender.app.db.begin().await.unwrap(), Event::JobQueued).await.unwrap();
        let note = |_| {
            heard.set(true);
            true
        };
        events.wait(note).await;
        heard.get()
    };
    eventually(&is_heard).await;

    let own = format!(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = '{name}'"
    );
    let mut connection = PgConnection::connect(&url).await.unwrap();
    assert!(!sqlx::raw_sql(AssertSqlSafe(own)).fetch_all(&mut connection).await.unwrap().is_empty());
    eventually(&is_heard).await;
}
