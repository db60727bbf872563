//! The editor's front page: everything as it was understood, with the check's warnings.

use askama::Template;
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::edit::{Editor, Part};
use tallyard_competition::{Listing, Phase, PublishGold, Round};

use crate::error::{Fault, Result};
use crate::http::pages::format::grouped;
use crate::http::pages::frame::Frame;
use crate::http::pages::rules;
use crate::http::pages::timeline::Timeline;
use crate::http::routes::Routes;
use crate::service::editing::Snapshot;
use crate::service::visit::Visit;
use crate::service::{importing, revisions};

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/manage/edit", get(show))
}

#[derive(Template)]
#[template(path = "editor/overview.html")]
struct OverviewPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    warnings: Vec<Fault>,
    /// A revision that waits for its re-score to be confirmed.
    waiting: Option<i64>,
    import_report: Option<tallyard_import::Report>,
    timeline: Timeline,
    editor: Editor,
}

async fn show(frame: Frame, visit: Visit) -> Result<Response> {
    let (organizer, live) = (visit.organizer()?, visit.competition.live_revision);
    let all = revisions::list(organizer).await?;
    frame.render(OverviewPage {
        frame: &frame,
        visit: &visit,
        warnings: revisions::warnings(organizer, live).await?,
        waiting: all.iter().find(|revision| revision.is_waiting(live)).map(|revision| revision.number),
        import_report: importing::report(organizer),
        timeline: Timeline::of(visit.definition(), visit.now.timestamp()),
        editor: Snapshot::live(organizer).editor()?,
    })
}

impl OverviewPage<'_> {
    fn is_draft(&self) -> bool {
        self.visit.definition().listing == Listing::Draft
    }

    fn has_overrides(&self, phase: &Phase) -> bool {
        let own =
            |round: &Round| self.editor.values(Part::Override { phase: &phase.id, subtask: &round.subtask });
        phase.rounds.iter().flat_map(own).any(|(_, value)| !value.is_empty())
    }

    /// What the timeline does not tell of a phase. Subtasks are named where they differ.
    fn summaries(&self, phase: &Phase) -> Vec<String> {
        let title = |round: &Round| Some(self.visit.definition().subtask(&round.subtask)?.title.as_str());
        let summaries =
            grouped(phase.rounds.iter().filter_map(|round| Some((self.summary(round), title(round)?))));
        let is_uniform = summaries.len() == 1;
        let line = |(summary, subtasks): (String, Vec<&str>)| match is_uniform {
            true => summary,
            false => format!("{}: {summary}", subtasks.join(", ")),
        };
        summaries.into_iter().map(line).collect()
    }

    fn summary(&self, round: &Round) -> String {
        let feedback = format!("{:?}", round.feedback).to_lowercase();
        let release =
            round.release.map(|time| format!(" Scores are released at {}.", self.visit.format(time)));
        let gold = match round.publish_gold {
            PublishGold::Never => String::new(),
            PublishGold::At(time) => format!(" The gold is published at {}.", self.visit.format(time)),
            PublishGold::Always => " The gold is public.".to_owned(),
        };
        let quota = rules::quota(round.quota);
        format!("Feedback: {feedback}. Entries: {quota}{}{gold}", release.unwrap_or_default())
    }
}
