//! What competitions there are, and what each asks for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tallyard_competition::{
    Audience, Counts, Definition, Feedback, Listing, Registration, Subtask, Track, Window,
};
use utoipa::ToSchema;

use super::bundles;
use super::visit::{RoundView, Visit};
use crate::app::App;
use crate::clock::Time;
use crate::error::Result;
use crate::store::competitions;
use crate::store::ids::CompetitionId;
use crate::store::users::{Role, User};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Open,
    Upcoming,
    Closed,
}

impl Stage {
    pub fn of(window: Window, now: Timestamp) -> Self {
        match window.contains(now) {
            true => Self::Open,
            false if now < window.opens => Self::Upcoming,
            false => Self::Closed,
        }
    }

    /// Open while any window is, and closed only when all are.
    pub fn of_all(windows: impl IntoIterator<Item = Window>, now: Timestamp) -> Self {
        windows.into_iter().map(|window| Self::of(window, now)).min().unwrap_or(Self::Closed)
    }
}

#[derive(Serialize, ToSchema)]
pub struct CompetitionSummary {
    #[serde(skip)]
    pub id: CompetitionId,
    pub slug: String,
    pub title: String,
    pub summary: Option<String>,
    pub stage: Stage,
    #[schema(value_type = String, example = "public")]
    pub listing: Listing,
    /// The next time at which a round closes.
    pub next_deadline: Option<Time>,
    /// The next time at which a round opens.
    pub next_opening: Option<Time>,
    /// Their titles.
    pub subtasks: Vec<String>,
    pub teams: i64,
    pub you_organize: bool,
    pub you_take_part: bool,
    #[serde(skip)]
    pub zone: tallyard_competition::Zone,
}

/// The competitions that this person may find, open ones first.
pub async fn list(app: &App, user: Option<&User>) -> Result<Vec<CompetitionSummary>> {
    let now = app.now().timestamp();
    let is_admin = user.is_some_and(|user| user.role == Role::Admin);
    let mut summaries = Vec::new();
    for listed in competitions::list(&mut app.db.read(), user.map(|user| user.id)).await? {
        let definition = bundles::definition(app, listed.id, listed.live_revision).await?;
        let is_shown = match definition.listing {
            Listing::Public => true,
            Listing::Unlisted => listed.takes_part,
            Listing::Draft => false,
        };
        if !(is_shown || listed.organizes || is_admin) {
            continue;
        }
        let windows: Vec<Window> = definition.rounds().map(|round| round.window).collect();
        let next = |edge: fn(&Window) -> Option<Timestamp>| {
            windows.iter().filter_map(edge).filter(|&time| time > now).min().map(Time::from)
        };
        summaries.push(CompetitionSummary {
            id: listed.id,
            stage: Stage::of_all(windows.iter().copied(), now),
            next_deadline: next(|window| window.closes),
            next_opening: next(|window| Some(window.opens)),
            subtasks: definition.subtasks.iter().map(|subtask| subtask.title.clone()).collect(),
            slug: definition.slug.clone(),
            title: definition.title.clone(),
            summary: definition.summary.clone(),
            listing: definition.listing,
            zone: definition.zone.clone(),
            teams: listed.teams,
            you_organize: listed.organizes,
            you_take_part: listed.takes_part,
        });
    }
    summaries.sort_by_key(|summary| summary.stage);
    Ok(summaries)
}

#[derive(Serialize, ToSchema)]
pub struct CompetitionDetails {
    pub slug: String,
    pub title: String,
    pub summary: Option<String>,
    pub timezone: String,
    pub revision: i64,
    #[schema(value_type = String, example = "open")]
    pub registration: Registration,
    /// Sanitised HTML. Where there are terms, joining needs `accept_terms`.
    pub terms: Option<String>,
    pub questions: Vec<QuestionDetails>,
    pub tracks: Vec<TrackDetails>,
    pub subtasks: Vec<SubtaskDetails>,
    pub phases: Vec<PhaseDetails>,
}

