use fantoccini::Locator;
use tallyard::service::accounts;
use tallyard::store::users::Role;

use super::harness::{Browser, PASSWORD, serve};

/// The template's gold has `other` for t4, which the organizer comes to think wrong.
const FIRST_GOLD: &[u8] = b"id,label\nt1,other\nt2,definition\nt3,definition\nt4,other\n";
const FIXED_GOLD: &[u8] = b"id,label\nt1,other\nt2,definition\nt3,definition\nt4,definition\n";
const GUESS: &[u8] = b"id,label\nt1,other\nt2,other\nt3,other\nt4,other\n";

#[tokio::test]
#[ignore = "needs chromedriver"]
async fn an_organizer_runs_a_campaign_from_template_to_export() {
    let test = serve().await;
    test.start_worker();
    accounts::add_user(&test.app, "organizer", Role::Organizer, Some(PASSWORD)).await.unwrap();
    let (organizer, entrant) = (Browser::start(&test).await, Browser::start(&test).await);
    organizer.log_in("organizer").await;
    create(&organizer).await;

    entrant.open(&invite(&organizer).await).await;
    found_team(&entrant, "ada", "Invited").await;
    submit(&entrant, FIRST_GOLD, "The entry is valid and stored.").await;
    entrant.click("Log out").await;
    entrant.see("Log in").await;

    entrant.open("/c/cup/team").await;
    found_team(&entrant, "grace", "=1+1").await;
    entrant.see("An organizer has yet to approve your team.").await;
    approve(&organizer).await;
    submit(&entrant, GUESS, "The entry is valid and stored.").await;
    submit(&entrant, FIXED_GOLD, "Your team has no submission left").await;
    grant_a_slot(&organizer).await;
    submit(&entrant, FIXED_GOLD, "The entry is valid and stored.").await;

    fix_the_gold(&organizer).await;
    set_in_evaluation(&organizer, &[("Closes", "2030-03-10 13:00")]).await;
    test.advance(3600);
    entrant.open("/c/cup/submit/evaluation").await;
    entrant.see("This phase is not open").await;
    entrant.open("/c/cup/leaderboards/evaluation/main").await;
    assert!(!entrant.text("main").await.contains("1.0000"));

    release(&organizer).await;
    entrant.open("/c/cup/leaderboards/evaluation/main").await;
    assert!(entrant.text("tr.own").await.starts_with("1 =1+1 You 1.0000"));
    entrant.see("2 Invited 0.7333").await;

    organizer.click("Exports").await;
    organizer.click("Download CSV").await;
    let export = organizer.downloaded("cup-entries.csv").await;
    assert_eq!(export.lines().count(), 4, "{export}");
    assert!(export.contains("'=1+1") && export.contains("0.7333"), "{export}");
}

/// A public competition that admits by approval, whose blind phase is open for one entry.
async fn create(organizer: &Browser) {
    organizer.open("/new").await;
    organizer.fill("Title", "Definition cup").await;
    organizer.fill("Address", "cup").await;
    organizer.click("Create the draft").await;
    organizer.see("Your draft is ready.").await;
    organizer.click("details").await;
    organizer.fill("Listing", "Public").await;
    organizer.fill("Registration", "Approved by you").await;
    organizer.click("Check and save").await;
    organizer.see("Saved as revision").await;
    set_in_evaluation(organizer, &[("Opens", "10 March 2030"), ("Entries in all", "1")]).await;
}

async fn set_in_evaluation(organizer: &Browser, settings: &[(&str, &str)]) {
    organizer.open("/c/cup/manage/edit").await;
    organizer.click("Evaluation").await;
    for (label, value) in settings {
        organizer.fill(label, value).await;
    }
    organizer.click("Check and save").await;
    organizer.see("Saved as revision").await;
}

/// Returns the link.
async fn invite(organizer: &Browser) -> String {
    organizer.click("Invitations").await;
    organizer.fill("Label", "Last year's winners").await;
    organizer.click("Create the link").await;
    organizer.see("The link is ready to send.").await;
    organizer.text(".list code").await
}

async fn found_team(entrant: &Browser, user: &str, team: &str) {
    entrant.click("Sign up").await;
    entrant.sign_up(user).await;
    entrant.fill("Team name", team).await;
    entrant.click("Create the team").await;
    entrant.see("Invite a teammate").await;
}

async fn approve(organizer: &Browser) {
    organizer.click("Teams").await;
    organizer.find(Locator::Css("[aria-label='Select =1+1']")).await.click().await.unwrap();
    organizer.click("Approve").await;
    organizer.see("Approved 1 team").await;
}

async fn submit(entrant: &Browser, predictions: &[u8], answer: &str) {
    entrant.open("/c/cup/submit/evaluation").await;
    entrant.attach("labels.csv", predictions).await;
    entrant.click("Submit to Evaluation").await;
    entrant.see(answer).await;
}

async fn grant_a_slot(organizer: &Browser) {
    organizer.click("=1+1").await;
    organizer.click("Grant extra slots").await;
    organizer.fill("Round", "Evaluation: Main task").await;
    organizer.fill("Reason", "They sent the wrong file").await;
    organizer.click("Grant the slots").await;
    organizer.see("1 extra").await;
}

async fn fix_the_gold(organizer: &Browser) {
    organizer.click("Files").await;
    organizer.attach_to("[name='upload.gold/test']", "labels.csv", FIXED_GOLD).await;
    organizer.click("Check and save").await;
    organizer.see("2 → 1 0.7333 1.0000").await;
    organizer.fill("Reason", "t4 is a definition").await;
    organizer.click("Make revision 4 live").await;
    organizer.see("Revision 4 is live.").await;
}

async fn release(organizer: &Browser) {
    organizer.click("Release").await;
    organizer.click("Release…").await;
    organizer.click("I understand").await;
    organizer.click("Release the scores").await;
    organizer.see("The scores are released.").await;
}
