//! Which files a database refers to.

use std::collections::HashSet;

use anyhow::Context;
use sqlx::AssertSqlSafe;

use super::blobs::{BlobKey, Blobs};
use super::db::{Db, query};
use super::{migrate, schema};

/// One database among all that may use a file store.
pub struct Identity {
    pub location: String,
    pub(super) fingerprint: String,
}

/// A copy has another address or another cluster, and a successor another birth.
pub async fn identity(db: &Db, location: String) -> anyhow::Result<Identity> {
    let conn = &mut db.read();
    let born: String =
        query("SELECT CAST(installed_on AS TEXT) FROM _sqlx_migrations ORDER BY version LIMIT 1")
            .value(conn)
            .await?;
    let cluster: i64 = match db {
        Db::Sqlite { .. } => 0,
        Db::Postgres(_) => query("SELECT system_identifier FROM pg_control_system()").value(conn).await?,
    };
    let fingerprint = blake3::hash(format!("{location} {cluster} {born}").as_bytes()).to_string();
    Ok(Identity { location, fingerprint })
}

/// Fails for a store that has none of the database's competitions, as on a machine that was not told of the bucket.
pub async fn ensure_held_by(blobs: &Blobs, db: &Db) -> anyhow::Result<()> {
    // A store that is only older than its database has the first.
    let revisions: Vec<BlobKey> =
        query("SELECT blob FROM revisions ORDER BY created_at").column(&mut db.read()).await?;
    for key in &revisions {
        if blobs.has(key).await? {
            return Ok(());
        }
    }
    anyhow::ensure!(
        revisions.is_empty(),
        "the file store has none of this database's competitions; check --storage-url and --data"
    );
    Ok(())
}

pub async fn all(db: &Db) -> anyhow::Result<HashSet<BlobKey>> {
    let version = query("SELECT max(version) FROM _sqlx_migrations").value(&mut db.read()).await?;
    // A newer release, running beside this one, may keep keys in columns that this one does not know.
    anyhow::ensure!(migrate::for_postgres().version_exists(version), "the database is of a newer release");
    let mut selections = Vec::new();
    for table in schema::tables(version).await? {
        for column in table.columns.iter().filter(|column| schema::holds_keys(&column.name)) {
            selections
                .push(format!(r#"SELECT "{0}" FROM "{1}" WHERE "{0}" IS NOT NULL"#, column.name, table.name));
        }
    }
    let sql = AssertSqlSafe(selections.join(" UNION ALL "));
    let keys: Result<Vec<BlobKey>, _> = match db {
        Db::Sqlite { readers, .. } => sqlx::query_scalar(sql).fetch_all(readers).await,
        Db::Postgres(pool) => sqlx::query_scalar(sql).fetch_all(pool).await,
    };
    Ok(keys.context("the database failed")?.into_iter().collect())
}
