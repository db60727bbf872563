use axum::http::{Method, StatusCode};
use serde_json::json;
use tallyard::service::accounts::{self, SignUp};
use tallyard::store::users::Role;

use crate::support::{COMPETITION, TestApp};

const PASSWORD: &str = "correct horse";

#[tokio::test]
async fn a_token_works_until_it_is_revoked() {
    let test = TestApp::new().await;
    let created =
        test.visitor.post("/api/v1/users", json!({"name": " Red  Fox ", "password": PASSWORD})).await;
    let client = test.visitor.with_token(created.expect(StatusCode::CREATED)["token"].as_str().unwrap());
    assert_eq!(client.get("/api/v1/me").await.ok()["name"], "Red Fox");

    let id = client.get("/api/v1/me/credentials").await.ok()["credentials"][0]["id"].clone();
    let stranger = test.user("stranger", Role::Admin).await;
    stranger.delete(&format!("/api/v1/me/credentials/{id}")).await.refused(404, "not_found");
    client.delete(&format!("/api/v1/me/credentials/{id}")).await.done();
    client.get("/api/v1/me").await.refused(401, "invalid_token");
    test.visitor.get("/api/v1/me").await.refused(401, "login_needed");
}

#[tokio::test]
async fn bad_accounts_are_refused() {
    let test = TestApp::new().await;
    test.user("red", Role::Participant).await;
    for (name, password, email, status, code) in [
        ("RED", PASSWORD, "", 409, "name_taken"),
        ("", PASSWORD, "", 422, "invalid_name"),
        ("red\u{200b}", PASSWORD, "", 422, "invalid_name"),
        ("a\0b", PASSWORD, "", 422, "invalid_name"),
        ("blue", "short", "", 422, "invalid_password"),
        ("blue", PASSWORD, "blue@example.org\r\nBcc: x@example.org", 422, "invalid_email"),
    ] {
        test.visitor
            .post("/api/v1/users", json!({"name": name, "password": password, "email": email}))
            .await
            .refused(status, code);
    }
}

#[tokio::test]
async fn wrong_passwords_are_throttled_and_right_ones_are_not() {
    let test = TestApp::with(|settings| settings.limits.logins_per_account_and_address.hits = 2).await;
    accounts::add_user(&test.app, "red", Role::Participant, Some(PASSWORD)).await.unwrap();
    let log_in = |password| test.visitor.post("/api/v1/tokens", json!({"name": "Red", "password": password}));
    for _ in 0..3 {
        log_in(PASSWORD).await.expect(StatusCode::CREATED);
    }
    for _ in 0..2 {
        log_in("guess").await.refused(401, "wrong_login");
    }
    let throttled = log_in(PASSWORD).await;
    throttled.refused(429, "rate_limited");
    assert_eq!(throttled.headers["retry-after"], "900");
    test.advance(900);
    log_in(PASSWORD).await.expect(StatusCode::CREATED);
}

#[tokio::test]
async fn the_setup_link_works_once() {
    let test = TestApp::new().await;
    let form =
        |name: &str| SignUp { name: name.to_owned(), password: PASSWORD.to_owned(), email: String::new() };
    let link = accounts::setup_link(&test.app).await.unwrap().unwrap();
    assert!(accounts::make_first_admin(&test.app, &"tly_guess".into(), &form("guess")).await.is_err());
    assert_eq!(accounts::make_first_admin(&test.app, &link, &form("first")).await.unwrap().role, Role::Admin);
    assert!(accounts::make_first_admin(&test.app, &link, &form("second")).await.is_err());
    assert!(accounts::setup_link(&test.app).await.unwrap().is_none());
}

#[tokio::test]
async fn a_login_cookie_expires_and_another_site_cannot_use_it() {
    let (test, _) = TestApp::hosting().await;
    let user = accounts::add_user(&test.app, "red", Role::Participant, None).await.unwrap();
    let cookie = accounts::start_login(&test.app, &user, "a browser").await.unwrap();
    let browser = test.visitor.with_header("cookie", &format!("tallyard_login={}", cookie.expose()));
    let teams = format!("{COMPETITION}/teams");
    let forged = browser.with_header("sec-fetch-site", "cross-site");
    forged.post(&teams, json!({"name": "red"})).await.refused(403, "cross_site_request");
    browser
        .with_header("sec-fetch-site", "same-origin")
        .post(&teams, json!({"name": "red"}))
        .await
        .expect(StatusCode::CREATED);
    test.visitor.with_token(cookie.expose()).get("/api/v1/me").await.refused(401, "invalid_token");
    test.advance(30 * 24 * 3600);
    browser.get("/api/v1/me").await.refused(401, "login_needed");
}

#[tokio::test]
async fn the_frameworks_own_refusals_are_problem_documents() {
    let test = TestApp::new().await;
    let json = "application/json";
    for (kind, body, detail) in [
        (json, "{", "The body is not valid JSON: EOF while parsing an object at line 1 column 1"),
        (json, "{}", "The JSON does not fit this call: missing field `name` at line 1 column 2"),
        ("text/plain", "{}", "This call needs the header `Content-Type: application/json`"),
    ] {
        let reply = test.visitor.send(Method::POST, "/api/v1/users", kind, body).await;
        assert_eq!(reply.refused(422, "invalid_request")["detail"], detail);
    }
    test.visitor.delete("/api/v1/users").await.refused(405, "method_not_allowed");
    test.visitor.get("/api/v1/nothing").await.refused(404, "not_found");
    assert!(test.visitor.get("/api/v1/competitions/a%00b").await.status.is_client_error());
}

#[tokio::test]
async fn the_openapi_document_has_every_api_route_and_no_dangling_reference() {
    let reply = TestApp::new().await.visitor.get("/api/v1/openapi.json").await;
    let document = reply.ok();
    for path in tallyard::http::paths()
        .iter()
        .filter(|path| path.starts_with("/api/v1") && !path.ends_with("openapi.json"))
    {
        for operation in document["paths"][path].as_object().unwrap().values() {
            let parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
            let in_path = parameters.iter().filter(|parameter| parameter["in"] == "path");
            let names: Vec<String> =
                in_path.map(|parameter| format!("{{{}}}", parameter["name"].as_str().unwrap())).collect();
            assert!(
                names.len() == path.matches('{').count() && names.iter().all(|name| path.contains(name)),
                "{path}: {names:?}"
            );
        }
    }
    for reference in reply.text().split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(document["components"]["schemas"].get(name).is_some(), "{name} is not defined");
    }
}
