//! Running a program in the sandbox.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tallyard_sandbox::{Ending, Job, Limit, Limits, Runtime, Sandbox};

use super::contract::{Contract, Entry, GOLD, OUTPUT, PROGRAM, UPLOAD};
use super::folder::Folder;
use super::output::{Failure, LONGEST_LINE, Run, printable};
use super::{DEFAULT_RUNTIME, Program};
use crate::Files;
use crate::problem::quoted;

/// How many wrapping folders are taken off an upload, one by one, for a program that expects no names.
const MOST_UNWRAPPED: usize = 2;

/// A machine that can run programs, as its operator has set it up.
#[derive(Clone)]
pub struct Runner {
    pub sandbox: Sandbox,
    pub runtimes: Vec<Runtime>,
    /// A program's own time limit can only lower the one here.
    pub limits: Limits,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("there is no runtime {}; the known ones are {}", quoted(wanted), known.join(", "))]
pub struct UnknownRuntime {
    pub wanted: String,
    pub known: Vec<String>,
}

/// Why a run came to no end. None of it is the entry's fault.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Runtime(#[from] UnknownRuntime),
    #[error(transparent)]
    Sandbox(#[from] tallyard_sandbox::Error),
    #[error("the run was cancelled")]
    Cancelled,
    #[error("the program's files were not loaded")]
    NoFiles,
}

impl Runner {
    /// The names that a scorer may ask for.
    pub fn runtime_names(&self) -> Vec<String> {
        let named = self.runtimes.iter().map(|runtime| runtime.name.as_str());
        let mut names: Vec<String> = named.chain([DEFAULT_RUNTIME]).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names
    }

    /// The default runtime is the system alone, unless the operator has named one so.
    pub fn runtime(&self, name: &str) -> Result<Runtime, UnknownRuntime> {
        let system = || (name == DEFAULT_RUNTIME).then(|| Runtime { name: name.to_owned(), folder: None });
        let runtime = self.runtimes.iter().find(|runtime| runtime.name == name).cloned().or_else(system);
        runtime.ok_or_else(|| UnknownRuntime { wanted: name.to_owned(), known: self.runtime_names() })
    }
}

impl Program {
    /// Scores an entry, or gives up once `cancel` is set.
    ///
    /// With no expected names, nobody knows whether a folder around all the files is meant. So the upload is
    /// tried as it is, and then without that folder. The tries share the time limit.
    pub fn run(
        &self,
        runner: &Runner,
        entry: Entry<'_>,
        cancel: Option<&AtomicBool>,
    ) -> Result<Run, RunError> {
        let folder = self.folder.as_ref().ok_or(RunError::NoFiles)?;
        let runtime = runner.runtime(&self.runtime)?;
        let time = self.time_limit.min(runner.limits.time);
        let attempt = |upload: &Files, spent: Duration| {
            let limits = Limits { time: time.saturating_sub(spent), ..runner.limits };
            let ended = self.start(runner, &runtime, folder, Entry { upload, ..entry }, limits, cancel)?;
            self.interpret(ended, entry.gold, Limits { time, ..runner.limits })
        };

        let (mut run, mut is_final) = attempt(entry.upload, Duration::ZERO)?;
        let tries = if self.expects.is_empty() { MOST_UNWRAPPED } else { 0 };
        for wrapper in entry.upload.wrappers().take(tries) {
            let (Err(earlier), false) = (&run.result, is_final) else { break };
            let (mut next, ends) = attempt(&entry.upload.inside(wrapper), run.elapsed)?;
            next.elapsed += run.elapsed;
            if let Err(failure) = &mut next.result {
                let heading = format!("Without the folder {}:", quoted(wrapper));
                for (later, earlier) in
                    [(&mut failure.reason, &earlier.reason), (&mut failure.cause, &earlier.cause)]
                {
                    *later = match earlier.contains(later.as_str()) {
                        true => earlier.clone(),
                        false => format!("{earlier}\n{heading} {later}"),
                    };
                }
                for (later, earlier) in [(&mut next.stdout, &run.stdout), (&mut next.stderr, &run.stderr)] {
                    if later != earlier {
                        *later = [earlier.as_slice(), format!("\n{heading}\n").as_bytes(), later.as_slice()]
                            .concat();
                    }
                }
            }
            (run, is_final) = (next, ends);
        }
        Ok(run)
    }

