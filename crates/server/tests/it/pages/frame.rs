//! What all pages share.

use axum::http::header;

use crate::support::TestApp;
use crate::support::page::assert_shows;

#[tokio::test]
async fn an_error_is_a_page_outside_the_api_and_for_a_followed_link() {
    let test = TestApp::new().await;
    assert_shows(&test.visitor.get("/nowhere").await.html(404), &["Nothing here", "All competitions"]);
    test.visitor.get("/api/v1/nowhere").await.refused(404, "not_found");
    let browser = test.visitor.with_header("sec-fetch-mode", "navigate");
    browser.get("/api/v1/nowhere").await.html(404);
    assert_eq!(browser.get("/api/v1/me?a=b").await.redirect(), "/login?next=%2Fapi%2Fv1%2Fme%3Fa%3Db");
}

#[tokio::test]
async fn only_the_current_address_of_a_static_file_is_cached_for_good() {
    let test = TestApp::new().await;
    let page = test.visitor.page("/").await;
    let address = page.split('"').find(|part| part.starts_with("/static/style.css?v=")).unwrap();
    let current = test.visitor.get(address).await;
    assert_eq!(current.headers[header::CONTENT_TYPE], "text/css");
    assert_eq!(current.headers[header::CACHE_CONTROL], "public, max-age=31536000, immutable");
    assert_eq!(test.visitor.get("/static/style.css?v=0").await.headers[header::CACHE_CONTROL], "no-cache");
}

#[tokio::test]
async fn a_notice_is_shown_once() {
    let test = TestApp::new().await;
    let redirect = test.visitor.post_form("/logout", &[]).await;
    let shown = test.visitor.with_cookies_of(&redirect).get("/").await;
    assert_shows(&test.visitor.follow(&redirect).await, &["You are logged out."]);
    assert!(!test.visitor.with_cookies_of(&shown).page("/").await.contains("logged out"));
    assert!(shown.headers[header::SET_COOKIE].to_str().unwrap().contains("Max-Age=0"));
}

#[tokio::test]
async fn the_front_page_lists_competitions_with_their_next_deadline() {
    let (test, organizer) = TestApp::hosting().await;
    let page = test.visitor.page("/").await;
    assert_shows(&page, &["Terms and definitions", "Open", "0 teams", "2030-04-01 00:00 UTC"]);
    assert!(!page.contains("New competition"));
    assert_shows(&organizer.page("/").await, &["You organize", "New competition"]);
}
