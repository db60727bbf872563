//! Asks every route, to find a hidden score or gold. The routes come from the router itself.

use axum::http::Method;
use tallyard_competition::archive;

use crate::judging;
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, OPEN_GOLD};
use crate::support::routes::addresses;
use crate::support::{BLIND, Client, OPEN, Reply, TestApp};

struct Campaign {
    test: TestApp,
    organizer: Client,
    participant: Client,
}

/// Two teams with entries in both phases. `counts = "best"` makes the counting entry a secret too.
async fn campaign(blind_gold: u64) -> Campaign {
    let test = TestApp::new().await;
    let definition = format!("{DEFINITION}counts = \"best\"\noverall = \"mean\"");
    let organizer = test.host(&corpus::competition_with_gold(&definition, OPEN_GOLD, blind_gold)).await;
    let (participant, rival) = (test.team("red").await, test.team("blue").await);
    participant.submit(BLIND, &corpus::all(1)).await;
    participant.submit(BLIND, &corpus::all(2)).await;
    rival.submit(BLIND, &corpus::all(3)).await;
    participant.submit(OPEN, &corpus::all(4)).await;
    test.score().await;
    Campaign { test, organizer, participant }
}

/// What a route tells only when it is asked in a certain way.
const WITH_QUERIES: [&str; 6] = [
    "/api/submissions/?phase={number}&status=Finished",
    "/api/submissions/400000000{submission}/",
    "/c/terms/leaderboards/{phase}/sentences?board=second&sort=recall",
    "/api/v1/competitions/terms/phases/blind/leaderboards/sentences/compare?a=1&b={submission}",
    "/c/terms/leaderboards/blind/sentences/compare?b={submission}",
    "/api/v1/competitions/terms/phases/blind/leaderboards/{subtask}?sort=precision&reverse=true",
];

/// All that a client can learn: each request with its answer. Reading comes first, while the state is whole.
pub async fn everything(client: &Client, methods: &[Method]) -> Vec<(String, String)> {
    // Intervals and groups are made in the background, and must be there to be compared.
    for board in addresses("/api/v1/competitions/{slug}/phases/{phase}/leaderboards/{subtask}?wait=true") {
        assert!(!client.get(&board).await.text().contains("\"pending\":true"), "{board}");
    }
    let mut answers = Vec::new();
    for address in WITH_QUERIES.into_iter().flat_map(addresses) {
        answers.push((format!("GET {address}"), readable(&client.get(&address).await)));
    }
    for method in methods {
        for address in tallyard::http::paths().iter().flat_map(|path| addresses(path)) {
            let reply = client.send(method.clone(), &address, "application/json", "{}").await;
            assert!(!reply.status.is_server_error(), "{method} {address}: {}", reply.text());
            answers.push((format!("{method} {address}"), readable(&reply)));
        }
    }
    answers
}

/// The status, headers and body, with a zip unpacked and the team's random invitation code masked.
fn readable(reply: &Reply) -> String {
    let body = match archive::read_zip(reply.body.clone(), &archive::Limits::competition()) {
        Ok(files) => files
            .iter()
            .map(|(name, content)| format!("{name}\n{}", String::from_utf8_lossy(content)))
            .collect(),
        Err(_) => reply.text(),
    };
    let text = format!("{} {:?}\n{body}", reply.status, reply.headers);
    let words = text.split_inclusive(|c: char| !c.is_ascii_hexdigit());
    words.map(|word| if word.len() == 33 { "CODE" } else { word }).collect()
}

const EVERY_METHOD: [Method; 5] = [Method::GET, Method::PUT, Method::PATCH, Method::POST, Method::DELETE];

#[tokio::test]
async fn no_route_answers_differently_when_only_the_hidden_gold_differs() {
    // Each gold makes another of the team's own entries perfect.
    let (first, second) = (campaign(1).await, campaign(2).await);
    let as_organizer = [
        everything(&first.organizer, &[Method::GET]).await,
        everything(&second.organizer, &[Method::GET]).await,
    ];
    assert_ne!(as_organizer[0], as_organizer[1], "the comparison must be able to see a difference");
    for route in
        ["tags", "tags/entries/2", "tags/entries/2/errors", "tags/figures/labels", "sentences/entries/7"]
    {
        let request = format!("GET {BLIND}/analysis/{route}");
        let [one, other] =
            as_organizer.each_ref().map(|answers| answers.iter().find(|(asked, _)| *asked == request));
        assert_ne!(one, other, "the comparison must reach {request}");
    }

    for request in ["GET /api/submissions/4000000001/", "GET /api/phases/4/get_leaderboard/"] {
        let [one, other] =
            as_organizer.each_ref().map(|answers| answers.iter().find(|(asked, _)| asked == request));
        assert_ne!(one, other, "the comparison must reach {request}");
    }

    for (one, other) in
        [(&first.test.visitor, &second.test.visitor), (&first.participant, &second.participant)]
    {
        for (left, right) in
            everything(one, &EVERY_METHOD).await.into_iter().zip(everything(other, &EVERY_METHOD).await)
        {
            assert_eq!(left, right);
        }
    }
}

