//! Rate limits.

use crate::app::App;
use crate::clock::Time;
use crate::error::{Kind, Refusal, Result};
use crate::limits::Rate;
use crate::store::db::Tx;
use crate::store::throttles::{self, Counter};
use crate::text::counted;

/// One limit on one subject, such as the dry runs of one person.
pub struct Throttle {
    /// Completes "Too many ...".
    what: &'static str,
    key: String,
    rate: Rate,
}

impl Throttle {
    pub fn new(what: &'static str, subject: impl std::fmt::Display, rate: Rate) -> Self {
        // Hashed, so that neither addresses nor passwords typed as names are stored.
        Self { what, key: blake3::hash(format!("{what}/{subject}").as_bytes()).to_string(), rate }
    }

    /// Refuses if the limit is used up, without counting.
    pub async fn check(&self, app: &App) -> Result<()> {
        let now = app.now();
        match throttles::current(&mut app.db.read(), &self.key, now).await? {
            Some(counter) if counter.hits >= self.rate.hits => Err(self.refusal(counter, now).into()),
            _ => Ok(()),
        }
    }

    pub async fn count(&self, tx: &mut Tx, now: Time) -> Result<Counter> {
        throttles::hit(tx, &self.key, now, now.plus(self.rate.per)).await
    }

    /// Counts, and refuses past the limit. The refusal rolls back every count of the transaction.
    pub async fn spend(&self, tx: &mut Tx, now: Time) -> Result<()> {
        let counter = self.count(tx, now).await?;
        if counter.hits > self.rate.hits { Err(self.refusal(counter, now).into()) } else { Ok(()) }
    }

    /// Like [`spend`](Self::spend), in a transaction of its own.
    pub async fn spend_now(&self, app: &App) -> Result<()> {
        let mut tx = app.db.begin().await?;
        self.spend(&mut tx, app.now()).await?;
        tx.commit().await
    }

    pub async fn take_back(&self, tx: &mut Tx) -> Result<()> {
        throttles::take_back(tx, &self.key).await
    }

    fn refusal(&self, counter: Counter, now: Time) -> Refusal {
        let wait = now.until(counter.resets_at);
        let minutes = counted(wait.as_secs().div_ceil(60).max(1), "minute", "minutes");
        let detail = format!("Too many {}. Try again in {minutes}.", self.what);
        Refusal { retry_after: Some(wait), ..Refusal::new(Kind::TooMany, "rate_limited", detail) }
    }
}
