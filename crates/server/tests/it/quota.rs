use axum::http::StatusCode;
use serde_json::json;

use crate::support::client::column;
use crate::support::corpus::{self, merged};
use crate::support::{BLIND, COMPETITION, TestApp};

#[tokio::test(flavor = "multi_thread")]
async fn forty_uploads_at_once_admit_exactly_five() {
    let (test, _) = TestApp::hosting().await;
    test.start_worker();
    let founder = test.team("red").await;
    let members = [test.teammate("second", &founder).await, founder];
    let mut uploads = tokio::task::JoinSet::new();
    for (seed, member) in (0..40).zip(members.iter().cycle().cloned()) {
        uploads.spawn(async move { member.upload(BLIND, &corpus::all(seed)).await.status.as_u16() });
    }
    let mut statuses = uploads.join_all().await;
    statuses.sort_unstable();
    assert_eq!(statuses, [[201; 5].as_slice(), &[429; 35]].concat());
    assert_eq!(members[0].used(BLIND).await, json!([5, 5, 5]));
    assert_eq!(test.stored_uploads(), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_file_sent_many_times_at_once_is_charged_once() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let mut uploads = tokio::task::JoinSet::new();
    for team in vec![team.clone(); 10] {
        uploads.spawn(async move { team.submit(BLIND, &corpus::all(1)).await });
    }
    uploads.join_all().await;
    assert_eq!(team.used(BLIND).await, json!([1, 1, 1]));
}

#[tokio::test]
async fn only_the_latest_entrys_files_are_free_and_the_dry_run_says_so() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let charged = async |query, files| {
        column(
            &serde_json::from_slice::<serde_json::Value>(
                &team.upload_with(BLIND, query, &files, &[]).await.body,
            )
            .unwrap()["entries"],
            "charged",
        )
    };
    let run = |sentences, tags| merged([corpus::sentences(sentences), corpus::tags(tags)]);
    assert_eq!(charged("", run(1, 1)).await, json!([true, true]));
    assert_eq!(charged("?dry_run=true", run(1, 2)).await, json!([false, true]));
    assert_eq!(charged("", run(1, 2)).await, json!([false, true]));
    assert_eq!(charged("?dry_run=true", run(1, 1)).await, json!([false, true]));
    assert_eq!(team.used(BLIND).await, json!([1, 2, 0]));
}

#[tokio::test]
async fn withdrawing_gives_nothing_back_and_its_files_are_charged_again() {
    let (test, _) = TestApp::hosting().await;
    let team = test.team("red").await;
    let submission = team.submit(BLIND, &corpus::sentences(1)).await;
    team.act(&format!("{submission}/entries/sentences/withdraw")).await.done();
    team.submit(BLIND, &corpus::sentences(1)).await;
    assert_eq!(team.used(BLIND).await, json!([2, 0, 0]));
}

#[tokio::test]
async fn a_team_has_used_the_union_of_its_own_and_its_members_charges() {
    let (test, _) = TestApp::hosting().await;
    let team = format!("{COMPETITION}/team");
    let red = test.team("red").await;
    let mover = test.teammate("mover", &red).await;
    red.submit(BLIND, &corpus::sentences(1)).await;
    red.submit(BLIND, &corpus::sentences(2)).await;
    assert_eq!(mover.used(BLIND).await, json!([2, 0, 0]));

    let blue = test.team("blue").await;
    blue.submit(BLIND, &corpus::sentences(3)).await;
    mover.delete(&team).await.done();
    mover.put(&team, json!({"code": blue.get(&team).await.ok()["invite_code"]})).await.ok();
    assert_eq!(blue.used(BLIND).await, json!([3, 0, 0]));
    assert_eq!(red.used(BLIND).await, json!([2, 0, 0]));
}

#[tokio::test]
async fn a_daily_quota_resets_at_midnight_in_the_competitions_zone() {
    let definition = corpus::DEFINITION.replace("total = 5", "total = 2, per_day = 1");
    let (test, _) = TestApp::hosting_as(&format!("timezone = \"Europe/Warsaw\"\n{definition}")).await;
    let team = test.team("red").await;
    team.submit(BLIND, &corpus::sentences(1)).await;
    test.set_time("2030-03-10T22:59:59Z");
    let quota = &team.get(&format!("{BLIND}/quota")).await.ok()["subtasks"][0];
    assert_eq!([&quota["left"], &quota["next_reset"]], [&json!(0), &json!("2030-03-10T23:00:00Z")]);
    assert_eq!(
        team.upload(BLIND, &corpus::sentences(2)).await.refused(429, "quota_exceeded")["retry_after"],
        1
    );
    let dry_run = team.upload_with(BLIND, "?dry_run=true", &corpus::sentences(2), &[]).await.ok();
    assert_eq!(dry_run["would_be_accepted"], false);

    test.advance(1);
    team.submit(BLIND, &corpus::sentences(2)).await;
    let quota = &team.get(&format!("{BLIND}/quota")).await.ok()["subtasks"][0];
    assert_eq!([&quota["left"], &quota["next_reset"]], [&json!(0), &json!(null)]);
}

#[tokio::test]
async fn a_baseline_is_outside_window_and_quota_and_only_for_organizers() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    let as_baseline = [("baseline", "Majority")];
    team.upload_with(BLIND, "", &corpus::all(1), &as_baseline).await.refused(403, "not_organizer");
    organizer
        .upload_with(BLIND, "", &corpus::all(1), &[("baseline", "Red")])
        .await
        .refused(409, "name_taken");
    test.set_time("2030-02-01T00:00:00Z");
    for seed in 0..6 {
        let upload = organizer.upload_with(BLIND, "", &corpus::sentences(seed), &as_baseline).await;
        assert_eq!(upload.expect(StatusCode::CREATED)["entries"][0]["charged"], false);
    }
}
