//! Who sees what a program printed and wrote.

use axum::http::header;
use serde_json::json;

use super::{ECHO, Hosted, assert_has};
use crate::programs::{EXPECTS, SECRET, answer};
use crate::support::page::assert_shows;
use crate::support::routes::addresses;
use crate::support::{BLIND, Client, OPEN};

/// Puts the gold everywhere, and fails on the answer `fail`.
fn careless() -> String {
    format!(
        r#"gold=$(cat $1/ref/truth.txt); echo "<b>$gold"; echo "$gold" >&2; mkdir $2/private
for name in detailed_results.html notes.txt private/notes.txt; do echo "$gold" > $2/$name; done
grep -q fail $1/res/answer.txt && exit 3
{ECHO}"#
    )
}

/// The addresses whose answers have gold in them, zipped or not.
async fn telling(client: &Client) -> Vec<String> {
    let mut found = Vec::new();
    for address in
        tallyard::http::paths().iter().flat_map(|path| addresses(&path.replace("{subtask}", "custom")))
    {
        let reply = client.get(&address).await;
        let files = tallyard_competition::archive::read_zip(reply.body.clone(), &Default::default())
            .unwrap_or_default();
        let mut texts = files.iter().map(|(_, bytes)| bytes).chain([&reply.body]);
        if texts.any(|bytes| String::from_utf8_lossy(bytes).contains(SECRET)) {
            found.push(address);
        }
    }
    found
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn by_default_no_route_shows_a_team_anything_of_a_run() {
    let hosted = Hosted::new(EXPECTS, &careless()).await;
    hosted.enter(&answer("1")).await;
    let (entry, run) = hosted.enter(&answer("fail")).await;
    assert_has(&entry["note"], "The scoring program could not score this entry.");
    assert_has(&run["cause"], SECRET);
    assert_eq!(telling(&hosted.team).await, [""; 0]);
    let for_organizers = telling(&hosted.organizer).await;
    for part in ["", "/details", "/output"] {
        assert!(
            for_organizers.contains(&format!("/api/v1/submissions/2/entries/custom/run{part}")),
            "{part}"
        );
    }
    let page = hosted.organizer.page("/submissions/2").await;
    assert_shows(&page, &["Cause, for organizers only", "The team sees none of this."]);
    assert!(!page.contains("<b>the"));
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn in_a_blind_round_a_team_sees_its_run_only_after_release() {
    let hosted = Hosted::new(&format!("{EXPECTS}\nshow = ['details', 'logs', 'output']"), &careless()).await;
    let Hosted { test, organizer, team } = &hosted;
    let run = team.submit(BLIND, &answer("1")).await + "/entries/custom/run";
    team.submit(BLIND, &answer("fail")).await;
    hosted.score().await;
    assert_eq!(telling(team).await, [""; 0]);
    team.get(&run).await.refused(403, "run_hidden");

    test.set_time("2030-04-02T00:00:00Z");
    assert!(organizer.act(&format!("{BLIND}/release")).await.status.is_success());
    assert_has(&team.get(&run).await.ok()["stdout"], SECRET);
    assert_eq!(team.get("/api/v1/submissions/2/entries/custom/run").await.ok()["cause"], json!(null));
    let output = team.get(&format!("{run}/output")).await.unzipped();
    assert_eq!(output.names().collect::<Vec<_>>(), ["detailed_results.html", "notes.txt"]);
    assert_eq!(organizer.get(&format!("{run}/output")).await.unzipped().len(), 4);
    assert_eq!(telling(&test.team("blue").await).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn detailed_results_are_shown_alone_and_cannot_act() {
    let hosted = Hosted::new(&format!("{EXPECTS}\nshow = ['details']"), &careless()).await;
    let run = hosted.team.submit(OPEN, &answer("1")).await + "/entries/custom/run";
    hosted.score().await;
    assert_eq!(telling(&hosted.team).await, [format!("{run}/details")]);
    let details = hosted.team.get(&format!("{run}/details")).await;
    let policy = details.headers[header::CONTENT_SECURITY_POLICY].to_str().unwrap();
    assert!(policy.starts_with("sandbox; default-src 'none';") && !policy.contains("script"), "{policy}");
    assert_shows(&hosted.team.page("/submissions/1").await, &["Detailed results"]);
}
