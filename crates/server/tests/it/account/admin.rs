use axum::http::StatusCode;
use serde_json::json;
use tallyard::store::users::Role;

use super::mail_server::Inbox;
use super::{ME, NEW_PASSWORD, PASSWORD, link_in, me, sign_up, with_token};
use crate::support::client::column;
use crate::support::corpus::DEFINITION;
use crate::support::page::assert_shows;
use crate::support::process::Installation;
use crate::support::{COMPETITION, TestApp};

const USERS: &str = "/api/v1/admin/users";

#[tokio::test]
async fn only_admins_have_the_link_in_the_header() {
    let test = TestApp::new().await;
    let (admin, organizer) = (test.user("root", Role::Admin).await, test.user("ada", Role::Organizer).await);
    assert!(
        admin.page("/").await.contains("/admin/users") && !organizer.page("/").await.contains("/admin/users")
    );
}

#[tokio::test]
async fn without_mail_an_admin_confirms_addresses_and_hands_out_reset_links() {
    let (test, _) = TestApp::hosting_as(&format!("allowed_domains = [\"example.edu\"]\n{DEFINITION}")).await;
    let admin = test.user("root", Role::Admin).await;
    let ada = sign_up(&test, "ada", "ada@example.edu").await;
    let page = format!("/admin/users/{}", me(&ada).await["id"]);
    ada.act("/api/v1/me/email/confirmations").await.refused(409, "no_mail");
    test.visitor.post("/api/v1/resets", json!({"account": "ada"})).await.refused(409, "no_mail");
    assert_shows(&test.visitor.page("/reset").await, &["an admin can give you a link"]);

    let stale = json!({"email": "earlier@example.edu"});
    admin.post(&format!("/api/v1{page}/confirm"), stale).await.refused(409, "other_address");
    admin.post_form(&format!("{page}/confirm"), &[("email", "ada@example.edu")]).await.redirect();
    let team = ada.post(&format!("{COMPETITION}/teams"), json!({"name": "red", "accept_terms": true})).await;
    assert_eq!(team.expect(StatusCode::CREATED)["status"], "active");
    let moved = ada.put("/api/v1/me/email", json!({"email": "dean@example.edu", "password": PASSWORD})).await;
    assert_eq!([&moved.ok()["email_verified"], &me(&ada).await["email_verified"]], [false, false]);

    let shown = admin.post_form(&format!("{page}/reset-link"), &[]).await.html(200);
    let link = link_in(&shown).replace("/reset", "/api/v1/resets");
    test.visitor.post(&link, json!({"new_password": NEW_PASSWORD})).await.ok();
    test.visitor.post(&link, json!({"new_password": PASSWORD})).await.refused(404, "invalid_link");
    let used = test.visitor.get(&link_in(&shown)).await.html(404);
    assert!(used.contains("href=\"/reset\">Ask for a new link"), "{used}");
    with_token(&test, "ada", NEW_PASSWORD).await;
}

#[tokio::test]
async fn a_flood_is_throttled_and_goes_in_one_step_without_any_mail() {
    let (mut inbox, mailer) = Inbox::start();
    let test = TestApp::with(|settings| {
        settings.connections.mailer = Some(mailer);
        settings.limits.sign_ups_per_address.hits = 4;
    })
    .await;
    let admin = test.user("root", Role::Admin).await;
    for (name, domain) in [("a", "flood"), ("b", "flood"), ("<script>", "flood"), ("ada", "uni")] {
        sign_up(&test, name, &format!("someone@{domain}.example")).await;
        inbox.next().await;
    }
    let one_more = json!({"name": "c", "password": PASSWORD});
    test.visitor.post("/api/v1/users", one_more).await.refused(429, "rate_limited");

    admin.put("/api/v1/me/email", json!({"email": "root@flood.example"})).await.ok();
    inbox.next().await;
    let review = admin.post_form("/admin/users/review", &[("matching", "@FLOOD.example")]).await.html(200);
    assert_shows(&review, &["Delete 3 accounts?", "<script>"]);
    assert!(!review.contains("<script>"));
    let chosen = review.split("name=\"users\" value=\"").skip(1);
    let form: Vec<_> = chosen.map(|rest| ("users", rest.split('"').next().unwrap())).collect();
    assert_shows(&admin.follow(&admin.post_form("/admin/users/delete", &form).await).await, &["Deleted 3"]);
    assert_eq!(column(&admin.get(USERS).await.ok()["users"], "name"), json!(["ada", "root"]));
    inbox.assert_stays_empty().await;
}

