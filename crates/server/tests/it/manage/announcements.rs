use axum::http::StatusCode;
use serde_json::json;

use super::MANAGE;
use crate::support::client::column;
use crate::support::{COMPETITION, TestApp};

#[tokio::test]
async fn announcements_are_posted_edited_and_deleted() {
    let (test, organizer) = TestApp::hosting().await;
    let public =
        async || test.visitor.get(&format!("{COMPETITION}/announcements")).await.ok()["announcements"].take();
    organizer
        .order("announcements", json!({"title": " ", "markdown": "x"}))
        .await
        .refused(422, "empty_announcement");
    let text =
        json!({"title": "Gold fixed", "markdown": "Use **new** <TERM> tags. [x](javascript:alert(1))"});
    organizer.order("announcements", text.clone()).await.expect(StatusCode::CREATED);
    let html = "<p>Use <strong>new</strong> &lt;TERM&gt; tags. <a rel=\"noopener noreferrer\">x</a></p>\n";
    assert_eq!(public().await[0]["html"], html);

    let first = format!("{MANAGE}/announcements/1");
    test.advance(60);
    assert_eq!(organizer.put(&first, text).await.ok()["edited_at"], json!(null));
    organizer.put(&first, json!({"title": "Gold fixed again", "markdown": "Sorry."})).await.ok();
    assert_eq!(column(&public().await, "edited_at"), json!(["2030-03-10T12:01:00Z"]));

    organizer.delete(&first).await.done();
    assert_eq!(public().await, json!([]));
    assert_eq!(organizer.last_act().await[1], "Deleted the announcement \"Gold fixed again\"");
}

#[tokio::test]
async fn announcements_are_paged() {
    let (test, organizer) = TestApp::hosting().await;
    for number in 1..=21 {
        organizer
            .order("announcements", json!({"title": format!("News {number}"), "markdown": "x"}))
            .await
            .expect(StatusCode::CREATED);
    }
    let next = &test.visitor.get(&format!("{COMPETITION}/announcements")).await.ok()["next"];
    let older = test.visitor.get(&format!("{COMPETITION}/announcements?before={next}")).await.ok();
    assert_eq!((column(&older["announcements"], "title"), &older["next"]), (json!(["News 1"]), &json!(null)));
}
