use super::form::Form;
use super::{live_folder, live_source};
use crate::support::TestApp;
use crate::support::corpus::DEFINITION;
use crate::support::page::assert_shows;

#[tokio::test]
async fn a_page_is_added_changed_and_removed() {
    let (test, organizer) = TestApp::hosting().await;
    let new = Form::open(&organizer, "new-page").await.set("text", "# Questions\r\n\r\nAsk *early*.");
    let page = new.clone().set("name", "../gold/open/x").send().await.html(422);
    assert_eq!(new.shown_again(&page).value("text"), new.value("text"));
    new.set("name", "Common questions").save().await;
    assert_shows(&test.visitor.page("/c/terms/pages/common-questions").await, &["Ask early."]);

    Form::open(&organizer, "pages/common-questions").await.set("text", "Ask\r\nlate.").save().await;
    assert_eq!(live_folder(&organizer).await.get("pages/common-questions.md").unwrap(), "Ask\nlate.");
    Form::open(&organizer, "pages/common-questions").await.tick("remove", "true").save().await;
    test.visitor.get("/c/terms/pages/common-questions").await.html(404);
}

#[tokio::test]
async fn terms_are_added_and_removed() {
    let (test, organizer) = TestApp::hosting().await;
    Form::open(&organizer, "files").await.tick("remove", "terms.md").save().await;
    Form::open(&organizer, "terms").await.set("text", "Cite the task.").save().await;
    assert_shows(&test.visitor.page("/c/terms/terms").await, &["Cite the task."]);
    Form::open(&organizer, "terms").await.tick("remove", "true").save().await;
    test.visitor.get("/c/terms/terms").await.html(404);
}

#[tokio::test]
async fn the_definition_is_edited_as_text_with_mistakes_named_by_line() {
    let (_test, organizer) = TestApp::hosting().await;
    let form = Form::open(&organizer, "source").await;
    let page = form.clone().set("text", &DEFINITION.replacen("title", "titel", 1)).send().await.html(422);
    assert_shows(&page, &["line 3", "titel"]);
    assert!(form.shown_again(&page).value("text").unwrap().contains("titel"));
    form.clone().set("text", &DEFINITION.replace("\"terms\"", "\"other\"")).send().await.html(422);

    let renamed = DEFINITION.replace("Development", "Warm-up");
    form.clone().set("text", &renamed.replace('\n', "\r\n")).save().await;
    assert_eq!(live_source(&organizer).await, renamed);

    let stale = form.set("text", &DEFINITION.replace("Evaluation", "Finals"));
    let page = stale.send().await.html(409);
    assert_shows(&page, &["saved meanwhile", "Warm-up"]);
    assert!(stale.shown_again(&page).value("text").unwrap().contains("Finals"));
}
