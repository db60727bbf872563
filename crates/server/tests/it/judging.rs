//! A judged campaign: pooling, judging, settling and publishing.

use serde_json::{Value, json};
use tallyard::store::users::Role;
use tallyard_competition::{Bundle, Findings, check};
use tallyard_scorer::Files;

use crate::support::client::column;
use crate::support::page::{assert_shows, text_of};
use crate::support::{COMPETITION, Client, OPEN, Reply, TestApp, corpus};

pub const DRONE: &str = "A drone is a male bee.";
pub const RAIN: &str = "Rain is a nuisance.";
pub const BROOD: &str = "Young bees are called brood.";
const FORMULA: &str = "=1+1 <b>is a sum</b>";
const DESK: &str = "/api/v1/competitions/terms/judging/open/sentences";
const MANAGE: &str = "/api/v1/competitions/terms/manage/judging";
const JUDGES: &str = "/api/v1/competitions/terms/manage/judges";

const DEFINITION: &str = r#"
slug = "terms"
title = "Definition mining"

[[subtasks]]
id = "sentences"
title = "Sentences"
scorer = { preset = "candidates" }

[[phases]]
id = "open"
title = "Development"
opens = 2030-01-01
gold = "gold/open"
feedback = "full"

[[phases]]
id = "blind"
title = "Evaluation"
opens = 2030-03-01
closes = 2030-03-31
gold = "gold/blind/found.csv"
feedback = "none"
"#;

/// Nothing is judged yet.
pub fn folder(definition: &str) -> Files {
    corpus::merged([
        corpus::file("competition.toml", &format!("{DEFINITION}{definition}")),
        corpus::file("gold/open/found.csv", "text,label\n"),
        corpus::file("gold/blind/found.csv", "text,label\n"),
    ])
}

pub fn proposal(sentences: &[&str]) -> Files {
    corpus::file("found.csv", &format!("text\n{}\n", sentences.join("\n")))
}

pub struct Campaign {
    pub test: TestApp,
    pub organizer: Client,
    pub red: Client,
    pub judges: [Client; 2],
}

impl Campaign {
    /// Two teams have proposed three sentences between them in the open phase.
    pub async fn new() -> Self {
        let test = TestApp::new().await;
        let organizer = test.host(&folder("")).await;
        let (red, blue) = (test.team("red").await, test.team("blue").await);
        red.submit(OPEN, &proposal(&[DRONE, RAIN])).await;
        blue.submit(OPEN, &proposal(&["a drone is a  male bee .", BROOD])).await;
        test.score().await;
        let judges =
            [test.user("first", Role::Participant).await, test.user("second", Role::Participant).await];
        for name in ["first", "second"] {
            organizer.post(JUDGES, json!({"name": name})).await.done();
        }
        Self { test, organizer, red, judges }
    }