#[derive(Serialize, ToSchema)]
pub struct QuestionDetails {
    pub id: String,
    pub label: String,
    pub required: bool,
    /// The answer is shown on leaderboards.
    pub public: bool,
    pub choices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct TrackDetails {
    pub id: String,
    pub title: String,
    pub rules: String,
}

#[derive(Serialize, ToSchema)]
pub struct SubtaskDetails {
    pub id: String,
    pub title: String,
    /// A team is ranked in the other subtasks only once it has entered this one.
    pub mandatory: bool,
    /// The pattern that its files' names match.
    pub files: String,
    /// Markdown.
    pub format: String,
    pub signature: String,
    /// The first ranks the leaderboard, unless there are `boards`.
    pub measures: Vec<String>,
    /// The ids of its boards, where it defines any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub boards: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct PhaseDetails {
    pub id: String,
    pub title: String,
    pub stage: Stage,
    pub rounds: Vec<RoundDetails>,
}

#[derive(Serialize, ToSchema)]
pub struct RoundDetails {
    pub subtask: String,
    pub stage: Stage,
    pub opens: Time,
    /// The first instant that is too late, with any extension of your team.
    pub closes: Option<Time>,
    #[schema(value_type = String, example = "none")]
    pub feedback: Feedback,
    #[schema(value_type = String, example = "last")]
    pub counts: Counts,
    #[schema(value_type = String, example = "public")]
    pub leaderboard: Audience,
    pub released: bool,
    /// The round is active learning: a team has one run, taken in turns, in place of uploads.
    pub active: bool,
}

/// Markdown that tells participants what to send. A scorer knows nothing of turns, and asks for a whole curve.
pub fn format_of(definition: &Definition, subtask: &Subtask) -> String {
    const IN_TURNS: &str = "In active learning your team has one run, and sends one training size a turn: a whole \
                            prediction, with no folder for the size. Once accepted, it cannot be replaced.";
    let format = subtask.scorer.describe_format();
    let rounds = || definition.rounds().filter(|round| round.subtask == subtask.id);
    if rounds().all(|round| round.active.is_none()) {
        return format;
    }
    let takes_uploads = rounds().any(|round| round.active.is_none());
    let unwanted = subtask.scorer.sizes().filter(|_| !takes_uploads).map(|sizes| sizes.describe_upload());
    let paragraphs = format.trim_end().split("\n\n").filter(|text| Some(*text) != unwanted.as_deref());
    paragraphs.chain([IN_TURNS]).collect::<Vec<_>>().join("\n\n")
}

pub fn details(visit: &Visit) -> Result<CompetitionDetails> {
    let definition = visit.definition();
    let now = visit.now.timestamp();
    let round = |view: &RoundView<'_>| RoundDetails {
        subtask: view.subtask.id.clone(),
        stage: Stage::of(view.window, now),
        opens: view.window.opens.into(),
        closes: view.window.closes.map(Time::from),
        feedback: view.round.feedback,
        counts: view.round.counts,
        leaderboard: view.round.leaderboard,
        released: view.disclosure.is_released,
        active: view.round.active.is_some(),
    };
    let phases = definition.phases.iter().map(|phase| {
        let rounds = visit.rounds_of(&phase.id)?;
        Ok(PhaseDetails {
            id: phase.id.clone(),
            title: phase.title.clone(),
            stage: Stage::of_all(rounds.iter().map(|view| view.window), now),
            rounds: rounds.iter().map(round).collect(),
        })
    });
    let questions = definition.questions.iter().map(|question| QuestionDetails {
        id: question.id.clone(),
        label: question.label.clone(),
        required: question.required,
        public: question.public,
        choices: question.choices.clone(),
    });
    let subtasks = definition.subtasks.iter().map(|subtask| SubtaskDetails {
        id: subtask.id.clone(),
        title: subtask.title.clone(),
        mandatory: subtask.mandatory,
        boards: subtask.boards.iter().map(|board| board.id.clone()).collect(),
        files: subtask.files.as_str().to_owned(),
        format: format_of(definition, subtask),
        signature: subtask.scorer.signature().to_owned(),
        measures: subtask.scorer.measures().iter().map(|measure| measure.name.clone()).collect(),
    });
    Ok(CompetitionDetails {
        slug: definition.slug.clone(),
        title: definition.title.clone(),
        summary: definition.summary.clone(),
        timezone: definition.zone.name().to_owned(),
        revision: visit.competition.live_revision,
        registration: definition.registration,
        terms: visit.terms().map(|terms| terms.html.clone()),
        questions: questions.collect(),
        tracks: definition
            .tracks
            .iter()
            .cloned()
            .map(|Track { id, title, rules }| TrackDetails { id, title, rules })
            .collect(),
        subtasks: subtasks.collect(),
        phases: phases.collect::<Result<_>>()?,
    })
}
