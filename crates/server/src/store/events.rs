//! Wake-ups for workers and waiting requests. They only save time: whoever waits also looks again
//! after `LOOK_AGAIN`, so a lost event loses nothing.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use tokio::sync::broadcast;

use super::db::{Conn, Db, Tx, query};
use super::ids::TeamId;
use super::json::JsonText;
use crate::error::Result;

const LOOK_AGAIN: Duration = Duration::from_secs(1);
const CHANNEL: &str = "tallyard";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    JobQueued,
    /// An upload of this team has its results.
    Scored(TeamId),
}

pub struct Events(broadcast::Sender<Event>);

impl Default for Events {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl Events {
    /// Commits, and tells this process and, on PostgreSQL, every other one.
    pub async fn commit_with(&self, mut tx: Tx, event: Event) -> Result<()> {
        if matches!(*tx, Conn::PostgresTx(_)) {
            query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(JsonText(event)).run(&mut tx).await?;
        }
        tx.commit().await?;
        self.send(event);
        Ok(())
    }

    /// Subscribe before looking at the database, or an event in between is missed.
    pub fn subscribe(&self) -> Subscription {
        Subscription(self.0.subscribe())
    }

    /// Passes on other processes' events, for ever.
    pub async fn relay(&self, db: &Db) {
        let Db::Postgres(pool) = db else { return std::future::pending().await };
        loop {
            if let Err(error) = self.listen(pool).await {
                tracing::warn!(%error, "cannot listen to the database");
                tokio::time::sleep(LOOK_AGAIN).await;
            }
        }
    }

    async fn listen(&self, pool: &sqlx::PgPool) -> anyhow::Result<()> {
        let mut listener = PgListener::connect_with(pool).await?;
        listener.listen(CHANNEL).await?;
        loop {
            self.send(serde_json::from_str(listener.recv().await?.payload())?);
        }
    }

    fn send(&self, event: Event) {
        // Sending fails only when nobody waits.
        let _ = self.0.send(event);
    }
}

pub struct Subscription(broadcast::Receiver<Event>);

impl Subscription {
    /// Returns when it is time to look at the database again.
    pub async fn wait(&mut self, is_wanted: impl Fn(Event) -> bool) {
        let next = async { while self.0.recv().await.is_ok_and(|event| !is_wanted(event)) {} };
        let _ = tokio::time::timeout(LOOK_AGAIN, next).await;
    }
}
