//! `tallyard import`: from a CodaLab or Codabench bundle to a competition's folder.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use tallyard_import::{Imported, Options};

use super::folder::{self, CheckArgs};
use super::programs::ProgramArgs;
use super::score::inputs;
use super::terminal::print;

const REPORT_FILE: &str = "import-report.txt";

#[derive(clap::Args)]
pub struct Args {
    /// The zip or folder with competition.yaml
    bundle: PathBuf,
    /// A new or empty folder
    dir: PathBuf,
    /// The competition's name in addresses [default: made from its title]
    #[arg(long)]
    slug: Option<String>,
    /// Take a bundle that runs participants' code, as one whose participants send predictions
    #[arg(long)]
    results_only: bool,
    #[command(flatten)]
    programs: ProgramArgs,
}

pub fn run(Args { bundle, dir, slug, results_only, programs }: Args) -> anyhow::Result<ExitCode> {
    // Files that are there already could end up among the downloads or the gold.
    let is_new = !dir.exists() || dir.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_new, "{} is not an empty folder, so nothing was written; name a new one", dir.display());

    let options = Options { slug, results_only, ..Options::at(jiff::Timestamp::now()) };
    let Imported { slug, mut files, report } = tallyard_import::import(&inputs::read(&bundle)?, &options)
        .map_err(|problems| anyhow!("{} was not imported:\n{problems}", bundle.display()))?;
    files.insert(REPORT_FILE, report.to_string());
    folder::write_new(&dir, &files)?;
    print(&format!(
        "{report}\nWrote the {} competition \"{slug}\" to {}, with this report as {REPORT_FILE}. Its check:\n",
        report.platform,
        dir.display(),
    ))?;
    folder::check(CheckArgs { dir, programs })
}
