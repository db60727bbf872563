//! One person's view of one competition at one moment: the starting point of nearly every use case.

use std::sync::Arc;

use tallyard_competition::rules::visibility::Viewer;
use tallyard_competition::{Bundle, Definition, Listing, Phase};
use tallyard_scorer::nearest;

use super::bundles;
pub use super::round_view::{GoldPart, RoundView};
use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Kind, Refusal, Result};
use crate::store::audit;
use crate::store::competitions::{self, Competition};
use crate::store::db::Tx;
use crate::store::ids::TeamId;
use crate::store::judging;
use crate::store::rounds::{self, RoundRecord};
use crate::store::teams::{self, Team, TeamStatus};
use crate::store::users::{Role, User};

/// The team of an organizer who previews as a participant. No stored team has this id.
const STAND_IN: TeamId = TeamId(0);

#[derive(Clone)]
pub struct Visit {
    pub app: App,
    pub user: Option<User>,
    pub competition: Competition,
    pub team: Option<Team>,
    pub now: Time,
    /// Holds the gold, so it stays inside the use cases.
    pub(super) bundle: Arc<Bundle>,
    pub(super) records: Vec<RoundRecord>,
    pub(super) is_judge: bool,
    viewer: Viewer,
}

/// Proof that a visit is by one of the competition's organizers, or by an admin.
#[derive(Clone, Copy)]
pub struct Organizer<'a> {
    pub visit: &'a Visit,
    pub user: &'a User,
}

impl Visit {
    pub async fn open(app: &App, user: Option<User>, slug: &str) -> Result<Self> {
        let missing = || Error::not_found(format!("competition \"{slug}\""));
        let conn = &mut app.db.read();
        let competition = competitions::by_slug(conn, slug).await?.ok_or_else(missing)?;
        let (team, organizes) = match &user {
            Some(user) => (
                teams::of_user(conn, competition.id, user.id).await?,
                user.role == Role::Admin || competitions::is_organizer(conn, competition.id, user.id).await?,
            ),
            None => (None, false),
        };
        let is_judge = match (&user, &team) {
            (Some(user), None) => judging::is_judge(conn, competition.id, user.id).await?,
            _ => false,
        };
        let viewer = match &team {
            _ if organizes => Viewer::Organizer,
            Some(team) if team.status == TeamStatus::Active => Viewer::Participant,
            _ => Viewer::Visitor,
        };
        let bundle = bundles::load(app, competition.id, competition.live_revision).await?;
        if bundle.definition.listing == Listing::Draft && !organizes {
            return Err(missing());
        }
        let records = rounds::of_competition(conn, competition.id, team.as_ref().map(|team| team.id)).await?;
        Ok(Self {
            app: app.clone(),
            user,
            competition,
            team,
            now: app.now(),
            bundle,
            records,
            is_judge,
            viewer,
        })
    }

    /// The same person's visit, with every fact read again.
    pub async fn again(&self) -> Result<Self> {
        Self::open(&self.app, self.user.clone(), &self.competition.slug).await
    }

    /// The same visit, with the rounds' facts read again.
    pub(super) async fn with_fresh_records(&self) -> Result<Self> {
        let team = self.team.as_ref().map(|team| team.id);
        let records = rounds::of_competition(&mut self.app.db.read(), self.competition.id, team).await?;
        Ok(Self { records, ..self.clone() })
    }

    pub fn definition(&self) -> &Definition {
        &self.bundle.definition
    }

    pub fn pages(&self) -> &[tallyard_competition::Page] {
        self.bundle.pages()
    }

    pub fn terms(&self) -> Option<&tallyard_competition::Page> {
        self.bundle.terms()
    }

    pub fn viewer(&self) -> Viewer {
        self.viewer
    }

    pub fn is_member_of(&self, team: TeamId) -> bool {
        self.team.as_ref().is_some_and(|own| own.id == team)
    }

    pub(super) fn is_scored_by_program(&self, subtask: &str) -> bool {
        self.definition().subtask(subtask).is_some_and(|subtask| subtask.program.is_some())
    }

    /// Whether this is an organizer's preview as a participant.
    pub fn is_preview(&self) -> bool {
        self.is_member_of(STAND_IN)
    }

    pub fn user(&self) -> Result<&User> {
        self.user.as_ref().ok_or_else(Error::login_needed)
    }

