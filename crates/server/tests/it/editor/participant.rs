use super::EDIT;
use super::form::Form;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION};
use crate::support::page::{assert_shows, text_of};
use crate::support::routes::addresses;
use crate::support::{BLIND, OPEN, TestApp};

#[tokio::test]
async fn a_preview_gets_what_a_participant_gets_and_has_a_way_back() {
    let (test, organizer) = TestApp::hosting_as(&format!("terms = \"terms.md\"\n{DEFINITION}")).await;
    test.team("red").await.submit(BLIND, &corpus::sentences(BLIND_GOLD)).await;
    test.score().await;
    let participant = test.team("blue").await;
    let previewer = organizer.with_cookies_of(&organizer.act(&format!("{EDIT}/as-participant")).await);

    let paths = tallyard::http::paths();
    let shared = paths.iter().filter(|path| path.contains("{slug}") && !path.contains("/manage"));
    for address in shared.flat_map(|path| addresses(path)) {
        assert_eq!(previewer.get(&address).await.status, participant.get(&address).await.status, "{address}");
    }
    let board = "/c/terms/leaderboards/blind/sentences";
    assert_shows(&organizer.page(board).await, &["1.0000"]);
    let page = previewer.page(board).await;
    assert_shows(&page, &["Preview as a participant", "Back to the editor"]);
    assert!(!text_of(&page).contains("1.0000") && !text_of(&page).contains("Manage"));

    previewer.post_form("/c/terms/team", &[("name", "Mine")]).await.html(403);
    previewer.post_file("/c/terms/submit/open", "task_1.deft", b"", &[]).await.html(403);
    let left = previewer.act(&format!("{EDIT}/as-organizer")).await;
    assert_eq!(left.redirect(), EDIT);
    assert_shows(&organizer.with_cookies_of(&left).page(board).await, &["1.0000"]);
}

#[tokio::test]
async fn a_draft_can_be_previewed_but_the_cookie_gives_nobody_else_anything() {
    let (test, organizer) = TestApp::hosting_as(&format!("terms = \"terms.md\"\n{DEFINITION}")).await;
    let entered = organizer.act(&format!("{EDIT}/as-participant")).await;
    let sample = format!("{OPEN}/data/tags/sample");
    organizer.with_cookies_of(&entered).get(&sample).await.ok();
    assert_eq!(test.visitor.with_cookies_of(&entered).get(&sample).await.status, 401);

    Form::open(&organizer, "details").await.set("listing", "draft").save().await;
    assert_shows(&organizer.follow(&entered).await, &["Preview as a participant"]);
    test.visitor.with_cookies_of(&entered).get("/c/terms").await.html(404);
}
