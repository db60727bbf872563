//! Systems other than Linux, where no sandbox can be made.

use std::path::PathBuf;

use crate::{Error, Job, Run, Unavailable};

#[derive(Clone, Debug)]
pub(crate) enum Confinement {}

impl Confinement {
    pub(crate) fn probe() -> Result<Self, Unavailable> {
        Err(Unavailable::NotLinux)
    }

    pub(crate) fn run(&self, _job: &Job<'_>, _secret_folders: &[PathBuf]) -> Result<Run, Error> {
        match *self {}
    }
}
