//! The demo's data folder, which is never that of a real installation.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use super::example::Example;
use crate::secret::random_code;

/// Written last, so it says both that the folder is a demo's and that the demo is whole.
const PASSWORDS_FILE: &str = "demo-passwords.toml";
/// What a server leaves in its folder.
const INSTALLATION: [&str; 2] = ["tallyard.db", "files"];

#[derive(Serialize, Deserialize)]
pub struct Passwords {
    pub organizer: String,
    pub participant: String,
}

impl Passwords {
    pub fn generate() -> Self {
        let password = || random_code()[..16].to_owned();
        Self { organizer: password(), participant: password() }
    }
}

pub enum Folder {
    Kept(PathBuf),
    Temporary(TempDir),
}

impl Folder {
    pub fn open(path: Option<PathBuf>) -> anyhow::Result<Self> {
        Ok(match path {
            Some(path) => Self::Kept(path),
            None => Self::Temporary(
                TempDir::with_prefix("tallyard-demo-")
                    .context("cannot make a temporary folder; give one with --data")?,
            ),
        })
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Kept(path) => path,
            Self::Temporary(folder) => folder.path(),
        }
    }

    /// The passwords of the demo that is here already. Any other installation is refused.
    pub fn earlier_demo(&self) -> anyhow::Result<Option<Passwords>> {
        let file = self.path().join(PASSWORDS_FILE);
        let unreadable = || format!("cannot read {}", file.display());
        match std::fs::read_to_string(&file) {
            Ok(text) => toml::from_str(&text).map(Some).with_context(unreadable),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error).with_context(unreadable),
            Err(_) if INSTALLATION.iter().any(|name| self.path().join(name).exists()) => bail!(
                "{} holds a real installation, or a demo that was stopped while it loaded; give --data a new \
                 folder, or leave it out",
                self.path().display()
            ),
            Err(_) => Ok(None),
        }
    }

    pub fn mark_filled(&self, passwords: &Passwords) -> anyhow::Result<()> {
        // Such a file is readable by its owner alone, and appears whole or not at all.
        let mut file = NamedTempFile::new_in(self.path())?;
        file.write_all(toml::to_string(passwords)?.as_bytes())?;
        file.persist(self.path().join(PASSWORDS_FILE))?;
        Ok(())
    }

    /// A submission for the visitor to upload.
    pub fn write_sample(&self, example: &Example) -> anyhow::Result<PathBuf> {
        let path = self.path().join(format!("{}-sample.zip", example.bundle.definition.slug));
        std::fs::write(&path, example.plan.sample.submission(&example.bundle)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