#[tokio::test]
async fn no_route_holds_a_hidden_score_or_any_gold() {
    let Campaign { test, organizer, participant } = campaign(BLIND_GOLD).await;
    let mut scores = Vec::new();
    for row in organizer.rows(BLIND, "tags").await.as_array().unwrap() {
        let score = row["scores"]["macro_f1"].as_f64().unwrap();
        scores.extend([score.to_string(), format!("{score:.4}")]);
    }
    let gold = corpus::merged([
        corpus::inside("open", &corpus::all(OPEN_GOLD)),
        corpus::inside("blind", &corpus::all(BLIND_GOLD)),
    ]);
    let gold: Vec<String> =
        gold.iter().map(|(_, content)| String::from_utf8_lossy(content).into_owned()).collect();
    let holding = |answers: &[(String, String)], secrets: &[String]| -> Vec<String> {
        let found = answers.iter().filter(|(_, answer)| secrets.iter().any(|secret| answer.contains(secret)));
        found.map(|(request, _)| request.clone()).collect()
    };

    let as_organizer = everything(&organizer, &[Method::GET]).await;
    assert!(!holding(&as_organizer, &scores).is_empty() && !holding(&as_organizer, &gold).is_empty());
    for client in [&test.visitor, &participant] {
        let answers = everything(client, &[Method::GET]).await;
        assert_eq!([holding(&answers, &scores), holding(&answers, &gold)].concat(), [""; 0]);
    }
    organizer.act(&format!("{BLIND}/release")).await.done();
    let released = everything(&participant, &EVERY_METHOD).await;
    assert!(!holding(&released, &scores).is_empty());
    assert_eq!(holding(&released, &gold), [""; 0]);
}

#[tokio::test]
async fn no_route_answers_differently_when_only_the_judgements_differ() {
    let mut views = Vec::new();
    for accepted in [judging::DRONE, judging::RAIN] {
        let campaign = judging::Campaign::new().await;
        campaign.red.submit(BLIND, &judging::proposal(&[judging::DRONE])).await;
        campaign.test.score().await;
        // The open round's judgements stay unpublished, and the blind round's scores unreleased.
        for phase in ["open", "blind"] {
            for judge in &campaign.judges {
                judging::judge_all(judge, phase, &[accepted]).await;
            }
        }
        campaign.publish("blind").await.ok();
        let mut view = vec![everything(&campaign.organizer, &[Method::GET]).await];
        for client in [&campaign.judges[0], &campaign.test.visitor, &campaign.red] {
            view.push(everything(client, &[Method::GET]).await);
        }
        views.push(view);
    }
    assert_ne!(views[0][0], views[1][0], "the comparison must be able to see a difference");
    for (left, right) in views[0][1..].concat().into_iter().zip(views[1][1..].concat()) {
        assert_eq!(left, right);
        assert!(!left.1.contains(judging::BROOD), "{} shows a rival's candidate", left.0);
    }
}

#[tokio::test]
async fn no_route_holds_a_hidden_column_even_when_scores_and_gold_are_out() {
    let boards = r#"
[[subtasks.boards]]
id = "first"
columns = [{ measure = "f1", hidden = true }, "precision", { measure = "rank", mean_rank = ["f1", "precision"] }]
[[subtasks.boards]]
id = "second"
columns = ["precision"]
"#;
    let scorer = "scorer = { preset = \"defteval-1\" }\n";
    let definition = DEFINITION.replace(scorer, &format!("{scorer}{boards}"));
    let definition = definition.replace("counts = \"best\"", "counts = \"all\"\npublish_gold = true");
    let (test, organizer) = TestApp::hosting_as(&definition).await;
    let (participant, rival) = (test.team("red").await, test.team("blue").await);
    for (team, mistakes) in [(&participant, 7), (&participant, 12), (&rival, 16)] {
        team.submit(OPEN, &corpus::sentences_with_mistakes(OPEN_GOLD, mistakes)).await;
    }
    test.score().await;
    let written = |measure: &'static str| {
        let organizer = organizer.clone();
        async move {
            let mut forms = Vec::new();
            for id in 1..=3 {
                let upload = organizer.get(&format!("/api/v1/submissions/{id}")).await.ok();
                let score = upload["entries"][0]["scores"][measure].as_f64().unwrap();
                forms.extend([score.to_string(), format!("{score:.4}"), format!("{score:.10}")]);
            }
            forms.retain(|form| form.len() > 5);
            forms
        }
    };
    // With the shown precision, recall would give the hidden F1 away.
    let (shown, mut secrets) = (written("precision").await, written("f1").await);
    secrets.extend(written("recall").await);
    secrets.retain(|secret| !shown.contains(secret));
    let holding = |answers: &[(String, String)], values: &[String]| -> Vec<String> {
        let found = answers.iter().filter(|(_, answer)| values.iter().any(|value| answer.contains(value)));
        found.map(|(request, _)| request.clone()).collect()
    };
    assert!(holding(&everything(&organizer, &[Method::GET]).await, &secrets).len() > 20);
    for client in [&test.visitor, &participant] {
        let answers = everything(client, &[Method::GET]).await;
        assert_eq!(holding(&answers, &secrets), [""; 0]);
        assert!(holding(&answers, &shown).len() > 5);
    }
    participant
        .get(&format!("{OPEN}/analysis/sentences/entries/1/errors"))
        .await
        .refused(403, "scores_hidden");
    let report = participant.get("/api/v1/submissions/1/reports").await.ok()["reports"][0]["report"].take();
    assert!(report["tables"][0].is_null() && report["confusion"].is_null() && report["counts"].is_null());
}
