use serde_json::json;
use tallyard::store::users::Role;
use tallyard_competition::edit::{Editor, Part};
use tallyard_scorer::Scorer;

use super::form::Form;
use super::{EDIT, live_source, revision_count};
use crate::support::corpus::{self, DEFINITION};
use crate::support::page::assert_shows;
use crate::support::{BLIND, COMPETITION, OPEN, TestApp};

#[tokio::test]
async fn every_template_starts_a_draft_that_only_its_organizer_sees() {
    let test = TestApp::new().await;
    let organizer = test.user("organizer", Role::Organizer).await;
    assert_shows(&organizer.page("/new").await, &["Start from a template"]);
    for preset in Scorer::presets().map(|preset| preset.name) {
        let fields = [("title", "Rivers <2030>"), ("slug", preset), ("preset", preset)];
        let started = organizer.post_form("/new/template", &fields).await;
        assert_shows(&organizer.follow(&started).await, &["Rivers <2030>", "This is a draft"]);
        test.visitor.get(&format!("/c/{preset}")).await.html(404);
    }
}

#[tokio::test]
async fn a_template_never_replaces_a_competition() {
    let (test, organizer) = TestApp::hosting().await;
    let fields = [("title", "Second"), ("slug", "Terms"), ("preset", "conll")];
    let page = organizer.post_form("/new/template", &fields).await.html(409);
    assert_shows(&page, &["The address /c/terms is taken"]);
    assert!(page.contains("value=\"Second\""));
    assert_eq!(live_source(&organizer).await, DEFINITION);
    test.team("red").await.post_form("/new/template", &fields).await.html(403);
}

#[tokio::test]
async fn every_setting_has_a_field() {
    let (_test, organizer) = TestApp::hosting().await;
    let editor = Editor::open(DEFINITION).unwrap();
    let forms = [
        ("details", Part::Details),
        ("subtasks/tags", Part::Subtask("tags")),
        ("phases/open", Part::Phase("open")),
        ("phases/open/tags", Part::Override { phase: "open", subtask: "tags" }),
        ("new/question", Part::Question("")),
        ("new/track", Part::Track("")),
    ];
    for (page, part) in forms {
        let html = organizer.page(&format!("{EDIT}/{page}")).await;
        let mut missing: Vec<String> = editor.values(part).into_keys().collect();
        missing.retain(|name| !html.contains(&format!("name=\"{name}\"")));
        // The address is fixed, and these three follow from the forms of pages and files.
        let elsewhere: &[&str] =
            if part == Part::Details { &["pages", "public", "slug", "terms"] } else { &[] };
        assert_eq!(missing, elsewhere, "{page}: give it a line in the editor's table.rs");
    }
}

#[tokio::test]
async fn an_unchanged_form_changes_nothing_in_any_time_zone() {
    for zone in ["UTC", "AoE", "Europe/Berlin", "Asia/Kathmandu", "America/Los_Angeles"] {
        let definition = format!(
            "# Agreed by all.\ntimezone = \"{zone}\"\nterms = \"terms.md\"\nblocked_domains = [\"a.org\", \"b.org\"]\n\
             {DEFINITION}release = 2030-04-02T09:30:15+05:30\n\
             [phases.overrides.tags]\ncloses = \"2030-03-30 17:00\"\nquota = false\n\
             [[questions]]\nid = \"data\"\nlabel = \"Extra \\\"data\\\"?\"\nrequired = true\nchoices = [\"No\", \"Yes, some\"]\n"
        );
        let (_test, organizer) = TestApp::hosting_as(&definition).await;
        let pages = "details subtasks/tags phases/open phases/blind phases/blind/tags phases/open/tags \
                     questions/data terms source files";
        for page in pages.split(' ') {
            assert_shows(&Form::open(&organizer, page).await.save().await, &["Nothing has changed."]);
        }
        assert_eq!(revision_count(&organizer).await, 1, "{zone}");
    }
}

#[tokio::test]
async fn typed_times_keep_their_offsets_and_are_echoed_with_the_zone() {
    let (_test, organizer) = TestApp::hosting_as(&format!("timezone = \"AoE\"\n{DEFINITION}")).await;
    let form = Form::open(&organizer, "phases/blind").await;
    let form = form.set("opens", "2030-03-01T09:30:00+05:30").set("closes", "31 March 2030 5 pm UTC");
    let page = form.set("release", "2030-04-03").save().await;
    assert_shows(
        &page,
        &["2030-02-28 16:00 AoE until 2030-03-31 05:00 AoE", "released at 2030-04-03 00:00 AoE"],
    );
}

#[tokio::test]
async fn a_phase_that_opens_the_day_after_another_closes_leaves_no_gap() {
    let (test, organizer) = TestApp::hosting().await;
    Form::open(&organizer, "phases/open").await.set("closes", "2030-03-14").save().await;
    Form::open(&organizer, "phases/blind").await.set("opens", "2030-03-15").save().await;
    let team = test.team("red").await;
    for (time, open, closed) in [("2030-03-14T23:59:59Z", OPEN, BLIND), ("2030-03-15T00:00:00Z", BLIND, OPEN)]
    {
        test.set_time(time);
        team.submit(open, &corpus::sentences(1)).await;
        assert_eq!(team.upload(closed, &corpus::sentences(2)).await.status, 403);
    }
}