    /// Makes a request that waits for a re-score, and works off that re-score meanwhile.
    async fn with_worker(&self, address: &str) -> Reply {
        let (organizer, address) = (self.organizer.clone(), address.to_owned());
        let request = tokio::spawn(async move { organizer.act(&address).await });
        while !request.is_finished() {
            self.test.score().await;
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        request.await.unwrap()
    }

    pub async fn publish(&self, phase: &str) -> Reply {
        self.with_worker(&format!("{MANAGE}/{phase}/sentences/publish")).await
    }

    async fn review(&self) -> Value {
        self.organizer.get(MANAGE).await.ok()["rounds"][0].take()
    }

    /// How many candidates are waiting, disputed, settled and published.
    async fn progress(&self) -> [u64; 4] {
        let review = self.review().await;
        ["waiting", "disputed", "settled", "published"].map(|state| review[state].as_u64().unwrap())
    }

    /// A team's precision, share judged and recall. Null if it is not on the board.
    async fn scores(&self, team: &str) -> Value {
        let rows = self.test.visitor.rows(OPEN, "sentences").await;
        let row = rows.as_array().unwrap().iter().find(|row| row["team"] == team);
        json!(row.map(|row| ["precision", "judged", "recall"].map(|measure| &row["scores"][measure])))
    }

    /// Both judges accept the drone and reject the rain. They differ on the brood.
    async fn judge(&self) {
        judge_all(&self.judges[0], "open", &[DRONE, BROOD]).await;
        judge_all(&self.judges[1], "open", &[DRONE]).await;
    }
}

/// Judges all that waits, and returns the sentences in the order shown.
pub async fn judge_all(judge: &Client, phase: &str, accepted: &[&str]) -> Vec<String> {
    let (desk, mut seen) = (format!("{COMPETITION}/judging/{phase}/sentences"), Vec::new());
    loop {
        let item = judge.get(&desk).await.ok()["item"].take();
        let (Some(code), Some(sentence)) = (item["code"].as_str(), item["sentence"].as_str()) else {
            return seen;
        };
        let judgement = if accepted.contains(&sentence) { "yes" } else { "no" };
        judge.put(&format!("{desk}/{code}"), json!({"judgement": judgement})).await.done();
        seen.push(sentence.to_owned());
    }
}

#[test]
fn gold_without_judgements_passes_the_check_but_cannot_be_split() {
    assert_eq!(check(&Bundle::load(folder("")).unwrap(), &[]), Findings::default());
    let problems =
        Bundle::load(folder("public_part = { fraction = 0.5, seed = 1 }")).unwrap_err().to_string();
    assert!(problems.contains("judged candidates cannot be split"), "{problems}");
}

#[tokio::test]
async fn accepted_entries_are_pooled_once_and_stay_unranked_until_judged() {
    let campaign = Campaign::new().await;
    campaign.red.upload_with(OPEN, "?dry_run=true", &proposal(&["Only checked."]), &[]).await.ok();
    campaign.test.score().await;
    assert_eq!(campaign.progress().await, [3, 0, 0, 0]);
    assert_eq!(campaign.organizer.get(MANAGE).await.ok()["rounds"][1]["pooled"], 0);
    let scores = campaign.red.get("/api/v1/submissions/1").await.ok()["entries"][0]["scores"].take();
    assert_eq!(json!([scores["precision"], scores["judged"]]), json!([null, 0.0]));
    assert_eq!(campaign.red.rows(OPEN, "sentences").await, json!([]));
    campaign.publish("open").await.refused(409, "nothing_settled");
}

#[tokio::test]
async fn the_order_of_candidates_does_not_follow_their_entries() {
    let campaign = Campaign::new().await;
    let numbered: Vec<String> = (10..40).map(|number| format!("Sentence {number}")).collect();
    campaign.red.submit(OPEN, &proposal(&numbered.iter().map(String::as_str).collect::<Vec<_>>())).await;
    campaign.test.score().await;
    let item = campaign.judges[0].get(DESK).await.ok()["item"].take();
    assert_eq!(item.as_object().unwrap().keys().collect::<Vec<_>>(), ["code", "sentence", "judgement"]);
    let mut seen = judge_all(&campaign.judges[0], "open", &[]).await;
    seen.retain(|sentence| numbered.contains(sentence));
    assert!(seen.len() == numbered.len() && seen != numbered);
}

#[tokio::test]
async fn published_judgements_score_old_and_later_entries_and_can_be_rolled_back() {
    let campaign = Campaign::new().await;
    campaign.judge().await;
    assert_eq!(campaign.progress().await, [0, 1, 2, 0]);
    assert_eq!(campaign.review().await["agreement"], 2.0 / 3.0);
    assert_eq!(campaign.scores("blue").await, Value::Null);

    assert_eq!(campaign.publish("open").await.ok()["revision"], 2);
    assert_eq!(campaign.scores("red").await, json!([0.5, 1.0, 1.0]));
    assert_eq!(campaign.scores("blue").await, json!([1.0, 0.5, 1.0]), "a disputed sentence is not wrong");
    assert_shows(&campaign.red.page("/c/terms/leaderboards/open/sentences").await, &["precision", "judged"]);

    let code = campaign.review().await["disputes"][0]["code"].take();
    let ruling = format!("{MANAGE}/open/sentences/rulings/{}", code.as_str().unwrap());
    campaign.organizer.put(&ruling, json!({"judgement": "yes"})).await.done();
    campaign.publish("open").await.ok();
    assert_eq!(campaign.scores("red").await, json!([0.5, 1.0, 0.5]));
    campaign.organizer.put(&ruling, json!({"judgement": "no"})).await.refused(409, "already_published");

    campaign.test.team("green").await.submit(OPEN, &proposal(&[BROOD, "Honey is sweet."])).await;
    campaign.test.score().await;
    assert_eq!(campaign.scores("green").await, json!([1.0, 0.5, 0.5]));
    assert_eq!(campaign.progress().await, [1, 0, 0, 3]);

    campaign.with_worker(&format!("{COMPETITION}/revisions/2/activate?rescore=true")).await.ok();
    assert_eq!(campaign.scores("green").await, Value::Null);
    assert_eq!(campaign.progress().await, [1, 0, 1, 2]);
}

#[tokio::test]
async fn the_downloaded_gold_gives_the_boards_numbers_and_holds_no_formula() {
    let campaign = Campaign::new().await;
    let entry = proposal(&[DRONE, RAIN, FORMULA]);
    campaign.red.submit(OPEN, &entry).await;
    campaign.test.score().await;
    campaign.judge().await;
    campaign.publish("open").await.ok();
    let gold = campaign.organizer.get(&format!("{OPEN}/data/sentences/gold")).await.unzipped();
    assert!(String::from_utf8_lossy(gold.iter().next().unwrap().1).contains(&format!("\n'{FORMULA},no\n")));

    let folder = tempfile::TempDir::new().unwrap();
    for (name, files) in [("gold.csv", &gold), ("entry.csv", &entry)] {
        std::fs::write(folder.path().join(name), files.iter().next().unwrap().1).unwrap();
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tallyard"));
    command.current_dir(folder.path()).args([
        "score",
        "--preset",
        "candidates",
        "--json",
        "gold.csv",
        "entry.csv",
    ]);
    let printed: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    assert_eq!(printed["scores"], campaign.red.rows(OPEN, "sentences").await[1]["scores"]);
    assert_eq!(campaign.scores("red").await, json!([1.0 / 3.0, 1.0, 1.0]));
}

#[tokio::test]
async fn judges_are_not_asked_what_the_gold_has_or_enough_others_have_judged() {
    let campaign = Campaign::new().await;
    let gold = corpus::file("gold/open/found.csv", &format!("text,label\n{RAIN},no\nAn old one.,yes\n"));
    let save = format!("{COMPETITION}?rescore=true");
    campaign.test.start_worker();
    campaign.organizer.put_zip(&save, &corpus::merged([folder(""), gold])).await.ok();
    assert_eq!(judge_all(&campaign.judges[0], "open", &[DRONE]).await.len(), 2);
    assert_eq!(campaign.progress().await, [2, 0, 0, 1]);

    let rules = format!("{MANAGE}/open/sentences");
    campaign.organizer.put(&rules, json!({"judges_per_item": 0})).await.refused(422, "invalid_number");
    campaign.organizer.put(&rules, json!({"judges_per_item": 1})).await.done();
    assert_eq!(campaign.judges[1].get(DESK).await.ok()["left"], 0);
    campaign.publish("open").await.ok();
    assert_eq!(campaign.scores("red").await, json!([0.5, 1.0, 0.5]), "the old judgements stay");
}

#[tokio::test]
async fn nobody_both_judges_and_takes_part() {
    let campaign = Campaign::new().await;
    let Campaign { organizer, judges, .. } = &campaign;
    organizer.post(JUDGES, json!({"name": "red"})).await.refused(409, "takes_part");
    organizer.post(JUDGES, json!({"name": "first"})).await.refused(409, "already_judge");
    let (teams, team) = (format!("{COMPETITION}/teams"), json!({"name": "bench"}));
    judges[1].post(&teams, team.clone()).await.refused(409, "is_judge");

    judge_all(&judges[0], "open", &[]).await;
    let listed = organizer.get(JUDGES).await.ok()["judges"].take();
    assert_eq!(column(&listed, "judged"), json!([3, 0]));
    for judge in listed.as_array().unwrap() {
        organizer.delete(&format!("{JUDGES}/{}", judge["id"])).await.done();
    }
    judges[0].get(DESK).await.refused(403, "not_judge");
    judges[0].post(&teams, team.clone()).await.refused(409, "is_judge");
    assert_eq!(judges[1].post(&teams, team).await.status, 201);
}

/// The address in the first attribute that starts so.
fn address_in<'a>(html: &'a str, start: &str) -> &'a str {
    html.split('"').find(|part| part.starts_with(start)).unwrap()
}

