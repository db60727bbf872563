//! Where a server keeps its data: the options that `serve`, `worker` and `admin` share.

use std::path::PathBuf;

use crate::app::{Connections, Settings};
use crate::clock::Clock;
use crate::limits::Limits;

#[derive(Clone, clap::Args)]
pub struct Storage {
    /// The folder for the database and uploaded files
    #[arg(long, env = "TALLYARD_DATA", default_value = "tallyard-data", value_name = "DIR")]
    pub data: PathBuf,
    /// Use this database instead, such as postgres://user:password@host/name
    #[arg(long, env = "TALLYARD_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Keep files here instead, such as s3://bucket/prefix (with the usual AWS_* variables)
    #[arg(long, env = "TALLYARD_STORAGE_URL", hide_env_values = true, value_name = "URL")]
    pub storage_url: Option<String>,
    /// The address that users type, such as https://tasks.example.org [default: the listening address]
    #[arg(long, env = "TALLYARD_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,
}

impl Storage {
    /// `listening` is the server's own address, which stands in for a public one that was not given.
    pub fn settings(self, listening: impl std::fmt::Display) -> Settings {
        let public_url = self.public_url.unwrap_or_else(|| format!("http://{listening}"));
        Settings {
            data: self.data,
            database_url: self.database_url,
            storage_url: self.storage_url,
            public_url: public_url.trim_end_matches('/').to_owned(),
            limits: Limits::default(),
            clock: Clock::System,
            connections: Connections::default(),
            programs: Default::default(),
        }
    }
}
