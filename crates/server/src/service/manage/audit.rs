//! Reading the audit log.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::service::paging;
use crate::service::visit::Organizer;
use crate::store::audit::{self, Act};
use crate::text::prose;

const PAGE: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    /// Text in the organizer's name, the act or its reason.
    #[serde(default)]
    pub search: String,
    /// Only acts older than this one.
    pub before: Option<i64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Log {
    /// Newest first, 50 at a time.
    pub acts: Vec<Act>,
    /// The value of `before` for the next page, if there is one.
    pub next: Option<i64>,
}

pub async fn log(Organizer { visit, .. }: Organizer<'_>, query: &LogQuery) -> Result<Log> {
    let (search, before) = (prose("The search", &query.search, 200)?, query.before.unwrap_or(i64::MAX));
    let mut acts =
        audit::list(&mut visit.app.db.read(), visit.competition.id, &search, before, PAGE as i64 + 1).await?;
    let next = paging::cut(&mut acts, PAGE).map(|last| last.id);
    Ok(Log { acts, next })
}
