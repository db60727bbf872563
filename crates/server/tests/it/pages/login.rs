use axum::http::header;
use tallyard::service::accounts;

use crate::support::TestApp;
use crate::support::page::assert_shows;

const ADA: [(&str, &str); 2] = [("name", "ada"), ("password", "a long password")];

#[tokio::test]
async fn signing_up_logs_in_and_logging_out_revokes_the_cookie() {
    let test = TestApp::new().await;
    let ada = test.visitor.with_cookies_of(&test.visitor.post_form("/signup", &ADA).await);
    assert_shows(&ada.page("/").await, &["ada", "Log out"]);
    ada.post_form("/logout", &[]).await.redirect();
    ada.get("/api/v1/me").await.refused(401, "login_needed");
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_and_other_sites_and_is_secure_over_https() {
    for (public_url, is_secure) in [("http://tallyard.test", false), ("https://tallyard.test", true)] {
        let test = TestApp::with(|settings| settings.public_url = public_url.to_owned()).await;
        let reply = test.visitor.post_form("/signup", &ADA).await;
        let cookie = reply.headers[header::SET_COOKIE].to_str().unwrap();
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
        assert_eq!(cookie.contains("; Secure"), is_secure, "{cookie}");
    }
}

#[tokio::test]
async fn a_refused_form_keeps_what_was_typed_except_the_password() {
    let test = TestApp::new().await;
    let page = test.visitor.post_form("/signup", &[("name", "\"><b>"), ("password", "qwxz")]).await.html(422);
    assert_shows(&page, &["A password needs 10 to 1000 characters."]);
    assert!(page.contains(r#"value="&#34;&#62;&#60;b&#62;""#) && page.contains("aria-invalid"));
    assert!(!page.contains("qwxz"));
    assert_shows(
        &test.visitor.post_form("/login", &ADA).await.html(401),
        &["The name or the password is wrong."],
    );
}

#[tokio::test]
async fn next_leads_only_to_this_site() {
    let test = TestApp::new().await;
    test.visitor.post_form("/signup", &ADA).await.redirect();
    for (next, destination) in [
        ("%2Fc%2Fterms%2Fteam%3Fcode%3Dx", "/c/terms/team?code=x"),
        ("https://example.org", "/"),
        ("//example.org", "/"),
        ("/%5Cexample.org", "/"),
        ("/%09/example.org", "/"),
        ("/%0D%0ASet-Cookie:a=b", "/"),
        ("javascript:alert(1)", "/"),
    ] {
        let reply = test.visitor.post_form(&format!("/login?next={next}"), &ADA).await;
        assert_eq!(reply.redirect(), destination, "{next}");
    }
}

#[tokio::test]
async fn the_setup_link_makes_one_admin() {
    let test = TestApp::new().await;
    let link = format!("/setup/{}", accounts::setup_link(&test.app).await.unwrap().unwrap().expose());
    test.visitor.post_form("/setup/guess", &ADA).await.html(403);
    let admin = test.visitor.with_cookies_of(&test.visitor.post_form(&link, &ADA).await);
    assert_eq!(admin.get("/api/v1/me").await.ok()["role"], "admin");
    assert_shows(&test.visitor.post_form(&link, &ADA).await.html(403), &["has been used"]);
}
