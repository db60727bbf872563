//! One thin layer over both native sqlx drivers.

#![expect(clippy::disallowed_methods, reason = "this is the layer that the rule sends everyone to")]

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::sqlite::{
    SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous,
};
use sqlx::{
    Arguments, AssertSqlSafe, Connection, Encode, FromRow, PgPool, Postgres, Sqlite, SqlitePool, Transaction,
    Type,
};

use super::migrate;
use crate::error::{Error, Outage, Result};
use crate::limits::{POSTGRES_CONNECTION_WAIT, STATEMENT_TIME};

/// A machine that vanishes in mid-transaction would otherwise keep its locks for hours.
const POSTGRES_BEGIN: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'";
/// sqlx tests a connection when it comes back to the pool. Testing it again so soon would only cost a round trip.
const JUST_TESTED: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub enum Db {
    /// SQLite has one writer. Queueing for a pool of one is fair, where its own busy handler sleeps.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
    Postgres(PgPool),
}

pub(super) enum Address<'a> {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(&'a str),
}

impl<'a> Address<'a> {
    pub fn new(data: &Path, url: Option<&'a str>) -> anyhow::Result<Self> {
        Ok(match url {
            None => Self::Sqlite(SqliteConnectOptions::new().filename(data.join("tallyard.db")).into()),
            Some(url) if url.starts_with("sqlite:") => Self::Sqlite(Box::new(url.parse()?)),
            Some(url) if url.starts_with("postgres") => Self::Postgres(url),
            Some(_) => bail!("the database address must start with postgres:// or sqlite:"),
        })
    }
}

/// Where a database is, without its password.
pub fn location(data: &Path, url: Option<&str>) -> anyhow::Result<String> {
    Ok(match Address::new(data, url)? {
        Address::Sqlite(options) => options.get_filename().canonicalize()?.display().to_string(),
        Address::Postgres(url) => {
            let options: PgConnectOptions = url.parse()?;
            let name = options.get_database().unwrap_or(options.get_username());
            format!("{}:{}/{name}", options.get_host(), options.get_port())
        }
    })
}

impl Db {
    pub async fn open(data: &Path, url: Option<&str>) -> anyhow::Result<Self> {
        match Address::new(data, url)? {
            Address::Sqlite(options) => Self::sqlite(*options).await,
            Address::Postgres(url) => Self::postgres(url).await,
        }
    }

    async fn sqlite(options: SqliteConnectOptions) -> anyhow::Result<Self> {
        let path = options.get_filename().to_owned();
        super::blobs::create_private_file(&path)?;
        // sqlx does not lock SQLite while it migrates, so two first starts would collide.
        let lock = std::fs::File::create(path.with_extension("lock"))
            .with_context(|| format!("cannot write beside {}", path.display()))?;
        let _lock = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;

        let options = options.busy_timeout(Duration::from_secs(30));
        let durable = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let writer =
            pool(1).connect_with(durable).await.with_context(|| format!("cannot open {}", path.display()))?;
        migrate::for_sqlite().run(&writer).await.context("cannot migrate the database")?;
        Ok(Self::Sqlite { readers: pool(4).connect_lazy_with(options.pragma("query_only", "on")), writer })
    }

    async fn postgres(url: &str) -> anyhow::Result<Self> {
        let pool = PgPoolOptions::new()
            .max_connections(16)
            .acquire_timeout(POSTGRES_CONNECTION_WAIT)
            .test_before_acquire(false)
            .before_acquire(|connection, state| {
                Box::pin(async move { Ok(state.idle_for < JUST_TESTED || connection.ping().await.is_ok()) })
            })
            .connect(url)
            .await
            .context("cannot connect to PostgreSQL")?;
        migrate::for_postgres().run(&pool).await.context("cannot migrate the database")?;
        Ok(Self::Postgres(pool))
    }

    pub fn read(&self) -> Conn {
        match self {
            Self::Sqlite { readers, .. } => Conn::SqlitePool(readers.clone()),
            Self::Postgres(pool) => Conn::PostgresPool(pool.clone()),
        }
    }