#[tokio::test]
async fn a_bulk_deletion_is_whole_or_not_at_all() {
    let (test, organizer) = TestApp::hosting().await;
    let (admin, ada) = (test.user("root", Role::Admin).await, test.user("ada", Role::Participant).await);
    let ada_id = me(&ada).await["id"].clone();
    for (other, status, code) in [
        (me(&organizer).await["id"].clone(), 409, "only_organizer"),
        (me(&admin).await["id"].clone(), 409, "own_account"),
        (json!(999), 404, "not_found"),
    ] {
        admin.post(&format!("{USERS}/delete"), json!({"users": [ada_id, other]})).await.refused(status, code);
        me(&ada).await;
    }
    admin.post(&format!("{USERS}/delete"), json!({"users": [ada_id, ada_id]})).await.done();
    ada.get(ME).await.refused(401, "invalid_token");
}

#[tokio::test]
async fn the_list_is_paged_and_its_search_takes_wildcards_as_text() {
    let test = TestApp::new().await;
    let admin = test.user("root", Role::Admin).await;
    for name in ["100%", "a_b", "axb!", "Émile"] {
        test.user(name, Role::Participant).await;
    }
    for (query, names, next) in [
        ("search=%25", json!(["100%"]), json!(null)),
        ("search=a_", json!(["a_b"]), json!(null)),
        ("search=!", json!(["axb!"]), json!(null)),
        ("search=%C3%A9m", json!(["Émile"]), json!(null)),
        ("limit=2", json!(["Émile", "axb!"]), json!(4)),
        ("limit=3&before=4", json!(["a_b", "100%", "root"]), json!(null)),
    ] {
        let list = admin.get(&format!("{USERS}?{query}")).await.ok();
        assert_eq!((column(&list["users"], "name"), &list["next"]), (names, &next), "{query}");
    }
}

#[tokio::test]
async fn roles_change_at_once_but_never_that_of_the_last_admin() {
    let test = TestApp::new().await;
    let (admin, ada) = (test.user("root", Role::Admin).await, test.user("ada", Role::Participant).await);
    admin.put(&format!("{USERS}/1/role"), json!({"role": "organizer"})).await.refused(409, "last_admin");
    admin.post_form("/admin/users/2/role", &[("role", "admin")]).await.redirect();
    ada.put(&format!("{USERS}/1/role"), json!({"role": "organizer"})).await.done();
    admin.get(USERS).await.refused(403, "not_admin");
}

#[tokio::test]
async fn the_operator_makes_links_and_tokens_and_sets_roles_beside_a_server() {
    let installation = Installation::new().await;
    installation.add_user("ada", "participant");
    let server = installation.start(&["serve"]);
    let run = |arguments: &[&str]| {
        let output = installation.command(&["admin"]).args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim().to_owned();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    run(&["set-role", "Ada", "admin"]).unwrap();
    assert!(run(&["set-role", "ada", "organizer"]).unwrap_err().contains("last admin"));
    assert!(run(&["token", "bob"]).unwrap_err().contains("no account \"bob\""));

    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let token = run(&["token", "ada"]).unwrap();
    let list = http.get(format!("{}{USERS}", server.address)).bearer_auth(token).send().await.unwrap();
    assert_eq!(list.status(), StatusCode::OK);
    let link = run(&["reset-link", "ada", "--public-url", &server.address]).unwrap();
    assert_shows(&http.get(link).send().await.unwrap().text().await.unwrap(), &["For the account ada"]);
}
