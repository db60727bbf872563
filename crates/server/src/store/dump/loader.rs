//! Makes the tables of an empty database and fills them in one transaction, so that it has all or nothing.

use std::path::Path;

use anyhow::{Context, ensure};
use sqlx::sqlite::SqlitePoolOptions;
use sqlx::{AssertSqlSafe, Postgres, QueryBuilder, Sqlite};

use super::{Cell, Row, Sequences, connect_to_postgres};
use crate::store::blobs::create_private_file;
use crate::store::db::{Address, Conn, query};
use crate::store::migrate;
use crate::store::schema::Table;

/// Well below what either database allows in one statement.
const CELLS_PER_STATEMENT: usize = 2000;

pub struct Loader {
    conn: Conn,
    /// The statements that put back PostgreSQL's foreign keys. A row may refer to one that comes later.
    foreign_keys: Vec<String>,
}

macro_rules! insert {
    ($driver:ty, $tx:expr, $start:expr, $rows:expr) => {
        QueryBuilder::<$driver>::new($start)
            .push_values($rows, |mut values, row| {
                for cell in row {
                    match cell {
                        Cell::Integer(value) => values.push_bind(value),
                        Cell::Real(value) => values.push_bind(value),
                        Cell::Boolean(value) => values.push_bind(value),
                        Cell::Text(value) => values.push_bind(value),
                        Cell::Bytes(value) => values.push_bind(value),
                    };
                }
            })
            .build()
            .execute(&mut **$tx)
            .await
            .map(drop)
    };
}

impl Loader {
    /// Makes the tables as they were after the migration `version`. The next start of a server does the rest.
    pub async fn start(data: &Path, url: Option<&str>, version: i64) -> anyhow::Result<Self> {
        let (conn, any_table) = match Address::new(data, url)? {
            Address::Sqlite(options) => {
                create_private_file(options.get_filename())?;
                let pool = SqlitePoolOptions::new().connect_with(options.foreign_keys(false)).await?;
                (Conn::SqliteTx(pool.begin_with("BEGIN IMMEDIATE").await?), "SELECT 1 FROM sqlite_schema")
            }
            Address::Postgres(url) => (
                Conn::PostgresTx(connect_to_postgres(url).await?.begin().await?),
                "SELECT 1 FROM pg_tables WHERE schemaname = current_schema()",
            ),
        };
        let mut loader = Self { conn, foreign_keys: Vec::new() };
        ensure!(
            !query(any_table).any(&mut loader.conn).await?,
            "the database is not empty; restore into a new one, which no server has been started on"
        );
        match &mut loader.conn {
            Conn::SqliteTx(tx) => migrate::for_sqlite().run_to(version, tx).await?,
            Conn::PostgresTx(tx) => {
                migrate::for_postgres().run_to(version, tx).await?;
                loader.drop_foreign_keys().await?;
            }
            _ => unreachable!("a loader is a transaction"),
        }
        Ok(loader)
    }

    async fn drop_foreign_keys(&mut self) -> anyhow::Result<()> {
        let constraints: Vec<(String, String, String)> = query(
            "SELECT CAST(CAST(conrelid AS regclass) AS TEXT), quote_ident(conname), pg_get_constraintdef(own.oid)
             FROM pg_constraint own JOIN pg_namespace space ON space.oid = connamespace
             WHERE contype = 'f' AND nspname = current_schema()",
        )
        .all(&mut self.conn)
        .await?;
        for (table, name, definition) in constraints {
            self.run(format!("ALTER TABLE {table} DROP CONSTRAINT {name}")).await?;
            self.foreign_keys.push(format!("ALTER TABLE {table} ADD CONSTRAINT {name} {definition}"));
        }
        Ok(())
    }

    /// Runs a statement for as long as it takes, and tells whether it gave a row.
    async fn run(&mut self, statement: String) -> anyhow::Result<bool> {
        let statement = sqlx::raw_sql(AssertSqlSafe(statement));
        Ok(match &mut self.conn {
            Conn::SqliteTx(tx) => !statement.fetch_all(&mut **tx).await?.is_empty(),
            Conn::PostgresTx(tx) => !statement.fetch_all(&mut **tx).await?.is_empty(),
            _ => unreachable!("a loader is a transaction"),
        })
    }

    pub async fn insert(&mut self, table: &Table, mut rows: Vec<Row>) -> anyhow::Result<()> {
        if matches!(self.conn, Conn::PostgresTx(_)) {
            // SQLite keeps a NUL that PostgreSQL refuses, and one user's text must not bar the move.
            for cell in rows.iter_mut().flatten() {
                if let Cell::Text(Some(text)) = cell
                    && text.contains('\0')
                {
                    *text = text.replace('\0', "\u{fffd}");
                }
            }
        }
        let start = format!(r#"INSERT INTO "{}" ({}) "#, table.name, table.column_list());
        for rows in rows.chunks(CELLS_PER_STATEMENT / table.columns.len()) {
            match &mut self.conn {
                Conn::SqliteTx(tx) => insert!(Sqlite, tx, &start, rows),
                Conn::PostgresTx(tx) => insert!(Postgres, tx, &start, rows),
                _ => unreachable!("a loader is a transaction"),
            }
            .with_context(|| format!("cannot fill {}", table.name))?;
        }
        Ok(())
    }

    /// Checks every reference between rows, and sets the sequences.
    pub async fn complete(&mut self, tables: &[Table], sequences: &Sequences) -> anyhow::Result<()> {
        let is_sqlite = matches!(self.conn, Conn::SqliteTx(_));
        if is_sqlite {
            let is_broken = self.run("SELECT 1 FROM pragma_foreign_key_check LIMIT 1".to_owned()).await?;
            ensure!(!is_broken, "a row refers to one that is not there");
            query("DELETE FROM sqlite_sequence").any(&mut self.conn).await?;
        }
        for statement in std::mem::take(&mut self.foreign_keys) {
            self.run(statement).await?;
        }
        for table in tables {
            if !is_sqlite {
                // Without statistics, the first queries would be planned for empty tables.
                self.run(format!(r#"ANALYZE "{}""#, table.name)).await?;
            }
            let (Some(identity), Some(last)) = (table.identity(), sequences.get(&table.name)) else {
                continue;
            };
            let set = if is_sqlite {
                query("INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)").bind(&table.name)
            } else {
                query("SELECT setval(pg_get_serial_sequence($1, $2), $3)").bind(&table.name).bind(identity)
            };
            set.bind(last).any(&mut self.conn).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> anyhow::Result<()> {
        match self.conn {
            Conn::SqliteTx(tx) => Ok(tx.commit().await?),
            Conn::PostgresTx(tx) => Ok(tx.commit().await?),
            _ => unreachable!("a loader is a transaction"),
        }
    }

    /// Waits for the database, where dropping would not, so that a process that exits leaves no journal.
    pub async fn roll_back(self) {
        // A transaction whose connection is lost is rolled back too.
        let _ = match self.conn {
            Conn::SqliteTx(tx) => tx.rollback().await,
            Conn::PostgresTx(tx) => tx.rollback().await,
            _ => unreachable!("a loader is a transaction"),
        };
    }
}
