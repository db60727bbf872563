use tallyard::store::users::Role;

use super::form::Form;
use super::{EDIT, live_folder, revision_count};
use crate::support::corpus::{self, BLIND_GOLD, DEFINITION, file, inside};
use crate::support::page::assert_shows;
use crate::support::{BLIND, COMPETITION, Client, OPEN, TestApp};

const GOLD: &str = "id,label\na,cat\nb,dog\nc,cat\n";
const INPUTS: &str = "id,text\na,Purrs.\nb,Barks.\nc,Naps.\n";

async fn draft() -> (TestApp, Client) {
    let test = TestApp::new().await;
    let organizer = test.user("organizer", Role::Organizer).await;
    let fields = [("title", "Pets"), ("slug", "terms"), ("preset", "classification")];
    organizer.post_form("/new/template", &fields).await.redirect();
    (test, organizer)
}

#[tokio::test]
async fn example_gold_and_inputs_are_replaced_in_one_save() {
    let (_test, organizer) = draft().await;
    let gold_alone = Form::open(&organizer, "files").await.attach("upload.gold/test", "pets.csv", GOLD);
    assert_shows(&gold_alone.send().await.html(422), &["was not saved", "inputs/test"]);
    let both = gold_alone.attach_zip("upload.inputs/test", &inside("my inputs", &file("pets.csv", INPUTS)));
    both.attach("upload.gold/practice", "", "").save().await;
    let folder = live_folder(&organizer).await;
    let names: Vec<&str> = folder.names().filter(|name| name.contains("/test/")).collect();
    assert_eq!(names, ["gold/test/pets.csv", "inputs/test/pets.csv"]);
}

#[tokio::test]
async fn public_data_is_offered_until_it_is_removed_and_may_hold_no_gold() {
    let (test, organizer) = TestApp::hosting().await;
    let data = format!("{COMPETITION}/data");
    let form = Form::open(&organizer, "files").await;
    let leak = form.clone().attach_zip("upload.public", &corpus::sentences(BLIND_GOLD)).send().await;
    assert_shows(&leak.html(422), &["is among the public files"]);
    form.clone().attach("upload.elsewhere", "train.csv", GOLD).send().await.html(404);

    form.attach("upload.public", "train.csv", GOLD).save().await;
    assert_eq!(test.visitor.get(&data).await.unzipped(), file("train.csv", GOLD));
    Form::open(&organizer, "files").await.tick("remove", "public/train.csv").save().await;
    test.visitor.get(&data).await.refused(404, "not_found");
}

#[tokio::test]
async fn an_upload_keeps_the_subfolder_in_which_its_file_belongs() {
    let test = TestApp::new().await;
    let public = corpus::merged([file("data/en/a.txt", "old"), file("data/de/a.txt", "alt")]);
    let folder = corpus::competition(&format!("public = \"data\"\n{DEFINITION}"));
    let organizer = test.host(&corpus::merged([folder, public])).await;
    let before = corpus::merged([file("en/a.txt", "old"), file("de/a.txt", "alt")]);
    assert_eq!(organizer.get(&format!("{COMPETITION}/data")).await.unzipped(), before);
    Form::open(&organizer, "files")
        .await
        .attach_zip("upload.data", &file("fix/en/a.txt", "new"))
        .save()
        .await;
    let expected = corpus::merged([file("en/a.txt", "new"), file("de/a.txt", "alt")]);
    assert_eq!(organizer.get(&format!("{COMPETITION}/data")).await.unzipped(), expected);
}

#[tokio::test]
async fn a_new_subtask_brings_its_gold_and_scorer_to_the_phases_it_is_given() {
    let (test, organizer) = TestApp::hosting().await;
    let form =
        Form::open(&organizer, "new/subtask").await.set("id", "pets").set("scorer.preset", "classification");
    form.set("scorer.options", "primary = \"accuracy\"").attach("gold.open", "pets.csv", GOLD).save().await;

    let team = test.team("red").await;
    team.submit(OPEN, &file("pets.csv", "id,label\na,cat\nb,dog\nc,dog\n")).await;
    test.score().await;
    assert_eq!(team.rows(OPEN, "pets").await[0]["scores"]["accuracy"], 2.0 / 3.0);
    team.get(&format!("{BLIND}/leaderboards/pets")).await.refused(404, "not_found");

    Form::open(&organizer, "phases/blind/pets")
        .await
        .attach("gold", "pets.csv", "id,label\nx,dog\ny,cat\n")
        .save()
        .await;
    team.submit(BLIND, &file("pets.csv", "id,label\nx,cat\ny,cat\n")).await;
}

#[tokio::test]
async fn a_new_subtask_takes_no_inputs_from_another() {
    let (_test, organizer) = draft().await;
    let form =
        Form::open(&organizer, "new/subtask").await.set("id", "pets").set("scorer.preset", "classification");
    form.attach("gold.practice", "pets.csv", GOLD).save().await;
    assert_eq!(Form::open(&organizer, "phases/practice/pets").await.value("inputs"), Some("false"));
}

#[tokio::test]
async fn a_new_phase_brings_its_gold_into_a_folder_of_its_own() {
    let (test, organizer) = TestApp::hosting_as(&DEFINITION.replace("id = \"open\"", "id = \"first\"")).await;
    let form = Form::open(&organizer, "new/phase").await.set("id", "open").set("opens", "2030-03-01");
    let form = form.set("feedback", "full").set("subtasks", "sentences");
    let form = form.attach_zip("gold", &inside("wrapper", &corpus::sentences(7)));
    assert_shows(&form.clone().set("gold", "gold/blind").send().await.html(422), &["not both"]);
    form.save().await;

    let team = test.team("red").await;
    team.submit(OPEN, &corpus::sentences(7)).await;
    test.score().await;
    assert_eq!(team.rows(OPEN, "sentences").await[0]["scores"]["f1"], 1.0);
    let before = corpus::competition(DEFINITION).filter(|name| name.starts_with("gold/"));
    assert_eq!(live_folder(&organizer).await.filter(|name| name.starts_with("gold/")), before);
}

#[tokio::test]
async fn a_downloaded_folder_is_changed_and_uploaded() {
    let (_test, organizer) = TestApp::hosting().await;
    let (form, folder) = (Form::open(&organizer, "folder").await, live_folder(&organizer).await);
    assert_shows(&form.clone().attach_zip("file", &folder).save().await, &["Nothing has changed."]);
    let changed =
        corpus::merged([folder, file("competition.toml", &DEFINITION.replace("Evaluation", "Finals"))]);
    form.clone().attach_zip("file", &inside("terms", &changed)).save().await;
    assert_shows(&organizer.page(EDIT).await, &["Finals"]);
    form.attach_zip("file", &corpus::competition(DEFINITION)).send().await.html(409);
    assert_eq!(revision_count(&organizer).await, 2);
}
