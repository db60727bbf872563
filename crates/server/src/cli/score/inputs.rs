//! The arguments that choose a scorer, and the reading of files from paths.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use tallyard_competition::archive::{self, ArchiveError, Limits};
use tallyard_scorer::{Files, Scorer};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("scorer_source").required(true).args(["preset", "scorer"]))]
pub struct ScorerArgs {
    /// A built-in scorer, such as classification, conll or rouge; an unknown name lists them all
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// A TOML file with a scorer's table
    #[arg(long, value_name = "FILE")]
    scorer: Option<PathBuf>,
    /// Change one of the scorer's settings; the value is TOML, JSON or bare text
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, toml::Value)>,
}

impl ScorerArgs {
    /// For a command that can do without a scorer.
    pub fn load_if_given(&self) -> anyhow::Result<Option<Scorer>> {
        (self.preset.is_some() || self.scorer.is_some() || !self.settings.is_empty())
            .then(|| self.load())
            .transpose()
    }

    pub fn load(&self) -> anyhow::Result<Scorer> {
        let mut table = match &self.scorer {
            Some(path) => {
                read_table(path).with_context(|| format!("cannot read the scorer {}", path.display()))?
            }
            None => toml::Table::new(),
        };
        table.extend(self.preset.iter().map(|preset| ("preset".to_owned(), preset.as_str().into())));
        table.extend(self.settings.iter().cloned());
        let scorer = Scorer::from_table(&table)?;
        let Some(program) = scorer.program() else { return Ok(scorer) };
        let folder =
            self.scorer.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(&program.place);
        let with_files = scorer.with_program(&read(&folder)?);
        with_files.with_context(|| format!("the program {} cannot be used", folder.display()))
    }
}

/// The settings are at the top of the file, or in a `scorer` table as they are in a subtask.
fn read_table(path: &Path) -> anyhow::Result<toml::Table> {
    let table: toml::Table = std::fs::read_to_string(path)?.parse()?;
    Ok(match table.get("scorer") {
        Some(toml::Value::Table(inner)) if table.len() == 1 => inner.clone(),
        _ => table,
    })
}

fn parse_setting(argument: &str) -> anyhow::Result<(String, toml::Value)> {
    let Some((key, text)) = argument.split_once('=') else { bail!("expected KEY=VALUE") };
    let value = match text.trim().parse().or_else(|_| serde_json::from_str(text)) {
        Ok(toml::Value::Datetime(_)) | Err(_) => text.into(),
        Ok(value) => value,
    };
    Ok((key.trim().to_owned(), value))
}

pub fn read(path: &Path) -> anyhow::Result<Files> {
    archive::read_path(path, &Limits::competition()).map_err(|error| match error {
        ArchiveError::Unreadable { .. } => error.into(),
        _ => anyhow!("{}: {error}", path.display()),
    })
}
