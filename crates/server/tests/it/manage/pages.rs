use axum::http::{StatusCode, header};
use quick_xml::events::Event;
use serde_json::json;
use tallyard::store::users::Role;

use crate::support::corpus::{DEFINITION, rewritten, sentences};
use crate::support::page::assert_shows;
use crate::support::routes::addresses;
use crate::support::{BLIND, OPEN, TestApp};

const PAGES: &str = "/c/terms/manage";

#[tokio::test]
async fn all_teams_of_a_list_are_approved_at_once_but_not_one_that_came_later() {
    let (test, organizer) = TestApp::hosting_as(&format!("registration = \"approval\"\n{DEFINITION}")).await;
    test.team("red").await;
    test.team("blue").await;
    assert_shows(&organizer.page(PAGES).await, &["2 teams are waiting"]);
    let list = format!("{PAGES}/teams?status=pending&limit=1");
    assert!(organizer.page(&list).await.contains("value=\"2 1\""));
    test.team("late").await;

    let refused = organizer.post_form(&list, &[("decision", "reject"), ("teams", "2"), ("reason", "")]).await;
    assert_shows(&refused.html(422), &["Give a reason"]);
    let reply =
        organizer.post_form(&list, &[("decision", "approve"), ("teams", "2"), ("teams", "2 1")]).await;
    assert_shows(&organizer.follow(&reply).await, &["Approved 2 teams.", "late"]);
    assert_eq!(organizer.team_names("status=active").await, json!(["blue", "red"]));
}

#[tokio::test]
async fn a_teams_page_grants_refunds_disqualifies_and_merges() {
    let (test, organizer) = TestApp::hosting().await;
    let (red, _blue) = (test.team("red").await, test.team("blue").await);
    red.submit(BLIND, &sentences(1)).await;
    let send = async |act: &str, fields: &[(&str, &str)]| {
        organizer
            .post_form(&format!("{PAGES}/teams/1/{act}"), &[fields, &[("reason", "Asked by mail")]].concat())
            .await
    };
    let refused = send("deadline", &[("round", "blind"), ("closes", "04/05/2030")]).await.html(422);
    assert!(refused.contains("day first or month first") && refused.contains("value=\"Asked by mail\""));

    for (act, fields, shown) in [
        ("slots", vec![("round", "blind/sentences"), ("slots", "2")], "6 2 extra"),
        ("refund", vec![("entry", "1")], "7 2 extra"),
        ("deadline", vec![("round", "blind"), ("closes", "2030-04-05")], "2030-04-06 00:00 UTC Extended"),
        ("decision", vec![("decision", "disqualify")], "red Disqualified"),
        ("decision", vec![("decision", "reinstate")], "red Admitted"),
        ("merge", vec![("into", "blue")], "blue Admitted"),
    ] {
        assert_shows(&organizer.follow(&send(act, &fields).await).await, &[shown]);
    }
    assert_shows(
        &organizer.page(&format!("{PAGES}/log")).await,
        &["Merged \"red\" into \"blue\" Reason: Asked by mail"],
    );
}

#[tokio::test]
async fn a_release_needs_its_confirmation_and_warns_while_any_team_can_submit() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await;
    organizer.extend(1, "blind", "2030-04-05").await.done();
    let address = format!("{PAGES}/release/blind?subtask=tags");
    test.set_time("2030-04-03T00:00:00Z");
    assert_shows(&organizer.page(&address).await, &["Teams can still submit", "cannot be undone"]);
    test.set_time("2030-04-06T00:00:00Z");
    assert!(!organizer.page(&address).await.contains("Teams can still submit"));

    let is_hidden = async |subtask| {
        test.visitor.get(&format!("{BLIND}/leaderboards/{subtask}")).await.ok()["hidden"].take()
    };
    organizer.post_form(&address, &[]).await.html(422);
    assert_eq!(is_hidden("tags").await, true);
    organizer.post_form(&address, &[("understood", "true")]).await.redirect();
    assert_eq!([is_hidden("tags").await, is_hidden("sentences").await], [false, true]);
}

#[tokio::test]
async fn the_dashboard_has_a_chart_with_its_table_and_says_plainly_when_scoring_is_behind() {
    let (test, organizer) = TestApp::hosting().await;
    assert_shows(&organizer.page(PAGES).await, &["No uploads yet"]);
    test.team("red").await.submit(OPEN, &sentences(1)).await;
    test.advance(600);
    let page = organizer.page(PAGES).await;
    assert_shows(&page, &["the oldest upload has waited 10 min", "2030-03-10: 1 accepted, 0 refused"]);
    assert!(
        page.contains(">2030-03-10</th><td class=\"number\">1</td>") && page.contains("height=\"160.0\"")
    );
}

