use axum::http::StatusCode;
use serde_json::json;

use crate::support::client::column;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD, competition, competition_with_gold};
use crate::support::{COMPETITION, OPEN, TestApp};

#[tokio::test]
async fn a_preview_shows_the_moves_and_catches_up_with_later_entries() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;
    let fixed = competition_with_gold(DEFINITION, 7, BLIND_GOLD);
    organizer.put_zip(COMPETITION, &fixed).await.refused(409, "rescore_needed");
    test.team("blue").await.submit(OPEN, &corpus::sentences(7)).await;
    test.score().await;

    let preview = format!("{COMPETITION}/revisions/2/preview");
    assert_eq!(organizer.get(&preview).await.ok()["complete"], false);
    organizer.act(&preview).await.expect(StatusCode::ACCEPTED);
    test.score().await;
    let preview = organizer.get(&preview).await.ok();
    assert_eq!(preview["complete"], true);
    let changes = &preview["rounds"][0]["changes"];
    assert_eq!(column(changes, "team"), json!(["blue", "red"]));
    assert_eq!(
        [column(changes, "before/rank"), column(changes, "after/rank")],
        [json!([2, 1]), json!([1, 2])]
    );

    assert_eq!(test.visitor.rows(OPEN, "sentences").await[0]["team"], "red");
    assert_eq!(organizer.get(&format!("{COMPETITION}/revisions/2/folder")).await.unzipped(), fixed);
    let list = organizer.get(&format!("{COMPETITION}/revisions")).await.ok();
    assert_eq!([&list["live"], &column(&list["revisions"], "number")], [&json!(1), &json!([2, 1])]);
}

#[tokio::test]
async fn an_entry_that_no_longer_validates_is_named_beforehand_and_given_back() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    let submission = team.submit(OPEN, &corpus::all(1)).await;
    let longer =
        corpus::rewritten(&corpus::sentences(OPEN_GOLD), |text| format!("{text}\"One more .\"\t\"1\"\n"));
    let fixed = corpus::merged([competition(DEFINITION), corpus::inside("gold/open", &longer)]);
    organizer.put_zip(COMPETITION, &fixed).await.refused(409, "rescore_needed");
    test.score().await;

    let rounds = organizer.get(&format!("{COMPETITION}/revisions/2/preview")).await.ok()["rounds"].take();
    assert_eq!(column(&rounds, "subtask"), json!(["sentences"]));
    assert_eq!(
        [&rounds[0]["failures"][0]["team"], &rounds[0]["changes"][0]["after"]],
        [&json!("red"), &json!(null)]
    );

    organizer.act(&format!("{COMPETITION}/revisions/2/activate?rescore=true")).await.ok();
    assert_eq!(
        column(&team.get(&submission).await.ok()["entries"], "status"),
        json!(["failed", "scored", "scored"])
    );
    assert_eq!(team.used(OPEN).await, json!([0, 1, 1]));
}

#[tokio::test]
async fn a_waiting_revision_cannot_undo_a_later_save() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(1)).await;
    organizer
        .put_zip(COMPETITION, &competition_with_gold(DEFINITION, 7, BLIND_GOLD))
        .await
        .refused(409, "rescore_needed");
    organizer.put_zip(COMPETITION, &competition(&DEFINITION.replace("2030-03-31", "2030-04-30"))).await.ok();
    organizer
        .act(&format!("{COMPETITION}/revisions/2/activate?rescore=true"))
        .await
        .refused(409, "stale_revision");
}
