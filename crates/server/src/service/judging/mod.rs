//! Rounds whose gold is made by judging what the entries propose.
//!
//! The worker pools the candidates, judges say yes or no, and organizers settle disagreements. Nothing changes
//! a score until it is published into the round's gold, as a revision like any other.

pub mod desk;
pub mod judges;
pub mod review;

use serde::Deserialize;
use tallyard_scorer::Judgements;
use utoipa::ToSchema;

use super::visit::{RoundView, Visit};
use crate::error::{Error, Result};
use crate::store::db::Conn;
use crate::store::ids::RoundId;
use crate::store::judging::{self, Judgement, JudgingItem};
use crate::store::users::User;

/// Proof that a visit is by one of the competition's judges.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    visit: &'a Visit,
    user: &'a User,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJudgement {
    pub judgement: Judgement,
}

/// A judged round, with the judgements that its live gold has.
#[derive(Clone, Copy)]
struct Pool<'a> {
    view: RoundView<'a>,
    published: &'a Judgements,
}

impl Visit {
    pub fn judge(&self) -> Result<Judge<'_>> {
        match (self.user()?, self.is_judge) {
            (user, true) => Ok(Judge { visit: self, user }),
            _ => Err(Error::forbidden("not_judge", "Only this competition's judges may do this.")),
        }
    }

    pub fn has_judged_rounds(&self) -> bool {
        !self.pools().is_empty()
    }

    fn pools(&self) -> Vec<Pool<'_>> {
        self.rounds().filter_map(|view| self.pool_of(view)).collect()
    }

    fn pool(&self, phase: &str, subtask: &str) -> Result<Pool<'_>> {
        self.pool_of(self.round(phase, subtask)?)
            .ok_or_else(|| Error::not_found(format!("judging in the subtask \"{subtask}\"")))
    }

    fn pool_of<'a>(&'a self, view: RoundView<'a>) -> Option<Pool<'a>> {
        Some(Pool { view, published: self.bundle.gold(view.round).judgements()? })
    }
}

impl Pool<'_> {
    fn id(&self) -> RoundId {
        self.view.record.id
    }

    fn title(&self, visit: &Visit) -> Result<String> {
        Ok(format!("{} · {}", self.view.subtask.title, visit.phase(&self.view.round.phase)?.title))
    }

    async fn item(&self, conn: &mut Conn, code: &str, user: &User) -> Result<JudgingItem> {
        judging::item(conn, self.id(), code, user.id).await?.ok_or_else(|| Error::not_found("such candidate"))
    }

    fn ensure_unpublished(&self, item: &JudgingItem) -> Result<()> {
        if self.published.covers(&item.sentence_key) {
            let detail = "This sentence's judgement is already published, so only a new gold can change it.";
            return Err(Error::conflict("already_published", detail));
        }
        Ok(())
    }
}
