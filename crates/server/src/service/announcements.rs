//! Announcements: organizers write them, and whoever can see the competition reads them.

use serde::{Deserialize, Serialize};
use tallyard_competition::markdown;
use utoipa::{IntoParams, ToSchema};

use super::paging;
use super::visit::{Organizer, Visit};
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::store::announcements::{self, Stored};
use crate::store::ids::AnnouncementId;
use crate::text::prose;

const PAGE: usize = 20;

#[derive(Debug, Serialize, ToSchema)]
pub struct Announcement {
    pub id: AnnouncementId,
    pub title: String,
    pub markdown: String,
    /// The Markdown, rendered. It is safe to show as it is.
    pub html: String,
    pub posted_at: Time,
    pub edited_at: Option<Time>,
}

impl Announcement {
    pub fn changed_at(&self) -> Time {
        self.edited_at.unwrap_or(self.posted_at)
    }
}

impl From<Stored> for Announcement {
    fn from(Stored { id, title, markdown, posted_at, edited_at }: Stored) -> Self {
        Self { id, title, html: markdown::render_without_html(&markdown), markdown, posted_at, edited_at }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AnnouncementQuery {
    /// Only announcements older than this one.
    pub before: Option<AnnouncementId>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AnnouncementList {
    /// Newest first, 20 at a time.
    pub announcements: Vec<Announcement>,
    /// The value of `before` for the next page, if there is one.
    pub next: Option<AnnouncementId>,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AnnouncementText {
    pub title: String,
    pub markdown: String,
}

impl AnnouncementText {
    fn checked(&self, visit: &Visit) -> Result<Self> {
        let title = prose("The title", &self.title.split_whitespace().collect::<Vec<_>>().join(" "), 200)?;
        let markdown = prose("The announcement", &self.markdown, visit.app.limits().announcement_characters)?;
        if title.is_empty() || markdown.is_empty() {
            return Err(Error::invalid("empty_announcement", "An announcement needs a title and a text."));
        }
        Ok(Self { title, markdown })
    }
}

pub async fn list(visit: &Visit, query: AnnouncementQuery) -> Result<AnnouncementList> {
    let before = query.before.unwrap_or(AnnouncementId(i64::MAX));
    let mut found =
        announcements::list(&mut visit.app.db.read(), visit.competition.id, before, PAGE as i64 + 1).await?;
    let next = paging::cut(&mut found, PAGE).map(|last| last.id);
    Ok(AnnouncementList { announcements: found.into_iter().map(Announcement::from).collect(), next })
}

pub async fn latest(visit: &Visit) -> Result<Option<Announcement>> {
    let mut found =
        announcements::list(&mut visit.app.db.read(), visit.competition.id, AnnouncementId(i64::MAX), 1)
            .await?;
    Ok(found.pop().map(Announcement::from))
}

pub async fn one(visit: &Visit, id: AnnouncementId) -> Result<Announcement> {
    let found = announcements::by_id(&mut visit.app.db.read(), visit.competition.id, id).await?;
    Ok(found.ok_or_else(|| missing(id))?.into())
}

pub async fn last_change(visit: &Visit) -> Result<Time> {
    announcements::last_change(&mut visit.app.db.read(), visit.competition.id).await
}

pub async fn post(organizer: Organizer<'_>, text: &AnnouncementText) -> Result<Announcement> {
    let visit = organizer.visit;
    let AnnouncementText { title, markdown } = text.checked(visit)?;
    let mut tx = visit.app.db.begin().await?;
    let posted = announcements::insert(&mut tx, visit.competition.id, &title, &markdown, visit.now).await?;
    organizer.record(&mut tx, &format!("Posted the announcement \"{title}\""), "").await?;
    tx.commit().await?;
    Ok(posted.into())
}

/// Saving an unchanged text changes nothing, so that feed readers do not show it as news.
pub async fn edit(
    organizer: Organizer<'_>,
    id: AnnouncementId,
    text: &AnnouncementText,
) -> Result<Announcement> {
    let visit = organizer.visit;
    let AnnouncementText { title, markdown } = text.checked(visit)?;
    let present = one(visit, id).await?;
    if present.title == title && present.markdown == markdown {
        return Ok(present);
    }
    let mut tx = visit.app.db.begin().await?;
    let edited =
        announcements::update(&mut tx, id, &title, &markdown, visit.now).await?.ok_or_else(|| missing(id))?;
    organizer.record(&mut tx, &format!("Edited the announcement \"{title}\""), "").await?;
    tx.commit().await?;
    Ok(edited.into())
}

pub async fn delete(organizer: Organizer<'_>, id: AnnouncementId) -> Result<()> {
    let visit = organizer.visit;
    let mut tx = visit.app.db.begin().await?;
    let deleted =
        announcements::delete(&mut tx, visit.competition.id, id).await?.ok_or_else(|| missing(id))?;
    organizer.record(&mut tx, &format!("Deleted the announcement \"{}\"", deleted.title), "").await?;
    tx.commit().await
}

fn missing(id: AnnouncementId) -> Error {
    Error::not_found(format!("announcement {id} in this competition"))
}
