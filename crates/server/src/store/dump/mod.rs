//! Every row of a database, read and written in a form that is the same for SQLite and PostgreSQL.
//!
//! Both directions use one connection of their own, which no limit of a server's requests applies to.

mod loader;
mod snapshot;

use std::collections::BTreeMap;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

pub use self::loader::Loader;
pub use self::snapshot::Snapshot;
use super::blobs::BlobKey;
use super::schema::{self, Table};

/// Backups hold this as it is, so the order of the variants is part of their format.
#[derive(Serialize, Deserialize)]
pub enum Cell {
    Integer(Option<i64>),
    Real(Option<f64>),
    Boolean(Option<bool>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Cell {
    /// The bytes that it takes.
    pub fn memory(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(Some(text)) => text.len(),
                Self::Bytes(Some(bytes)) => bytes.len(),
                _ => 0,
            }
    }
}

pub type Row = Vec<Cell>;

/// The last id that each table has handed out, even if its row is gone.
pub type Sequences = BTreeMap<String, i64>;

/// The files that rows of a table refer to.
pub fn keys<'a>(table: &'a Table, rows: &'a [Row]) -> impl Iterator<Item = BlobKey> + 'a {
    rows.iter().flat_map(|row| table.columns.iter().zip(row)).filter_map(|(column, cell)| match cell {
        Cell::Text(Some(key)) if schema::holds_keys(&column.name) => Some(BlobKey::saved_as(key.clone())),
        _ => None,
    })
}

async fn connect_to_postgres(url: &str) -> anyhow::Result<PgPool> {
    PgPoolOptions::new().max_connections(1).connect(url).await.context("cannot connect to PostgreSQL")
}
