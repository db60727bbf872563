//! Backups, the clean-up of files, and S3.
//!
//! Where `TALLYARD_TEST_STORAGE_URL` names a bucket, with the `AWS_*` variables beside it, files are kept there.

mod backup;
mod clean_up;
mod commands;
mod s3;

use std::path::PathBuf;

use tallyard::app::Settings;
use tallyard::clock::Clock;
use tallyard::limits::Limits;
use tallyard::secret::random_code;
use tempfile::TempDir;

use crate::support::{TestApp, fresh_database};

/// Room for an installation, with nothing in it yet.
struct Place {
    folder: TempDir,
    database_url: Option<String>,
    storage_url: Option<String>,
}

impl Place {
    /// SQLite and a folder.
    fn local() -> Self {
        Self { folder: TempDir::new().unwrap(), database_url: None, storage_url: None }
    }

    /// PostgreSQL and S3, as far as the test run has them.
    async fn shared() -> Self {
        let bucket = std::env::var("TALLYARD_TEST_STORAGE_URL").ok();
        let storage_url = bucket.map(|bucket| format!("{bucket}/{}", random_code()));
        Self { database_url: fresh_database().await, storage_url, ..Self::local() }
    }

    fn is_local(&self) -> bool {
        self.database_url.is_none() && self.storage_url.is_none()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn settings(&self) -> Settings {
        Settings {
            data: self.path("data"),
            database_url: self.database_url.clone(),
            storage_url: self.storage_url.clone(),
            public_url: String::new(),
            limits: Limits::default(),
            connections: Default::default(),
            programs: Default::default(),
            clock: Clock::System,
        }
    }

    async fn serve(&self) -> TestApp {
        TestApp::with(|settings| {
            settings.data = self.path("data");
            settings.database_url.clone_from(&self.database_url);
            settings.storage_url.clone_from(&self.storage_url);
        })
        .await
    }
}
