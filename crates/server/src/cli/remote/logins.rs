//! The tokens that `tallyard login` remembers.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::secret::Secret;

#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// The server of the latest login.
    pub server: Option<String>,
    /// By server, so that a token is only ever sent to the one that issued it.
    #[serde(default)]
    pub tokens: BTreeMap<String, Secret>,
}

impl Logins {
    pub fn load() -> anyhow::Result<Self> {
        let path = path()?;
        if !path.exists() {
            return Ok(Self::default());
        }
        let read = || anyhow::Ok(toml::from_str(&std::fs::read_to_string(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// The file can be read only by its owner, and is replaced whole or not at all.
    pub fn save(&self) -> anyhow::Result<PathBuf> {
        let path = path()?;
        let write = || {
            let folder = path.parent().context("it is in no folder")?;
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(toml::to_string(self)?.as_bytes())?;
            anyhow::Ok(file.persist(&path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn path() -> anyhow::Result<PathBuf> {
    let usual = || Some(dirs::config_dir()?.join("tallyard").join("logins.toml"));
    std::env::var_os("TALLYARD_LOGINS")
        .map(PathBuf::from)
        .or_else(usual)
        .context("set TALLYARD_LOGINS to a file's path")
}
