//! One's own account as one document.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::service::accounts;
use crate::service::submissions::{self, EntryView, Paging};
use crate::service::visit::Visit;
use crate::store::credentials::Credential;
use crate::store::footprint::{self, Membership, RefusedUpload};
use crate::store::identities::{self, Identity};
use crate::store::ids::SubmissionId;
use crate::store::submissions::Answers;
use crate::store::users::User;

#[derive(Serialize, ToSchema)]
pub struct AccountExport {
    account: User,
    identities: Vec<Identity>,
    /// Logins and tokens, without their secrets.
    credentials: Vec<Credential>,
    organizes: Vec<String>,
    teams: Vec<Membership>,
    uploads: Vec<OwnUpload>,
    refused_uploads: Vec<RefusedUpload>,
}

#[derive(Serialize, ToSchema)]
pub struct OwnUpload {
    id: SubmissionId,
    competition: String,
    phase: String,
    file_name: String,
    description: String,
    #[schema(value_type = HashMap<String, String>)]
    answers: Answers,
    received_at: Time,
    /// As the team sees them now. Null after leaving the team.
    entries: Option<Vec<EntryView>>,
}

pub async fn of(app: &App, user: &User) -> Result<AccountExport> {
    let conn = &mut app.db.read();
    let teams = footprint::memberships(conn, user.id).await?;
    let mut entries = HashMap::new();
    for membership in teams.iter().filter(|membership| membership.left_at.is_none()) {
        match visible_entries(app, user, &membership.competition).await {
            Ok(visible) => entries.extend(visible),
            // The competition has become a draft again.
            Err(Error::Refused(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let sent = footprint::uploads(conn, user.id).await?;
    let uploads = sent.into_iter().map(|sent| OwnUpload {
        entries: entries.remove(&sent.id),
        id: sent.id,
        competition: sent.competition,
        phase: sent.phase,
        file_name: sent.file_name,
        description: sent.description,
        answers: sent.answers.0,
        received_at: sent.received_at,
    });
    let uploads = uploads.collect();
    let organized = footprint::organized(conn, user.id).await?;
    Ok(AccountExport {
        account: user.clone(),
        organizes: organized.into_iter().map(|competition| competition.slug).collect(),
        identities: identities::of_user(conn, user.id).await?,
        credentials: accounts::credentials(app, user).await?,
        refused_uploads: footprint::refused_uploads(conn, user.id).await?,
        teams,
        uploads,
    })
}

async fn visible_entries(app: &App, user: &User, slug: &str) -> Result<Vec<(SubmissionId, Vec<EntryView>)>> {
    let visit = Visit::open(app, Some(user.clone()), slug).await?;
    let mut entries = Vec::new();
    let mut paging = Paging::default();
    loop {
        let page = submissions::of_own_team(&visit, paging).await?;
        entries.extend(page.submissions.into_iter().map(|upload| (upload.id, upload.entries)));
        paging.before = page.next;
        if page.next.is_none() {
            return Ok(entries);
        }
    }
}