#[tokio::test]
async fn a_mistake_or_a_leak_blocks_the_save_and_keeps_what_was_typed() {
    let (_test, organizer) = TestApp::hosting().await;
    let form = Form::open(&organizer, "phases/open").await.set("title", "Warm-up");
    for (name, value, message) in
        [("closes", "03/04/2030", "Closes: a date like"), ("gold", "gold/blind", "on the gold of the blind")]
    {
        let page = form.clone().set(name, value).send().await.html(422);
        assert_shows(&page, &["was not saved", message]);
        let again = form.shown_again(&page);
        assert_eq!([again.value("title"), again.value(name)], [Some("Warm-up"), Some(value)]);
    }
    assert_eq!(revision_count(&organizer).await, 1);
}

#[tokio::test]
async fn warnings_stay_on_the_front_page() {
    let (test, organizer) = TestApp::hosting().await;
    let form = Form::open(&organizer, "new/subtask").await;
    form.set("id", "idle").set("scorer.preset", "rouge").save().await;
    test.advance(60);
    assert_shows(&organizer.page(EDIT).await, &["subtask \"idle\" is in no phase"]);
}

#[tokio::test]
async fn a_stale_save_is_refused_and_saving_again_keeps_both_changes() {
    let (_test, organizer) = TestApp::hosting().await;
    let mine = Form::open(&organizer, "phases/blind").await.set("title", "Finals");
    Form::open(&organizer, "phases/blind").await.set("closes", "2030-04-07").save().await;
    let page = mine.send().await.html(409);
    assert_shows(&page, &["nothing was saved", "Meanwhile saved as “2030-04-07”"]);
    assert_eq!(revision_count(&organizer).await, 2);

    mine.shown_again(&page).save().await;
    let both = DEFINITION.replace("Evaluation", "Finals").replace("2030-03-31", "2030-04-07");
    assert_eq!(live_source(&organizer).await, both);
}

#[tokio::test]
async fn a_subtask_gets_its_own_window_and_quota() {
    let (test, organizer) = TestApp::hosting().await;
    let form = Form::open(&organizer, "phases/blind/tags").await;
    form.set("closes", "2030-04-10").set("quota.total", "1").save().await;
    let team = test.team("red").await;
    test.set_time("2030-04-05T00:00:00Z");
    assert_eq!(team.upload(BLIND, &corpus::sentences(1)).await.status, 403);
    team.submit(BLIND, &corpus::tags(1)).await;
    assert_eq!(team.upload(BLIND, &corpus::tags(2)).await.status, 429);

    Form::open(&organizer, "phases/blind/tags").await.tick("remove", "true").save().await;
    assert_eq!(live_source(&organizer).await.trim(), DEFINITION.trim());
}

#[tokio::test]
async fn a_question_is_added_relaxed_and_removed() {
    let (_test, organizer) = TestApp::hosting().await;
    let questions = async || organizer.get(COMPETITION).await.ok()["questions"].take();
    let form = Form::open(&organizer, "new/question").await;
    form.set("id", "method").set("label", "Method").tick("required", "true").save().await;
    assert_eq!(questions().await[0]["required"], true);
    Form::open(&organizer, "questions/method").await.untick("required").save().await;
    assert_eq!(questions().await[0]["required"], false);
    Form::open(&organizer, "questions/method").await.tick("remove", "true").save().await;
    assert_eq!(questions().await, json!([]));
}

#[tokio::test]
async fn tracks_and_a_mandatory_subtask_are_set_in_forms() {
    let (test, organizer) = TestApp::hosting().await;
    let form = organizer.page(&format!("{EDIT}/new/track")).await;
    assert!(form.contains("\"field-rules-notes\" required"), "{form}");
    for id in ["fixed", "free"] {
        Form::open(&organizer, "new/track").await.set("id", id).set("rules", "Any data.").save().await;
    }
    Form::open(&organizer, "tracks/fixed").await.set("rules", "Only our data.").save().await;
    Form::open(&organizer, "tracks/free").await.tick("remove", "true").save().await;
    let page = Form::open(&organizer, "subtasks/tags").await.tick("mandatory", "true").save().await;
    assert_shows(&page, &["Only our data.", "Mandatory"]);
    let source = live_source(&organizer).await;
    assert!(source.contains("mandatory = true") && !source.contains("free"), "{source}");

    let reply = test.team("red").await.upload_with(OPEN, "", &corpus::tags(1), &[("track", "fixed")]).await;
    assert_eq!(reply.status, 201);
    let page = Form::open(&organizer, "tracks/fixed").await.tick("remove", "true").send().await.html(409);
    assert_shows(&page, &["has entries, so it cannot be removed"]);
}

#[tokio::test]
async fn a_phase_with_entries_cannot_be_removed() {
    let (test, organizer) = TestApp::hosting().await;
    test.team("red").await.submit(OPEN, &corpus::sentences(1)).await;
    let page = Form::open(&organizer, "phases/open").await.tick("remove", "true").send().await.html(409);
    assert_shows(&page, &["A round that has entries cannot be removed"]);
}

#[tokio::test]
async fn a_public_part_is_set_in_the_form_and_then_left_alone() {
    let (_test, organizer) = TestApp::hosting().await;
    let form = Form::open(&organizer, "phases/blind").await.set("feedback", "ladder");
    form.set("public_part.fraction", "0.3")
        .set("public_part.seed", "7")
        .set("ladder_margin", "0.01")
        .save()
        .await;
    assert!(live_source(&organizer).await.contains("public_part = { fraction = 0.3, seed = 7 }"));
    assert_shows(&Form::open(&organizer, "phases/blind").await.save().await, &["Nothing has changed."]);
}
