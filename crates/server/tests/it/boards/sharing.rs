use quick_xml::events::Event;
use serde_json::json;

use super::{PAGE, SENTENCES, enter};
use crate::support::client::column;
use crate::support::corpus;
use crate::support::page::assert_shows;
use crate::support::{BLIND, OPEN, TestApp};

const ODD_NAME: &str = "[a]&%$#_{}~^\\<b>|\"--*\u{ffff}";

/// Asserts that the text is XML, and names its elements.
fn elements(svg: &str) -> Vec<String> {
    assert!(!svg.contains('\u{ffff}'));
    let (mut reader, mut names) = (quick_xml::Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(tag.name().into_inner().to_owned()),
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_name_stays_text_in_every_table_and_in_the_figure() {
    let (test, _) = TestApp::hosting().await;
    enter(&test, &[(ODD_NAME, 0), ("plain", 25)]).await;
    let export = async |name: &str| test.visitor.get(&format!("{SENTENCES}/{name}?wait=true")).await.text();

    let latex = export("latex").await;
    let row = concat!(
        r"1 & {[}a{]}\&\%\$\#\_\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}\textless{}b\textgreater{}",
        r"\textbar{}\texttt{\char34}-{}-{*} & 1.0000 & 1.0000 & 1.0000 & [1.0000, 1.0000] & 1 \\",
    );
    for part in [row, r"\begin{tabular}{rlrrrrl}", r"95\% interval of f1", r"\midrule", "provisional"] {
        assert!(latex.contains(part), "{part} is not in {latex}");
    }
    let markdown = export("markdown").await;
    assert!(markdown.contains(r#"| 1 | \[a\]\&%\$\#\_{}\~^\\\<b\>\|"--\* | 1.0000 |"#), "{markdown}");
    let html = tallyard_competition::markdown::render(&markdown);
    assert_eq!(html.matches("<td").count(), 14, "{html}");

    let figure = export("figure").await;
    assert_eq!(elements(&figure).iter().filter(|name| *name == "circle").count(), 2, "{figure}");
    assert!(!figure.contains("<b>") && !figure.contains("NaN"), "{figure}");
    assert!(test.visitor.get(&format!("{SENTENCES}/word")).await.status.is_client_error());
}

#[tokio::test]
async fn participation_is_counted_on_the_boards_that_one_may_see() {
    let (test, organizer) = TestApp::hosting().await;
    let teams = enter(&test, &[("red", 1), ("blue", 2)]).await;
    teams[0].submit(OPEN, &corpus::all(1)).await;
    teams[0].submit(BLIND, &corpus::all(1)).await;
    test.score().await;
    let counts = test.visitor.get(&format!("{OPEN}/participation")).await.ok();
    assert_eq!([&counts["teams"], &counts["entries"]], [&json!(2), &json!(5)]);
    assert_eq!(column(&counts["leaderboards"], "entries"), json!([3, 1, 1]));
    assert!(
        test.visitor.get(&format!("{OPEN}/participation/latex")).await.text().contains(r"In all & 2 & 5 \\")
    );
    for (client, teams) in [(&test.visitor, 0), (&organizer, 1)] {
        assert_eq!(client.get(&format!("{BLIND}/participation")).await.ok()["teams"], teams);
    }
}

#[tokio::test]
async fn the_embedded_board_and_the_badge_show_everyone_what_a_visitor_sees() {
    const BOARD: &str = "/c/terms/leaderboards/blind/tags";
    let (test, organizer) = TestApp::hosting().await;
    let team = test.team("red").await;
    team.submit(BLIND, &corpus::tags(1)).await;
    test.score().await;
    let (embed, badge) = (format!("{BOARD}/embed"), format!("{BOARD}/badge/1"));
    for address in [&embed, &badge] {
        assert_eq!(organizer.get(address).await.body, test.visitor.get(address).await.body);
    }
    assert_shows(&organizer.page(&embed).await, &["These scores are not public."]);
    assert!(organizer.get(&badge).await.text().contains(">hidden<"));

    organizer.act(&format!("{BLIND}/release")).await.done();
    assert_shows(&test.visitor.page(&embed).await, &["1 red"]);
    let picture = test.visitor.get(&badge).await.text();
    assert!(!elements(&picture).is_empty() && picture.contains(">rank 1 of 1<"), "{picture}");
    assert!(test.visitor.get(&format!("{BOARD}/badge/9")).await.text().contains(">unranked<"));
    for (address, may_be_framed) in [(embed.as_str(), true), (BOARD, false)] {
        let policy = test.visitor.get(address).await.headers["content-security-policy"].clone();
        assert_eq!(!policy.to_str().unwrap().contains("frame-ancestors"), may_be_framed);
    }
    let snippets = [
        &format!("<iframe src=\"http://tallyard.test{embed}\"")[..],
        &format!("(http://tallyard.test{badge})"),
    ];
    assert_shows(&team.page(&format!("{BOARD}/share")).await, &snippets);
    test.visitor.page(&format!("{PAGE}/share")).await;
}
