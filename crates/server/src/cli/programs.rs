//! The options of every command that can run a scoring program.

use std::time::Duration;

use anyhow::{Context, ensure};
use tallyard_sandbox::{Limits, Runtime};
use tallyard_scorer::program::{DEFAULT_RUNTIME, Runner};

use crate::service::programs::ProgramSettings;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Scoring programs")]
pub struct ProgramArgs {
    /// Offer this Python or other environment to programs; a folder alone is the one named "default"
    #[arg(long = "runtime", env = "TALLYARD_RUNTIME", value_name = "NAME=FOLDER")]
    #[arg(value_delimiter = ',', value_parser = runtime)]
    runtimes: Vec<Runtime>,
    /// The longest that a program may run, whatever its own time limit [default: 600]
    #[arg(long, env = "TALLYARD_PROGRAM_SECONDS", value_name = "SECONDS", value_parser = positive())]
    program_seconds: Option<u32>,
    /// The memory of one program [default: 4096]
    #[arg(long, env = "TALLYARD_PROGRAM_MEMORY", value_name = "MIB", value_parser = positive())]
    program_memory: Option<u32>,
    /// The processes and threads of one program [default: 512]
    #[arg(long, env = "TALLYARD_PROGRAM_PROCESSES", value_name = "COUNT", value_parser = positive())]
    program_processes: Option<u32>,
    /// What one program may write [default: 1024]
    #[arg(long, env = "TALLYARD_PROGRAM_DISK", value_name = "MIB", value_parser = positive())]
    program_disk: Option<u32>,
    /// What one program may leave in its output folder [default: 64]
    #[arg(long, env = "TALLYARD_PROGRAM_OUTPUT", value_name = "MIB", value_parser = positive())]
    program_output: Option<u32>,
}

/// Those of a process that takes jobs.
#[derive(Clone, Default, clap::Args)]
pub struct SlotArgs {
    #[command(flatten)]
    programs: ProgramArgs,
    /// How many programs run at once; 0 turns them off [default: half the cores]
    #[arg(long, env = "TALLYARD_PROGRAM_SLOTS", value_name = "COUNT", help_heading = "Scoring programs")]
    program_slots: Option<u8>,
}

impl ProgramArgs {
    fn settings(&self) -> ProgramSettings {
        let usual = Limits::default();
        let bytes = |given: Option<u32>, usual| given.map_or(usual, |mebibytes| u64::from(mebibytes) << 20);
        let limits = Limits {
            time: self.program_seconds.map_or(usual.time, |seconds| Duration::from_secs(seconds.into())),
            memory: bytes(self.program_memory, usual.memory),
            processes: self.program_processes.unwrap_or(usual.processes),
            disk: bytes(self.program_disk, usual.disk),
            output: bytes(self.program_output, usual.output),
            ..usual
        };
        ProgramSettings { runtimes: self.runtimes.clone(), limits, ..ProgramSettings::default() }
    }

    /// This machine, or why it cannot run programs.
    pub fn runner(&self) -> Result<Runner, String> {
        self.settings().runner(&[])
    }
}

impl SlotArgs {
    pub fn settings(&self) -> ProgramSettings {
        let settings = self.programs.settings();
        ProgramSettings { slots: self.program_slots.map_or(settings.slots, usize::from), ..settings }
    }
}

fn positive() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..)
}

fn runtime(typed: &str) -> anyhow::Result<Runtime> {
    let (name, folder) = typed.trim().split_once('=').unwrap_or((DEFAULT_RUNTIME, typed.trim()));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    ensure!(is_name, "a runtime's name has only letters, digits, -, _ and .");
    let folder = std::path::absolute(folder).ok().filter(|folder| folder.is_dir());
    Ok(Runtime { name: name.to_owned(), folder: Some(folder.context("there is no such folder")?) })
}