    fn start(
        &self,
        runner: &Runner,
        runtime: &Runtime,
        folder: &Folder,
        entry: Entry<'_>,
        limits: Limits,
        cancel: Option<&AtomicBool>,
    ) -> Result<tallyard_sandbox::Run, tallyard_sandbox::Error> {
        let description = entry.description(self.first_phase);
        let mut files = Vec::new();
        for (place, contents) in [(PROGRAM, &folder.files), (GOLD, entry.gold), (UPLOAD, entry.upload)] {
            files.extend(contents.iter().map(|(name, bytes)| (format!("{place}/{name}"), &bytes[..])));
        }
        if self.contract == Contract::CodaLab {
            files.push(("/app/input/metadata".to_owned(), description.as_bytes()));
        }
        let environment = [("PYTHONUNBUFFERED", "1"), ("MPLBACKEND", "Agg")];
        runner.sandbox.run(&Job {
            runtime,
            argv: vec!["/bin/sh".to_owned(), "-c".to_owned(), folder.script.clone()],
            working_directory: self.contract.working_directory(),
            environment: environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            files,
            folders: self.contract.folders(),
            collect: OUTPUT,
            limits,
            cancel,
        })
    }

    /// The run, and whether it broke a limit, after which nothing more is tried.
    fn interpret(
        &self,
        ended: tallyard_sandbox::Run,
        gold: &Files,
        limits: Limits,
    ) -> Result<(Run, bool), RunError> {
        let tallyard_sandbox::Run { ending, stdout, stderr, files, elapsed, .. } = ended;
        let output: Files = files.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
        let is_final = matches!(ending, Ending::Exceeded(_));
        let failed =
            |cause: String| Err(Failure::reported_in(&output).unwrap_or_else(|| Failure::of_program(cause)));
        let result = match ending {
            Ending::Cancelled => return Err(RunError::Cancelled),
            Ending::Exited(0) => self.read_output(gold, &output),
            Ending::Exited(status) => {
                let errors = String::from_utf8_lossy(&stderr);
                let last =
                    errors.trim().lines().last().map(|line| format!(": {}", printable(line, LONGEST_LINE)));
                failed(format!("it ended with status {status}{}", last.unwrap_or_default()))
            }
            Ending::Signalled(signal) => failed(format!("it was ended by signal {signal}")),
            Ending::NotStarted(cause) => failed(format!("it could not be started: {cause}")),
            Ending::Exceeded(limit) => {
                let cause = exceeded(limit, &limits);
                Err(Failure { reason: format!("The scoring program was stopped, because {cause}."), cause })
            }
        };
        Ok((Run { result, stdout, stderr, output, elapsed }, is_final))
    }
}

fn exceeded(limit: Limit, limits: &Limits) -> String {
    let size = |bytes: u64| match bytes >> 20 {
        0 => format!("{} KiB", bytes >> 10),
        mebibytes => format!("{mebibytes} MiB"),
    };
    match limit {
        Limit::Time => format!("it ran longer than its time limit of {} s", limits.time.as_secs()),
        Limit::Memory => format!("it needed more than {} of memory", size(limits.memory)),
        Limit::Processes => format!("it started more than {} processes", limits.processes),
        Limit::Disk => format!("it filled its {} of disk", size(limits.disk)),
        Limit::Output => format!("it left more than {} of output", size(limits.output)),
        Limit::Log => "it printed more than its log can take".to_owned(),
    }
}