    pub fn organizer(&self) -> Result<Organizer<'_>> {
        match (self.user()?, self.viewer) {
            (user, Viewer::Organizer) => Ok(Organizer { visit: self, user }),
            _ if self.is_preview() => Err(previewing()),
            _ => Err(Error::forbidden("not_organizer", "Only this competition's organizers may do this.")),
        }
    }

    /// The visitor's team, whether or not it has been admitted.
    pub fn own_team(&self) -> Result<&Team> {
        self.user()?;
        self.team.as_ref().ok_or_else(|| {
            let page = format!("{}/c/{}/team", self.app.settings.public_url, self.competition.slug);
            let detail = format!("You have no team in this competition yet. Create one at {page}, or join one by its invitation link.");
            Error::forbidden("no_team", detail)
        })
    }

    pub fn admitted_team(&self) -> Result<&Team> {
        let team = self.own_team()?;
        ensure_admitted(team)?;
        Ok(team)
    }

    pub fn phase(&self, id: &str) -> Result<&Phase> {
        let phases = &self.definition().phases;
        self.definition()
            .phase(id)
            .ok_or_else(|| unknown("phase", id, phases.iter().map(|phase| phase.id.as_str())))
    }

    pub fn rounds(&self) -> impl Iterator<Item = RoundView<'_>> {
        self.definition().rounds().filter_map(|round| RoundView::of(self, round))
    }

    pub fn rounds_of(&self, phase: &str) -> Result<Vec<RoundView<'_>>> {
        Ok(self.phase(phase)?.rounds.iter().filter_map(|round| RoundView::of(self, round)).collect())
    }

    /// One subtask's round or, without a subtask, all of the phase's, in the order in which they are locked.
    pub fn rounds_named(&self, phase: &str, subtask: Option<&str>) -> Result<Vec<RoundView<'_>>> {
        let mut views = match subtask {
            Some(subtask) => vec![self.round(phase, subtask)?],
            None => self.rounds_of(phase)?,
        };
        views.sort_by_key(|view| view.record.id);
        Ok(views)
    }

    pub fn round(&self, phase: &str, subtask: &str) -> Result<RoundView<'_>> {
        let rounds = self.rounds_of(phase)?;
        let found = rounds.iter().find(|view| view.subtask.id == subtask).copied();
        found.ok_or_else(|| unknown("subtask", subtask, rounds.iter().map(|view| view.subtask.id.as_str())))
    }

    /// A time in the competition's zone, with the zone's name.
    pub fn format(&self, time: impl Into<jiff::Timestamp>) -> String {
        self.definition().zone.format(time.into())
    }

    pub(super) fn not_open_yet(&self, view: &RoundView<'_>) -> Error {
        Error::forbidden("round_closed", format!("This round opens at {}.", self.format(view.window.opens)))
    }
}

impl Organizer<'_> {
    /// The visit of an admitted team that has no entries, even to a draft. It is only for reading.
    pub fn as_participant(&self) -> Visit {
        let (name, invite_code) = ("Example team".to_owned(), "example".to_owned());
        let team = Team { id: STAND_IN, name, status: TeamStatus::Active, invite_code };
        let mut visit = Visit { team: Some(team), viewer: Viewer::Participant, ..self.visit.clone() };
        visit.records.iter_mut().for_each(|record| record.own_extension = None);
        visit
    }

    /// The visit as it would be if another revision were live.
    pub(super) async fn as_if_live(&self, revision: i64) -> Result<Visit> {
        let competition = Competition { live_revision: revision, ..self.visit.competition.clone() };
        let bundle = bundles::load(&self.visit.app, competition.id, revision).await?;
        Ok(Visit { competition, bundle, ..self.visit.clone() })
    }

    /// Writes to the audit log, in the transaction of the act itself.
    pub(super) async fn record(&self, tx: &mut Tx, action: &str, reason: &str) -> Result<()> {
        audit::record(tx, self.visit.competition.id, self.user.id, action, reason, self.visit.now).await
    }
}

pub fn previewing() -> Error {
    Error::forbidden(
        "previewing",
        "You are previewing as a participant. End that at the top of the competition's front page.",
    )
}

pub(super) fn ensure_admitted(team: &Team) -> Result<()> {
    let (code, state) = match team.status {
        TeamStatus::Active | TeamStatus::Baseline => return Ok(()),
        TeamStatus::Pending => ("team_pending", "is waiting for an organizer's approval"),
        TeamStatus::Rejected => ("team_rejected", "was not admitted"),
        TeamStatus::Merged => ("team_merged", "has been merged into another"),
        TeamStatus::Disqualified => ("team_disqualified", "has been disqualified"),
    };
    Err(Error::forbidden(code, format!("Your team {state}.")))
}

pub(super) fn unknown<'a>(what: &str, typed: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.collect();
    let hint = match nearest(typed, known.iter().copied()) {
        Some(near) => format!("Did you mean \"{near}\"?"),
        None if known.is_empty() => "There are none.".to_owned(),
        None => format!("The choices are: {}.", known.join(", ")),
    };
    Refusal::new(Kind::NotFound, "not_found", format!("There is no {what} \"{typed}\" here. {hint}")).into()
}
