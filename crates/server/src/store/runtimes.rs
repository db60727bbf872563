//! The runtimes that workers have, for servers on other machines.

use super::db::{Conn, Tx, query};
use crate::clock::Time;
use crate::error::Result;

#[derive(sqlx::FromRow)]
pub struct Offer {
    pub name: String,
    /// The longest that a program may run there.
    pub seconds: i64,
}

pub async fn offer(tx: &mut Tx, offer: &Offer, until: Time) -> Result<()> {
    query(
        "INSERT INTO runtimes (name, seconds, offered_until) VALUES ($1, $2, $3)
         ON CONFLICT (name) DO UPDATE SET seconds = $2, offered_until = $3",
    )
    .bind(&offer.name)
    .bind(offer.seconds)
    .bind(until)
    .run(tx)
    .await
}

pub async fn offered(conn: &mut Conn, now: Time) -> Result<Vec<Offer>> {
    query("SELECT name, seconds FROM runtimes WHERE offered_until > $1").bind(now).all(conn).await
}
