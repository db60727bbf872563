//! The tables and columns that the migrations make, so that no list of them is kept by hand.

use anyhow::bail;
use sqlx::sqlite::SqlitePoolOptions;

use super::db::{Conn, query};
use super::migrate;

pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An integer from the table's sequence.
    Identity,
    Integer,
    Real,
    Boolean,
    Text,
    Bytes,
}

impl Table {
    pub(super) fn identity(&self) -> Option<&str> {
        self.columns.iter().find(|column| column.kind == Kind::Identity).map(|column| column.name.as_str())
    }

    pub(super) fn column_list(&self) -> String {
        self.columns.iter().map(|column| format!("\"{}\"", column.name)).collect::<Vec<_>>().join(", ")
    }
}

/// Whether a column of this name refers to files.
pub fn holds_keys(column: &str) -> bool {
    column == "blob" || column.ends_with("_blob")
}

/// The tables after the migration `version`, in the order in which they were made.
pub async fn tables(version: i64) -> anyhow::Result<Vec<Table>> {
    let memory = SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await?;
    migrate::for_sqlite().run_to(version, &memory).await?;
    let columns: Vec<(String, String, String)> = query(
        "SELECT tables.name, columns.name, upper(columns.type)
         FROM sqlite_schema tables, pragma_table_info(tables.name) columns
         WHERE tables.type = 'table' AND tables.name NOT IN ('sqlite_sequence', '_sqlx_migrations')
         ORDER BY tables.rowid, columns.cid",
    )
    .all(&mut Conn::SqlitePool(memory))
    .await?;
    let table = |columns: &[(String, String, String)]| -> anyhow::Result<Table> {
        let name = columns[0].0.clone();
        let columns = columns
            .iter()
            .map(|(_, name, declared)| Ok(Column { name: name.clone(), kind: kind(declared)? }));
        Ok(Table { name, columns: columns.collect::<anyhow::Result<_>>()? })
    };
    columns.chunk_by(|one, other| one.0 == other.0).map(table).collect()
}

fn kind(declared: &str) -> anyhow::Result<Kind> {
    Ok(match declared {
        // Every other integer is a BIGINT, so this comes only from the respelling of an identity.
        "INTEGER" => Kind::Identity,
        "BIGINT" => Kind::Integer,
        "DOUBLE PRECISION" => Kind::Real,
        "BOOLEAN" => Kind::Boolean,
        "TEXT" => Kind::Text,
        "BLOB" => Kind::Bytes,
        other => bail!("a migration has a column of the type {other}, which backups do not know"),
    })
}

/// Tells the migrations up to `version` from those of any other release.
pub fn digest(version: i64) -> String {
    let mut hasher = blake3::Hasher::new();
    for migration in migrate::for_postgres().iter().filter(|migration| migration.version <= version) {
        hasher.update(&migration.checksum);
    }
    hasher.finalize().to_string()
}
