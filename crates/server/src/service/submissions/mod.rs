//! Opening and listing uploads, for their team or an organizer.

mod view;

use serde::{Deserialize, Serialize};
use tallyard_scorer::Report;
use utoipa::ToSchema;

use self::view::describe;
pub use self::view::{EntryView, Status, SubmissionView};
pub(super) use self::view::{entries_of, unchanged_note};
use super::visit::{Organizer, Visit};
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::blobs::Outgoing;
use crate::store::entries::{self, Part};
use crate::store::events::Event;
use crate::store::ids::{EntryId, SubmissionId, TeamId};
use crate::store::submissions::{self, Submission};
use crate::store::users::User;
use crate::store::{jobs, results};

/// An entry's scores in full.
#[derive(Debug, Serialize, ToSchema)]
pub struct EntryReport {
    pub entry: EntryId,
    pub subtask: String,
    pub signature: String,
    /// `scores`, `counts`, `tables` by label or slot, and `confusion`.
    #[schema(value_type = Object)]
    pub report: Report,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Only uploads older than this one.
    pub before: Option<SubmissionId>,
    /// 50 by default, 200 at most.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SubmissionList {
    /// Newest first.
    pub submissions: Vec<SubmissionView>,
    /// The value of `before` for the next page, if there is one.
    pub next: Option<SubmissionId>,
}

/// An upload that the visitor may see: their own team's or, for an organizer, any.
pub struct Opened {
    pub visit: Visit,
    pub(super) submission: Submission,
}

impl Opened {
    pub async fn new(app: &App, user: User, id: SubmissionId) -> Result<Self> {
        // Another team's upload is answered like one that does not exist.
        let missing = || Error::not_found(format!("submission {id} of your team"));
        let submission = submissions::by_id(&mut app.db.read(), id).await?.ok_or_else(missing)?;
        let visit =
            Visit::open(app, Some(user), &submission.competition).await.map_err(|error| match error {
                Error::Refused(_) => missing(),
                internal => internal,
            })?;
        let is_own = visit.is_member_of(submission.team_id);
        if is_own || visit.organizer().is_ok() { Ok(Self { visit, submission }) } else { Err(missing()) }
    }

    /// Opens an upload once it has left the queue, or when the longest wait is over or the process is stopping.
    pub async fn when_scored(app: &App, user: User, id: SubmissionId) -> Result<Self> {
        let mut events = app.events.subscribe();
        let opened = Self::new(app, user, id).await?;
        let scored = async {
            while jobs::is_pending(&mut app.db.read(), id, opened.visit.competition.live_revision).await? {
                events.wait(|event| event == Event::Scored(opened.submission.team_id)).await;
            }
            Ok::<(), Error>(())
        };
        let wait = tokio::time::timeout(app.limits().longest_wait, scored);
        app.draining.run_until_cancelled(wait).await.and_then(Result::ok).transpose()?;
        Ok(Self { visit: opened.visit.again().await?, ..opened })
    }

    /// Afterwards, the leaderboards that are read through `visit` hold every score that this tells.
    pub async fn view(&mut self) -> Result<SubmissionView> {
        let mut views = describe(&mut self.visit, vec![self.submission.clone()], None).await?;
        Ok(views.remove(0))
    }

    /// The reports that the visitor may see now.
    pub async fn reports(&self) -> Result<Vec<EntryReport>> {
        let conn = &mut self.visit.app.db.read();
        let range = (self.submission.id, self.submission.id);
        let mut reports = Vec::new();
        for view in self.visit.rounds_of(&self.submission.phase)? {
            let Some(clearance) = view.own_scores() else { continue };
            for Part { entry, .. } in entries::parts(conn, view.scoring, range, None).await? {
                reports.extend(results::details(conn, clearance, entry.id).await?.map(|details| {
                    EntryReport {
                        entry: entry.id,
                        subtask: view.subtask.id.clone(),
                        signature: details.signature,
                        report: details.report.0,
                    }
                }));
            }
        }
        Ok(reports)
    }

    /// The file as it was sent, with its name.
    pub async fn file(&self) -> Result<(String, Outgoing)> {
        Ok((self.submission.file_name.clone(), self.visit.app.blobs.stream(&self.submission.blob).await?))
    }
}

pub async fn of_own_team(visit: &Visit, paging: Paging) -> Result<SubmissionList> {
    list(visit, Some(visit.own_team()?.id), paging).await
}

/// Every team's uploads, or one team's.
pub async fn of_competition(
    organizer: Organizer<'_>,
    team: Option<TeamId>,
    paging: Paging,
) -> Result<SubmissionList> {
    list(organizer.visit, team, paging).await
}

async fn list(visit: &Visit, team: Option<TeamId>, paging: Paging) -> Result<SubmissionList> {
    let limit = paging.limit.unwrap_or(50).clamp(1, 200);
    let before = paging.before.unwrap_or(SubmissionId(i64::MAX));
    let conn = &mut visit.app.db.read();
    let mut found = submissions::list(conn, visit.competition.id, team, before, i64::from(limit) + 1).await?;
    let next = super::paging::cut(&mut found, limit as usize).map(|last| last.id);
    Ok(SubmissionList { submissions: describe(&mut visit.clone(), found, team).await?, next })
}
