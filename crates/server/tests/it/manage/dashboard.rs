use axum::http::StatusCode;
use serde_json::json;
use tallyard::text::without_particulars;

use crate::support::client::column;
use crate::support::corpus::{self, DEFINITION, rewritten, sentences};
use crate::support::{BLIND, OPEN, TestApp};

#[tokio::test]
async fn uploads_are_counted_by_local_day_across_a_change_of_clocks_and_by_week_when_long() {
    let (test, organizer) = TestApp::hosting_as(&format!("timezone = \"Europe/Berlin\"\n{DEFINITION}")).await;
    assert_eq!(organizer.manage("dashboard").await["activity"]["periods"], json!([]));
    let red = test.team("red").await;
    // Clocks go forward on 31 March 2030, so that day runs from 23:00 to 22:00 UTC.
    for (seed, time) in (1..).zip(["03-30T22:59", "03-30T23:00", "03-31T21:59", "03-31T22:00"]) {
        test.set_time(&format!("2030-{time}:00Z"));
        red.submit(OPEN, &sentences(seed)).await;
    }
    red.upload(BLIND, &sentences(1)).await.refused(403, "round_closed");
    let periods = organizer.manage("dashboard").await["activity"]["periods"].take();
    assert_eq!(
        periods.as_array().unwrap()[10..],
        [
            json!({"starts": "2030-03-29", "accepted": 0, "refused": 0}),
            json!({"starts": "2030-03-30", "accepted": 1, "refused": 0}),
            json!({"starts": "2030-03-31", "accepted": 2, "refused": 0}),
            json!({"starts": "2030-04-01", "accepted": 1, "refused": 1}),
        ]
    );

    test.set_time("2030-09-01T12:00:00Z");
    red.submit(OPEN, &sentences(9)).await;
    let activity = organizer.manage("dashboard").await["activity"].take();
    assert_eq!(activity["weekly"], true);
    assert_eq!(activity["periods"][0], json!({"starts": "2030-03-25", "accepted": 3, "refused": 0}));
    assert_eq!(activity["periods"][22], json!({"starts": "2030-08-26", "accepted": 1, "refused": 0}));
}

#[tokio::test]
async fn validation_errors_are_grouped_and_other_refusals_left_out() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    for (team, label) in [(&red, "yes"), (&red, "maybe"), (&blue, "7")] {
        let files = rewritten(&sentences(1), |text| text.replace("\"1\"", &format!("\"{label}\"")));
        team.upload(OPEN, &files).await.refused(422, "invalid_submission");
    }
    red.upload(OPEN, &corpus::file("notes.txt", "hello")).await.refused(422, "invalid_layout");
    test.set_time("2030-05-01T00:00:00Z");
    red.upload(BLIND, &sentences(1)).await.refused(403, "round_closed");

    let errors = organizer.manage("dashboard").await["validation_errors"].take();
    assert_eq!(
        (column(&errors, "uploads"), column(&errors, "people")),
        (json!([3, 1]), json!([2, 1])),
        "{errors}"
    );
    assert!(errors[0]["example"].as_str().unwrap().contains("\"7\""), "{errors}");
}

#[test]
fn only_numbers_and_quotations_are_overlooked_when_messages_are_grouped() {
    let alike = |one, other| without_particulars(one) == without_particulars(other);
    assert!(alike("expected 1,204 rows, found -3.5", "expected 7 rows, found 12"));
    assert!(alike(r#"found """, not "O""#, r#"found "a"b", not "B-Term""#));
    assert!(!alike(r#"the label "x" is unknown"#, r#"the label "x" is repeated"#));
}

#[tokio::test]
async fn the_queue_raises_an_alert_when_its_oldest_job_is_too_old() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &sentences(1)).await;
    let queue = async || {
        let queue = organizer.manage("dashboard").await["queue"].take();
        json!([queue["uploads"], queue["stalled"]])
    };
    test.advance(299);
    assert_eq!(queue().await, json!([1, false]));
    test.advance(1);
    assert_eq!(queue().await, json!([1, true]));
    test.score().await;
    assert_eq!(queue().await, json!([0, false]));
}

#[tokio::test]
async fn identical_predictions_are_flagged_only_between_teams_in_one_round() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    organizer
        .upload_with(OPEN, "", &sentences(2), &[("baseline", "Majority")])
        .await
        .expect(StatusCode::CREATED);
    for seed in [1, 2, 1] {
        red.submit(OPEN, &sentences(seed)).await;
    }
    blue.submit(BLIND, &sentences(1)).await;
    test.score().await;
    assert_eq!(organizer.manage("identical").await, json!({"groups": [], "total": 0}));

    test.advance(60);
    blue.submit(OPEN, &corpus::merged([sentences(1), corpus::tags(5)])).await;
    test.score().await;
    let groups = organizer.manage("dashboard").await["identical"]["groups"].take();
    assert_eq!(column(&groups, "subtask"), json!(["sentences"]));
    let teams = &groups[0]["teams"];
    assert_eq!((column(teams, "team"), column(teams, "submission")), (json!(["red", "blue"]), json!([2, 6])));

    organizer.merge(2, "red").await.ok();
    blue.submit(OPEN, &corpus::tags(6)).await;
    blue.submit(OPEN, &corpus::tags(5)).await;
    test.score().await;
    assert_eq!(organizer.manage("identical").await["total"], 0);
}

#[tokio::test]
async fn an_upload_both_invalid_and_over_quota_is_counted_by_what_is_wrong_with_its_files() {
    let (test, organizer) = TestApp::hosting_as(&DEFINITION.replace("total = 5", "total = 1")).await;
    let red = test.team("red").await;
    red.submit(BLIND, &sentences(1)).await;
    let bad_tags = rewritten(&corpus::tags(1), |text| text.replace("B-Term", "B-Word"));
    red.upload(BLIND, &corpus::merged([sentences(2), bad_tags])).await.refused(422, "invalid_submission");
    let errors = organizer.manage("dashboard").await["validation_errors"].take();
    assert!(errors[0]["example"].as_str().unwrap().contains("B-Word"), "{errors}");
}
