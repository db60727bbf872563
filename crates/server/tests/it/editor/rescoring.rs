use serde_json::json;

use super::REVISIONS;
use super::form::Form;
use crate::support::client::column;
use crate::support::corpus::{self, OPEN_GOLD};
use crate::support::page::assert_shows;
use crate::support::{Client, OPEN, TestApp};

async fn change_gold(organizer: &Client, gold: &tallyard_scorer::Files) -> String {
    let reply = Form::open(organizer, "files").await.attach_zip("upload.gold/open", gold).send().await;
    reply.redirect().to_owned()
}

async fn confirmation(organizer: &Client, preview: &str) -> Form {
    Form::read(organizer, preview, &organizer.page(preview).await)
}

#[tokio::test]
async fn a_gold_fix_is_previewed_confirmed_in_place_and_rolled_back() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, blue) = (test.team("red").await, test.team("blue").await);
    red.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;
    blue.submit(OPEN, &corpus::sentences(7)).await;
    test.score().await;
    let order = async || column(&test.visitor.rows(OPEN, "sentences").await, "team");

    let preview = change_gold(&organizer, &corpus::sentences(7)).await;
    assert_eq!(preview, format!("{REVISIONS}/2"));
    let page = organizer.page(&preview).await;
    assert!(page.contains("data-live"));
    assert_shows(&page, &["2 uploads to go", "gold/open/task_1.deft"]);
    test.score().await;
    let page = organizer.page(&preview).await;
    assert!(!page.contains("data-live"));
    assert_shows(&page, &["blue Up 1 2 → 1", "red Down 1 1 → 2 1.0000"]);
    assert_shows(&organizer.page(super::EDIT).await, &["Revision 2 changes gold"]);

    let form = confirmation(&organizer, &preview).await;
    assert_shows(&form.send().await.html(422), &["Give a reason"]);
    assert_eq!(order().await, json!(["red", "blue"]));
    assert_shows(
        &form.set("reason", "Labels were swapped").save().await,
        &["Revision 2 is live.", "Roll back"],
    );
    assert_eq!(order().await, json!(["blue", "red"]));
    assert_eq!(red.used(OPEN).await, json!([1, 0, 0]));

    test.team("green").await.submit(OPEN, &corpus::sentences_with_mistakes(OPEN_GOLD, 1)).await;
    test.score().await;
    let earlier = format!("{REVISIONS}/1");
    assert_shows(&organizer.page(&earlier).await, &["This preview lacks 1 entry"]);
    assert_eq!(organizer.act(&format!("{earlier}/score")).await.redirect(), earlier);
    test.score().await;
    confirmation(&organizer, &earlier).await.set("reason", "They were not").save().await;
    assert_eq!(order().await, json!(["red", "green", "blue"]));
}

#[tokio::test]
async fn a_change_of_scorer_waits_for_its_preview() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(1)).await;
    let form = Form::open(&organizer, "subtasks/sentences").await;
    let preview = form.set("scorer.options", "primary = \"recall\"").send().await;
    test.score().await;
    let page = organizer.page(preview.redirect()).await;
    assert_shows(&page, &["Subtask: Sentences · Options", "not set → primary = \"recall\"", "recall after"]);
}

#[tokio::test]
async fn a_preview_names_entries_that_would_fail_and_pages_its_teams() {
    let (test, organizer) = TestApp::hosting().await;
    for number in 0..51 {
        test.team(&format!("<b>{number}")).await.submit(OPEN, &corpus::sentences(number)).await;
    }
    let longer = corpus::rewritten(&corpus::sentences(7), |text| format!("{text}\"One more .\"\t\"1\"\n"));
    let preview = change_gold(&organizer, &longer).await;
    test.score().await;
    let page = organizer.page(&preview).await;
    assert_shows(&page, &["51 entries would no longer validate", "<b>7, submission 8", "1–50 of 51"]);
    assert_eq!(organizer.page(&format!("{preview}?offset=50")).await.matches("Leaves").count(), 1);
}

#[tokio::test]
async fn a_preview_that_a_later_save_has_overtaken_cannot_be_confirmed() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(1)).await;
    let preview = change_gold(&organizer, &corpus::sentences(7)).await;
    test.score().await;
    let form = confirmation(&organizer, &preview).await.set("reason", "A fix");
    Form::open(&organizer, "details").await.set("title", "Renamed").save().await;
    assert_shows(&form.send().await.html(409), &["it would undo a later save"]);
}

#[tokio::test]
async fn another_counting_rule_changes_the_board_at_once() {
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    team.submit(OPEN, &corpus::sentences(OPEN_GOLD)).await;
    test.advance(60);
    team.submit(OPEN, &corpus::sentences(1)).await;
    test.score().await;
    let score = async || team.rows(OPEN, "sentences").await[0]["scores"]["f1"].as_f64().unwrap();
    assert_eq!(score().await, 1.0);
    Form::open(&organizer, "phases/open").await.set("counts", "last").save().await;
    assert!(score().await < 1.0);
}
