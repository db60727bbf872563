use tallyard::store::users::Role;
use tallyard_competition::archive::write_zip;

use crate::support::TestApp;
use crate::support::corpus::{self, DEFINITION};
use crate::support::page::assert_shows;

#[tokio::test]
async fn a_token_is_shown_once_and_works_until_it_is_revoked() {
    let test = TestApp::new().await;
    assert_eq!(test.visitor.get("/account").await.redirect(), "/login?next=%2Faccount");
    let firefox = test.visitor.with_header("user-agent", "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0");
    let ada = firefox.with_cookies_of(
        &firefox.post_form("/signup", &[("name", "ada"), ("password", "a long password")]).await,
    );
    let page = ada.post_form("/account/tokens", &[("label", "cluster")]).await.html(200);
    let token = page.split(['<', '>']).find(|part| part.starts_with("tly_")).unwrap();
    let script = test.visitor.with_token(token);
    assert_eq!(script.get("/api/v1/me").await.ok()["name"], "ada");

    let page = ada.page("/account").await;
    assert_shows(&page, &["cluster", "Firefox on Linux"]);
    assert!(!page.contains(token));
    let revoke: Vec<&str> = page.split('"').filter(|part| part.ends_with("/revoke")).collect();
    ada.post_form(revoke[0], &[]).await.redirect();
    script.get("/api/v1/me").await.refused(401, "invalid_token");
    ada.post_form(revoke[1], &[]).await.redirect();
    ada.get("/api/v1/me").await.refused(401, "login_needed");
}

#[tokio::test]
async fn only_an_organizer_uploads_a_competition_and_is_told_its_mistakes() {
    let test = TestApp::new().await;
    let zip = |definition: &str| write_zip(&corpus::competition(definition));
    let participant = test.user("ada", Role::Participant).await;
    participant.get("/new").await.html(403);
    participant.post_file("/new", "task.zip", &zip(DEFINITION), &[]).await.html(403);

    let organizer = test.user("organizer", Role::Organizer).await;
    let misspelt = zip(&DEFINITION.replace("quota =", "qouta ="));
    assert_shows(
        &organizer.post_file("/new", "task.zip", &misspelt, &[]).await.html(422),
        &["competition.toml line 38", "qouta"],
    );
    let page = organizer.post_file("/new", "task.zip", &zip(DEFINITION), &[]).await.html(200);
    assert_shows(&page, &["The competition is created. Please read these warnings."]);
    test.visitor.page("/c/terms").await;
}

#[tokio::test]
async fn the_reference_has_every_operation_and_type_of_the_api() {
    let test = TestApp::new().await;
    let (page, document) =
        (test.visitor.page("/reference").await, test.visitor.get("/api/v1/openapi.json").await.ok());
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            assert_shows(
                &page,
                &[&format!("{} {}", method.to_uppercase(), path.trim_start_matches("/api/v1"))],
            );
        }
    }
    for linked in page.split('"').filter_map(|part| part.strip_prefix("#schema-")) {
        assert!(page.contains(&format!("id=\"schema-{linked}\"")), "{linked}");
    }
    assert_shows(&page, &["dry_run (query)", "list of EntryView"]);
}
