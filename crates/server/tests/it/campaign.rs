//! DeftEval's real timeline, played on generated data.

use serde_json::json;
use tallyard_competition::archive::write_zip;

use crate::support::client::column;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, merged};
use crate::support::{BLIND, COMPETITION, TestApp};

const PHASES: &str = r#"
[[phases]]
id = "open"
title = "Training"
opens = 2019-09-04
closes = 2020-03-13
gold = "gold/open"
feedback = "full"
counts = "best"

[[phases]]
id = "blind"
title = "Evaluation"
opens = 2020-02-19
closes = 2020-03-01
gold = "gold/blind"
quota = { total = 5 }
feedback = "none"

[phases.overrides.relations]
opens = 2020-03-02
closes = 2020-03-13
"#;

#[tokio::test]
async fn the_real_timeline_plays_through() {
    let subtasks = DEFINITION.split("[[phases]]").next().unwrap();
    let (test, organizer) = TestApp::hosting_as(&format!("timezone = \"AoE\"\n{subtasks}{PHASES}")).await;
    test.set_time("2020-02-19T11:59:59Z");
    let red = test.team("red").await;
    let defector = test.teammate("defector", &red).await;
    red.upload(BLIND, &corpus::sentences(1)).await.refused(403, "round_closed");
    red.get(&format!("{BLIND}/data/sentences/sample")).await.refused(403, "round_closed");

    // Subtasks 1 and 2 open side by side, while training goes on and subtask 3 waits.
    test.advance(1);
    red.submit(crate::support::OPEN, &corpus::all(1)).await;
    let early = red.upload(BLIND, &corpus::all(1)).await.refused(403, "round_closed");
    assert_eq!(column(&early["problems"], "subtask"), json!(["relations"]));
    for seed in [1, 2, 3, 4, BLIND_GOLD] {
        red.submit(BLIND, &corpus::sentences(seed)).await;
    }
    red.upload(BLIND, &corpus::sentences(6)).await.refused(429, "quota_exceeded");
    for seed in 1..=5 {
        let riding_along =
            red.submit(BLIND, &merged([corpus::sentences(BLIND_GOLD), corpus::tags(seed)])).await;
        assert_eq!(column(&red.get(&riding_along).await.ok()["entries"], "charged"), json!([false, true]));
    }
    assert_eq!(red.used(BLIND).await, json!([5, 5, 0]));

    defector.delete(&format!("{COMPETITION}/team")).await.done();
    defector
        .post(&format!("{COMPETITION}/teams"), json!({"name": "fresh start"}))
        .await
        .expect(201.try_into().unwrap());
    defector.upload(BLIND, &corpus::sentences(7)).await.refused(429, "quota_exceeded");

    // 1 March ends anywhere on Earth at noon UTC on 2 March.
    let blue = test.team("blue").await;
    test.set_time("2020-03-02T11:59:59.999999Z");
    let on_time = blue.submit(BLIND, &corpus::sentences(1)).await;
    test.set_time("2020-03-02T12:00:00Z");
    let late = write_zip(&corpus::sentences(2));
    for door in [format!("{BLIND}/submissions"), "/c/terms/submit/blind".to_owned()] {
        for query in ["", "?dry_run=true"] {
            let reply = blue.post_file(&format!("{door}{query}"), "run.zip", &late, &[]).await;
            assert_eq!(reply.status, 403, "{door}{query}");
            assert!(reply.text().contains("closed"), "{door}{query}");
        }
    }
    blue.submit(BLIND, &merged([corpus::sentences(1), corpus::relations(1)])).await;
    assert_eq!(blue.used(BLIND).await, json!([1, 0, 1]));

    test.set_time("2020-03-20T00:00:00Z");
    test.score().await;
    let entry = blue.get(&on_time).await.ok()["entries"][0].take();
    assert_eq!(
        [&entry["status"], &entry["scores"], &entry["counts"]],
        [&json!("scored"), &json!(null), &json!(null)]
    );
    assert_eq!(red.rows(BLIND, "sentences").await, json!([]));

    red.act(&format!("{BLIND}/release")).await.refused(403, "not_organizer");
    organizer.act(&format!("{BLIND}/release")).await.done();
    let rows = test.visitor.rows(BLIND, "sentences").await;
    assert_eq!(column(&rows, "team"), json!(["red", "blue"]));
    assert_eq!(rows[0]["scores"]["f1"], 1.0);
    assert_eq!(blue.get(&on_time).await.ok()["entries"][0]["scores"], rows[1]["scores"]);
    red.get(&format!("{BLIND}/data/sentences/gold")).await.refused(403, "gold_not_published");
}

#[tokio::test]
async fn a_timed_release_and_publication_of_gold_need_nobody() {
    let (test, _) =
        TestApp::hosting_as(&format!("{DEFINITION}release = 2030-04-02\npublish_gold = 2030-04-05")).await;
    test.team("red").await.submit(BLIND, &corpus::sentences(1)).await;
    test.score().await;
    let gold = format!("{BLIND}/data/sentences/gold");
    test.set_time("2030-04-01T12:00:00Z");
    assert_eq!(test.visitor.rows(BLIND, "sentences").await, json!([]));
    test.set_time("2030-04-03T12:00:00Z");
    assert_eq!(test.visitor.rows(BLIND, "sentences").await[0]["team"], "red");
    test.visitor.get(&gold).await.refused(403, "gold_not_published");
    test.set_time("2030-04-06T12:00:00Z");
    assert_eq!(test.visitor.get(&gold).await.unzipped(), corpus::sentences(BLIND_GOLD));
}