    pub async fn begin(&self) -> Result<Tx> {
        Ok(Tx(match self {
            // A deferred transaction that reads and then writes fails when another process got there first.
            Self::Sqlite { writer, .. } => Conn::SqliteTx(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(pool) => Conn::PostgresTx(in_time(pool.begin_with(POSTGRES_BEGIN)).await?),
        }))
    }
}

/// Somewhere to run a query.
pub enum Conn {
    SqlitePool(SqlitePool),
    SqliteTx(Transaction<'static, Sqlite>),
    PostgresPool(PgPool),
    PostgresTx(Transaction<'static, Postgres>),
}

/// A transaction, rolled back unless it is committed.
pub struct Tx(Conn);

impl Tx {
    /// The answer can be lost after the commit has happened, so a failure leaves the outcome unknown.
    pub async fn commit(self) -> Result<()> {
        let committed = match self.0 {
            Conn::SqliteTx(tx) => in_time(tx.commit()).await,
            Conn::PostgresTx(tx) => in_time(tx.commit()).await,
            Conn::SqlitePool(_) | Conn::PostgresPool(_) => unreachable!("only `begin` makes a transaction"),
        };
        committed.map_err(|error| error.told_as(Outage::Unconfirmed))
    }
}

/// A database that has gone silent sends no error.
async fn in_time<T>(statement: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout(STATEMENT_TIME, statement).await.context(Outage::Database)?;
    answer.map_err(Error::from)
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.0
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.0
    }
}

/// A type that both drivers can read from a row.
pub trait Record: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Record for T {}

pub(super) struct Query {
    sql: &'static str,
    arguments: Result<(SqliteArguments, PgArguments), BoxDynError>,
}

/// Starts a query in PostgreSQL's spelling. A lock clause must come last in its (sub)query.
pub(super) fn query(sql: &'static str) -> Query {
    Query { sql, arguments: Ok(Default::default()) }
}

/// A pattern for `LIKE ... ESCAPE '\'` that finds `text` anywhere, taking its `%` and `_` literally.
pub(super) fn containing(text: &str) -> String {
    format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}

enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

impl Query {
    pub fn bind<'t, T>(mut self, value: T) -> Self
    where
        T: Encode<'t, Sqlite> + Type<Sqlite> + Encode<'t, Postgres> + Type<Postgres>,
    {
        self.arguments = self.arguments.and_then(|(mut sqlite, mut postgres)| {
            sqlite.add(&value)?;
            postgres.add(value)?;
            Ok((sqlite, postgres))
        });
        self
    }

    pub async fn all<T: Record>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let records: Result<Vec<T>, sqlx::Error> = match Box::pin(in_time(self.rows(conn))).await? {
            Rows::Sqlite(rows) => rows.iter().map(T::from_row).collect(),
            Rows::Postgres(rows) => rows.iter().map(T::from_row).collect(),
        };
        Ok(records?)
    }

    /// Reads every row, so the query needs a key or `LIMIT 1`.
    pub async fn optional<T: Record>(self, conn: &mut Conn) -> Result<Option<T>> {
        Ok(self.all(conn).await?.into_iter().next())
    }

    pub async fn one<T: Record>(self, conn: &mut Conn) -> Result<T> {
        Ok(self.optional(conn).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The only column of every row.
    pub async fn column<T>(self, conn: &mut Conn) -> Result<Vec<T>>
    where
        (T,): Record,
    {
        Ok(self.all(conn).await?.into_iter().map(|(value,)| value).collect())
    }

    /// The only column of the only row.
    pub async fn value<T>(self, conn: &mut Conn) -> Result<T>
    where
        (T,): Record,
    {
        self.one(conn).await.map(|(value,)| value)
    }

    /// Whether there is any row: with `RETURNING`, whether anything was written.
    pub async fn any(self, conn: &mut Conn) -> Result<bool> {
        Ok(self.optional::<()>(conn).await?.is_some())
    }

    pub async fn run(self, tx: &mut Tx) -> Result<()> {
        self.any(tx).await.map(drop)
    }

    async fn rows(self, conn: &mut Conn) -> Result<Rows, sqlx::Error> {
        let (sqlite, postgres) = self.arguments.map_err(sqlx::Error::Encode)?;
        let for_sqlite = || sqlx::query_with(AssertSqlSafe(without_locks(self.sql)), sqlite);
        let for_postgres = || sqlx::query_with(self.sql, postgres);
        Ok(match conn {
            Conn::SqlitePool(pool) => Rows::Sqlite(for_sqlite().fetch_all(&*pool).await?),
            Conn::SqliteTx(tx) => Rows::Sqlite(for_sqlite().fetch_all(&mut **tx).await?),
            Conn::PostgresPool(pool) => Rows::Postgres(for_postgres().fetch_all(&*pool).await?),
            Conn::PostgresTx(tx) => Rows::Postgres(for_postgres().fetch_all(&mut **tx).await?),
        })
    }
}

/// A SQLite transaction holds the whole database, and does not know PostgreSQL's row locks.
fn without_locks(sql: &str) -> String {
    ["FOR UPDATE SKIP LOCKED", "FOR NO KEY UPDATE", "FOR SHARE"]
        .into_iter()
        .fold(sql.to_owned(), |sql, lock| sql.replace(lock, ""))
}
