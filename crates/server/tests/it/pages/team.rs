use tallyard::store::users::Role;

use crate::support::corpus::{self, DEFINITION};
use crate::support::page::assert_shows;
use crate::support::{OPEN, TestApp};

const TEAM: &str = "/c/terms/team";

#[tokio::test]
async fn a_team_is_founded_joined_by_link_and_left() {
    let (test, _) = TestApp::hosting_as(&format!("terms = \"terms.md\"\n{DEFINITION}")).await;
    let (ada, ben) = (test.user("ada", Role::Participant).await, test.user("ben", Role::Participant).await);
    let refused = ada.post_form(TEAM, &[("name", "Lexicon")]).await.html(422);
    assert_shows(&refused, &["you must accept", "Use the data for research only."]);
    assert!(refused.contains(r#"value="Lexicon""#));
    let page = ada.follow(&ada.post_form(TEAM, &[("name", "Lexicon"), ("accept_terms", "true")]).await).await;
    assert_shows(&page, &["You have founded Lexicon.", "Admitted"]);

    let link = page.split(['<', '>']).find_map(|part| part.strip_prefix("http://tallyard.test")).unwrap();
    let code = link.split_once("?code=").unwrap().1;
    assert!(
        test.visitor.page(link).await.contains(&format!("/signup?next=%2Fc%2Fterms%2Fteam%3Fcode%3D{code}"))
    );
    assert_shows(&ben.page(link).await, &["Join Lexicon"]);
    let joined = ben.post_form(&format!("{TEAM}/join"), &[("code", code), ("accept_terms", "true")]).await;
    assert_shows(&ben.follow(&joined).await, &["You have joined Lexicon.", "adaben"]);

    assert_shows(&ben.follow(&ben.act(&format!("{TEAM}/leave")).await).await, &["You have left the team."]);
    ada.act(&format!("{TEAM}/renew-link")).await.redirect();
    assert_shows(&ben.page(link).await, &["This invitation link no longer works."]);
}

#[tokio::test]
async fn an_organizers_invitation_travels_with_the_form() {
    let (test, _) = TestApp::hosting_as(&format!("registration = \"invitation\"\n{DEFINITION}")).await;
    let (ada, address) = (test.user("ada", Role::Participant).await, format!("{TEAM}?invitation=spent"));
    assert!(ada.page(&address).await.contains(r#"name="invitation" value="spent""#));
    let refused = ada.post_form(&address, &[("name", "Lexicon"), ("invitation", "spent")]).await;
    assert_shows(&refused.html(403), &["This invitation has been used up or withdrawn."]);
}

#[tokio::test]
async fn a_waiting_team_is_told_so_and_gets_no_upload_form() {
    let (test, _) = TestApp::hosting_as(&format!("registration = \"approval\"\n{DEFINITION}")).await;
    let red = test.team("red").await;
    assert_shows(&red.page(TEAM).await, &["Waiting for approval"]);
    assert!(!red.page("/c/terms/submit").await.contains("type=\"file\""));
}

#[tokio::test]
async fn markup_in_names_stays_text_on_every_page() {
    const MARKUP: &str = "<script>\"'=1+1";
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team(MARKUP).await;
    team.upload_with(OPEN, "", &corpus::all(1), &[("description", MARKUP)])
        .await
        .expect(201.try_into().unwrap());
    test.score().await;
    for client in [&team, &organizer] {
        for path in tallyard::http::paths().iter().filter(|path| !path.starts_with("/api/")) {
            for address in crate::support::routes::addresses(path) {
                let reply = client.get(&address).await;
                let is_html = reply
                    .headers
                    .get("content-type")
                    .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
                assert!(!(is_html && reply.text().contains("<script>")), "{address}");
            }
        }
    }
    for address in
        [TEAM, "/account", "/submissions/1", "/c/terms/submissions", "/c/terms/leaderboards/open/tags"]
    {
        assert_shows(&team.page(address).await, &[MARKUP]);
    }
}