#[tokio::test]
async fn the_pages_work_without_a_script() {
    const PAGE: &str = "/c/terms/judging/open/sentences";
    let campaign = Campaign::new().await;
    let judge = &campaign.judges[0];
    assert_shows(&judge.page("/c/terms/judging").await, &["Sentences · Development 0 judged, 3 left"]);
    let [answer, skip, back] = ["/", "?after=", "?item="].map(|rest| format!("{PAGE}{rest}"));
    let first = judge.page(PAGE).await;
    assert!(!text_of(&first).contains("blue"));

    let second = judge.page(address_in(&first, &skip)).await;
    assert_ne!(address_in(&first, &answer), address_in(&second, &answer));
    assert_eq!(
        address_in(&judge.page(address_in(&second, &back)).await, &answer),
        address_in(&first, &answer)
    );
    for judgement in ["yes", "no"] {
        let reply = judge.post_form(address_in(&second, &answer), &[("judgement", judgement)]).await;
        let again = judge.page(address_in(&judge.follow(&reply).await, &back)).await;
        assert_shows(&again, &[&format!("You said {judgement}"), "1 judged, 2 left"]);
    }

    judge_all(judge, "open", &[]).await;
    assert_shows(&judge.page(PAGE).await, &["Nothing is left to judge"]);
    judge_all(&campaign.judges[1], "open", &[BROOD]).await;
    let manage = campaign.organizer.page("/c/terms/manage/judging").await;
    assert_shows(&manage, &["agree in 67% of cases", BROOD, "1 yes, 1 no", "first 3 judged"]);
    let ruling = address_in(&manage, "/c/terms/manage/judging/open/sentences/rulings/");
    let reply = campaign.organizer.post_form(ruling, &[("judgement", "no")]).await;
    assert_shows(&campaign.organizer.follow(&reply).await, &["The candidate is settled.", "Rejected"]);
    campaign.with_worker("/c/terms/manage/judging/open/sentences/publish").await.redirect();
    assert_eq!(campaign.progress().await, [0, 0, 0, 3]);
}

