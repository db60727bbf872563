//! A database as it was at one moment, read while others write.

#![expect(clippy::disallowed_methods, reason = "the queries are made from the schema")]

use std::path::Path;

use anyhow::{Context, ensure};
use futures_util::stream::LocalBoxStream;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::sqlite::SqlitePoolOptions;
use sqlx::{AssertSqlSafe, Row as _};

use super::{Cell, Row, Sequences, connect_to_postgres};
use crate::store::db::{Address, Conn, query};
use crate::store::migrate;
use crate::store::schema::{Kind, Table};

pub struct Snapshot {
    conn: Conn,
    /// The last migration that the database has had.
    pub version: i64,
}

/// A macro, since the bounds of a function over both drivers' rows would be longer than its body.
macro_rules! cells {
    ($table:expr, $row:expr) => {
        ($table.columns.iter().enumerate())
            .map(|(index, column)| match column.kind {
                Kind::Identity | Kind::Integer => $row.try_get(index).map(Cell::Integer),
                Kind::Real => $row.try_get(index).map(Cell::Real),
                Kind::Boolean => $row.try_get(index).map(Cell::Boolean),
                Kind::Text => $row.try_get(index).map(Cell::Text),
                Kind::Bytes => $row.try_get(index).map(Cell::Bytes),
            })
            .collect::<sqlx::Result<Row>>()
    };
}

impl Snapshot {
    /// Neither creates nor migrates the database, so that a new release can back up an old one before it starts.
    pub async fn take(data: &Path, url: Option<&str>) -> anyhow::Result<Self> {
        let (mut conn, migrator, has_migrations) = match Address::new(data, url)? {
            Address::Sqlite(options) => {
                let path = options.get_filename().to_owned();
                let pool = SqlitePoolOptions::new().connect_with(options.create_if_missing(false)).await;
                let pool = pool.with_context(|| format!("there is no installation at {}", path.display()))?;
                let exists = "SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'";
                (Conn::SqliteTx(pool.begin().await?), migrate::for_sqlite(), exists)
            }
            Address::Postgres(url) => {
                let pool = connect_to_postgres(url).await?;
                let tx = pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
                let exists = "SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL";
                (Conn::PostgresTx(tx), migrate::for_postgres(), exists)
            }
        };
        // On both databases, the first query fixes the moment.
        ensure!(query(has_migrations).any(&mut conn).await?, "there is no installation in this database");
        let applied: Vec<(i64, Vec<u8>)> =
            query("SELECT version, checksum FROM _sqlx_migrations ORDER BY version").all(&mut conn).await?;
        let known = migrator.iter().map(|migration| (migration.version, migration.checksum.to_vec()));
        ensure!(
            known.take(applied.len()).collect::<Vec<_>>() == applied,
            "the database is of a release that this one does not know; back it up with that release"
        );
        Ok(Self { conn, version: applied.last().context("there is no installation in this database")?.0 })
    }

    pub fn rows<'a>(&'a mut self, table: &'a Table) -> LocalBoxStream<'a, anyhow::Result<Row>> {
        let sql = AssertSqlSafe(format!(r#"SELECT {} FROM "{}""#, table.column_list(), table.name));
        let rows = match &mut self.conn {
            Conn::SqliteTx(tx) => sqlx::query(sql)
                .fetch(&mut **tx)
                .map(move |row| row.and_then(|row| cells!(table, row)))
                .boxed_local(),
            Conn::PostgresTx(tx) => sqlx::query(sql)
                .fetch(&mut **tx)
                .map(move |row| row.and_then(|row| cells!(table, row)))
                .boxed_local(),
            _ => unreachable!("a snapshot is a transaction"),
        };
        rows.map_err(move |error| anyhow::Error::new(error).context(format!("cannot read {}", table.name)))
            .boxed_local()
    }

    pub async fn sequences(&mut self, tables: &[Table]) -> anyhow::Result<Sequences> {
        let mut sequences = Sequences::new();
        for table in tables {
            let Some(identity) = table.identity() else { continue };
            let last = match self.conn {
                Conn::SqliteTx(_) => {
                    query("SELECT seq FROM sqlite_sequence WHERE name = $1").bind(&table.name)
                }
                _ => query(
                    "SELECT last_value FROM pg_sequences WHERE last_value IS NOT NULL
                     AND format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence($1, $2)",
                )
                .bind(&table.name)
                .bind(identity),
            };
            // SQLite notes 0 after an insert that added nothing, and PostgreSQL's sequences start at 1.
            if let Some((last @ 1..,)) = last.optional::<(i64,)>(&mut self.conn).await? {
                sequences.insert(table.name.clone(), last);
            }
        }
        Ok(sequences)
    }
}
