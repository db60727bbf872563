//! Where scoring programs can run: in this process, or in a worker that has said so.

use std::path::PathBuf;

use tallyard_competition::Definition;
use tallyard_sandbox::{Limits, Runtime, Sandbox};
use tallyard_scorer::program::{Runner, UnknownRuntime};
use tokio::sync::OnceCell;

use crate::app::{App, cores};
use crate::error::{Error, Fault, Result};
use crate::store::runtimes::{self, Offer};

/// What the operator allows the scoring programs of one process.
#[derive(Clone, Debug)]
pub struct ProgramSettings {
    pub runtimes: Vec<Runtime>,
    pub limits: Limits,
    /// How many run at once. With 0, this process runs none.
    pub slots: usize,
}

/// The outcome of the sandbox's self-test, once someone has needed it.
#[derive(Default)]
pub struct Probe(OnceCell<Result<Runner, String>>);

impl Default for ProgramSettings {
    fn default() -> Self {
        Self { runtimes: Vec::new(), limits: Limits::default(), slots: (cores() / 2).max(1) }
    }
}

impl ProgramSettings {
    /// Tests the sandbox. The error tells the operator what to do.
    pub fn runner(&self, secret_folders: &[PathBuf]) -> Result<Runner, String> {
        if self.slots == 0 {
            return Err("scoring programs are turned off by --program-slots 0".to_owned());
        }
        let sandbox = Sandbox::probe().map_err(|unavailable| unavailable.to_string())?;
        Ok(Runner {
            sandbox: sandbox.hiding(secret_folders),
            runtimes: self.runtimes.clone(),
            limits: self.limits,
        })
    }
}

/// This process's runner, or why it has none.
pub async fn runner(app: &App) -> Result<&Runner, &str> {
    let probe = async || {
        let settings = app.settings.clone();
        let store =
            settings.storage_url.and_then(|url| url.parse::<reqwest::Url>().ok()?.to_file_path().ok());
        let data = std::path::absolute(&settings.data).unwrap_or(settings.data);
        let secret: Vec<PathBuf> = store.into_iter().chain([data]).collect();
        let tested = tokio::task::spawn_blocking(move || settings.programs.runner(&secret)).await;
        tested.unwrap_or_else(|error| Err(format!("the sandbox's self-test failed: {error}")))
    };
    app.probe.0.get_or_init(probe).await.as_ref().map_err(String::as_str)
}

pub fn offers(runner: &Runner) -> Vec<Offer> {
    let seconds = runner.limits.time.as_secs().try_into().unwrap_or(i64::MAX);
    runner.runtime_names().into_iter().map(|name| Offer { name, seconds }).collect()
}

/// Refuses a competition with a program that nothing could run, and warns of time limits that will not hold.
pub(super) async fn ensure_runnable(app: &App, definition: &Definition) -> Result<Vec<Fault>> {
    let programs =
        definition.subtasks.iter().filter_map(|subtask| Some((&subtask.id, subtask.scorer.program()?)));
    let programs: Vec<_> = programs.collect();
    if programs.is_empty() {
        return Ok(Vec::new());
    }
    let mut offered = runtimes::offered(&mut app.db.read(), app.now()).await?;
    match runner(app).await {
        Ok(runner) => offered.extend(offers(runner)),
        Err(cause) if offered.is_empty() => {
            let detail = format!(
                "The competition was not saved, because this server cannot run its scoring program: {cause}. \
                 The built-in scorers work without that."
            );
            return Err(Error::invalid("sandbox_unavailable", detail));
        }
        Err(_) => {}
    }
    let mut warnings = Vec::new();
    for (subtask, program) in programs {
        let fitting = offered.iter().filter(|offer| offer.name == program.runtime);
        let Some(seconds) = fitting.map(|offer| offer.seconds).min() else {
            let mut known: Vec<String> = offered.iter().map(|offer| offer.name.clone()).collect();
            known.sort();
            known.dedup();
            let unknown = UnknownRuntime { wanted: program.runtime.clone(), known };
            let detail = format!(
                "The competition was not saved. For subtask \"{subtask}\", {unknown}. The server's operator adds \
                 one with --runtime NAME=FOLDER."
            );
            return Err(Error::invalid("unknown_runtime", detail));
        };
        if program.time_limit.as_secs() > seconds.unsigned_abs() {
            let message =
                format!("this server stops a program after {seconds} s, which is before its `time_limit`");
            warnings.push(Fault::new(Some(subtask), message));
        }
    }
    Ok(warnings)
}
