//! Which files a database refers to.

use std::collections::HashSet;

use anyhow::Context;
use sqlx::AssertSqlSafe;

use super::blobs::BlobKey;
use super::db::{Db, query};
use super::{migrate, schema};

/// Tells this database from every other: from a copy by its address, and from a successor by its birth.
pub async fn fingerprint(db: &Db) -> anyhow::Result<String> {
    let born: String =
        query("SELECT CAST(installed_on AS TEXT) FROM _sqlx_migrations ORDER BY version LIMIT 1")
            .value(&mut db.read())
            .await?;
    let address = match db {
        Db::Sqlite { writer, .. } => {
            writer.connect_options().get_filename().canonicalize()?.display().to_string()
        }
        Db::Postgres(pool) => {
            let options = pool.connect_options();
            let name = options.get_database().unwrap_or(options.get_username());
            format!("{}:{}/{name}", options.get_host(), options.get_port())
        }
    };
    Ok(blake3::hash(format!("{address} {born}").as_bytes()).to_string())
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