#[tokio::test]
async fn a_former_member_cannot_judge() {
    let Campaign { organizer, red, test: _test, .. } = Campaign::new().await;
    red.delete(&format!("{COMPETITION}/team")).await.done();
    organizer.post(JUDGES, json!({"name": "red"})).await.refused(409, "takes_part");
}

#[tokio::test]
async fn a_source_for_each_sentence_tells_a_team_no_single_judgement() {
    let mut answers = Vec::new();
    for (drone, rain) in [("yes", "no"), ("no", "yes")] {
        let test = TestApp::new().await;
        let gold =
            corpus::file("gold/open/found.csv", &format!("text,label\n{DRONE},{drone}\n{RAIN},{rain}\n"));
        test.host(&corpus::merged([folder(""), gold])).await;
        let team = test.team("red").await;
        let submission = team
            .submit(OPEN, &corpus::file("found.csv", &format!("text,source\n{DRONE},a\n{RAIN},b\n")))
            .await;
        test.score().await;
        let reports = team.get(&format!("{submission}/reports")).await.ok();
        assert_eq!(reports["reports"][0]["report"]["scores"]["precision"], 0.5);
        answers.push((reports, team.get(&format!("{OPEN}/analysis/sentences")).await.ok()));
    }
    assert_eq!(answers[0], answers[1]);
}