#[tokio::test]
async fn invitations_and_co_organizers_are_managed_in_forms() {
    let (test, organizer) = TestApp::hosting().await;
    let reply = organizer
        .post_form(&format!("{PAGES}/invitations"), &[("label", "Lab"), ("uses", ""), ("reason", "")])
        .await;
    let link = organizer.manage("invitations").await["invitations"][0].take();
    assert_shows(&organizer.follow(&reply).await, &["no limit", link["link"].as_str().unwrap()]);
    let code = link["code"].as_str().unwrap();
    organizer.post_form(&format!("{PAGES}/invitations/{code}/withdraw"), &[]).await.redirect();
    assert_eq!(organizer.manage("invitations").await["invitations"], json!([]));

    let leave = format!("{PAGES}/organizers/1/remove");
    assert_shows(&organizer.follow(&organizer.post_form(&leave, &[]).await).await, &["needs an organizer"]);
    test.user("ada", Role::Participant).await;
    organizer.post_form(&format!("{PAGES}/organizers"), &[("name", "ada")]).await.redirect();
    assert_eq!(organizer.post_form(&leave, &[]).await.redirect(), "/");
}

#[tokio::test]
async fn announcements_are_written_in_forms_and_read_by_visitors() {
    let (test, organizer) = TestApp::hosting().await;
    let at = format!("{PAGES}/announcements");
    organizer.post_form(&at, &[("title", "Data"), ("markdown", "It is *out*.\r\n")]).await.redirect();
    organizer
        .post_form(&format!("{at}/1"), &[("title", "Test data"), ("markdown", "It is *out*.")])
        .await
        .redirect();
    for address in ["/c/terms/announcements", "/c/terms"] {
        let page = test.visitor.page(address).await;
        assert!(page.contains("<h2>Test data</h2>") && page.contains("<em>out</em>"), "{address}");
    }
    organizer.post_form(&format!("{at}/1/delete"), &[]).await.redirect();
    assert_shows(&test.visitor.page("/c/terms/announcements").await, &["No announcements yet"]);
}

/// The name and content of every element that has any, with entities resolved. Panics unless well-formed.
fn elements(xml: &str) -> Vec<(String, String)> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut found = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => {
                let mut inside = reader.clone();
                let text = inside.read_text(tag.name()).unwrap();
                found.push((
                    tag.name().0.to_owned(),
                    quick_xml::escape::unescape(&text).unwrap().into_owned(),
                ));
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

#[tokio::test]
async fn the_feed_has_what_atom_requires_and_keeps_text_as_text() {
    let (test, organizer) = TestApp::hosting().await;
    test.advance(60);
    let text = json!({"title": "<script> & ]]> \u{ffff}", "markdown": "<script>\n\n**&#1;bold**"});
    organizer.order("announcements", text).await.expect(StatusCode::CREATED);
    let reply = test.visitor.get("/c/terms/announcements.atom").await;
    assert_eq!(reply.headers[header::CONTENT_TYPE], "application/atom+xml; charset=utf-8");
    assert!(!reply.text().contains(['\u{1}', '\u{ffff}']));

    let found = elements(&reply.text());
    let names: Vec<&str> = found.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(names.join(" "), "feed id title updated author name entry id title published updated content");
    assert_eq!(found[3].1, "2030-03-10T12:01:00Z");
    assert_eq!(found[7].1, "http://tallyard.test/c/terms/announcements#announcement-1");
    assert_eq!(found[8].1, "<script> & ]]> ");
    assert!(found[11].1.starts_with("<p>&lt;script&gt;"), "{}", found[11].1);
}

#[tokio::test]
async fn markup_that_people_type_stays_text_on_every_page() {
    const MARKUP: &str = "\"><script>x</script>";
    let (test, organizer) = TestApp::hosting().await;
    let (first, second) = (test.team(MARKUP).await, test.team("=1+1").await);
    first.upload_with(BLIND, "", &sentences(1), &[("description", MARKUP)]).await.expect(StatusCode::CREATED);
    second.submit(BLIND, &sentences(1)).await;
    first
        .upload(OPEN, &rewritten(&sentences(1), |text| text.replace("\"1\"", "<script>x</script>")))
        .await
        .refused(422, "invalid_submission");
    organizer
        .upload_with(OPEN, "", &sentences(1), &[("baseline", &format!("b{MARKUP}"))])
        .await
        .expect(StatusCode::CREATED);
    test.score().await;
    test.user(&format!("o{MARKUP}"), Role::Participant).await;
    for (path, body) in [
        ("organizers", json!({"name": format!("o{MARKUP}"), "reason": MARKUP})),
        ("invitations", json!({"label": MARKUP})),
        ("announcements", json!({"title": MARKUP, "markdown": MARKUP})),
    ] {
        organizer.order(path, body).await.expect(StatusCode::CREATED);
    }

    let mut showing = 0;
    let paths = tallyard::http::paths();
    for address in paths.iter().filter(|path| !path.starts_with("/api/")).flat_map(|path| addresses(path)) {
        for query in ["", "?search=%22%3E%3Cscript%3Ex"] {
            let page = organizer.get(&format!("{address}{query}")).await.text();
            assert!(!page.contains("<script>x"), "{address}{query}");
            showing += usize::from(query.is_empty() && page.contains("&#60;script&#62;x"));
        }
    }
    assert!(showing >= 14, "only {showing} pages show the markup as text");
}
