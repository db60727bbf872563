//! Makes a runtime's programs work in the sandbox.

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use super::view::View;
use crate::{Error, Runtime};

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const PYTHONS: [&str; 2] = ["python3", "python"];
const ALIASES: &str = "/run/aliases";

/// Left alone, each of these libraries starts a thread or process for every core of the host.
const POOL_SIZES: [&str; 8] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "PYTHON_CPU_COUNT",
];
const LARGEST_POOL: usize = 4;

pub(super) struct Software {
    /// As `NAME=value`.
    pub(super) environment: Vec<String>,
    /// Small files that programs expect of a system.
    pub(super) files: Vec<(String, String)>,
}

impl Software {
    pub(super) fn show(runtime: &Runtime, view: &mut View) -> Result<Software, Error> {
        let mut own_programs = None;
        if let Some(folder) = &runtime.folder {
            let unusable =
                |cause| Error::Runtime { name: runtime.name.clone(), folder: folder.clone(), cause };
            own_programs = Some(show_folder(folder, view).map_err(unusable)?.join("bin"));
        }
        let own_programs = own_programs.iter().map(|folder| folder.to_string_lossy().into_owned());
        let search_path: Vec<_> =
            own_programs.chain([ALIASES.to_owned()]).chain(SYSTEM_PATH.map(String::from)).collect();

        let pool = thread::available_parallelism().map_or(1, usize::from).min(LARGEST_POOL);
        let mut environment = vec![format!("PATH={}", search_path.join(":"))];
        environment.extend(["HOME=/tmp", "TMPDIR=/tmp", "LANG=C.UTF-8", "TZ=UTC"].map(String::from));
        environment.extend(POOL_SIZES.map(|name| format!("{name}={pool}")));

        let nobody = super::NOBODY;
        let mut files = vec![
            ("/etc/passwd".to_owned(), format!("nobody:x:{nobody}:{nobody}::/tmp:/bin/sh\n")),
            ("/etc/group".to_owned(), format!("nogroup:x:{nobody}:\n")),
            ("/etc/hosts".to_owned(), "127.0.0.1 localhost sandbox\n".to_owned()),
        ];
        files.extend(python_alias(&search_path, view));
        Ok(Software { environment, files })
    }
}

/// Shows the folder and, if it is a virtual environment, the Python that it was made from.
fn show_folder(folder: &Path, view: &mut View) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    fs::read_dir(&folder)?;
    let folder = view.show(&folder).ok_or(io::ErrorKind::NotFound)?;
    let Ok(settings) = fs::read_to_string(folder.join("pyvenv.cfg")) else { return Ok(folder) };

    let mut settings = settings.lines().filter_map(|line| line.split_once('='));
    let home = settings.find(|(key, _)| key.trim() == "home").map(|(_, value)| PathBuf::from(value.trim()));
    for programs in home.into_iter().filter(|home| home.is_absolute()).chain([folder.join("bin")]) {
        for name in PYTHONS {
            let interpreter = view.follow(&programs.join(name));
            if let Some(prefix) = interpreter.as_deref().and_then(|file| file.ancestors().nth(2)) {
                view.show_software(prefix);
            }
        }
    }
    Ok(folder)
}

/// Gives the first Python on the path its other name too. It is a script, because a link from
/// another folder would lose the virtual environment.
fn python_alias(search_path: &[String], view: &View) -> Option<(String, String)> {
    let works = |folder: &str, name: &str| {
        Path::new(folder).join(name).canonicalize().is_ok_and(|real| view.shows(&real))
    };
    let (folder, present) = search_path
        .iter()
        .find_map(|folder| Some((folder, PYTHONS.into_iter().find(|name| works(folder, name))?)))?;
    let missing = PYTHONS.into_iter().find(|name| !works(folder, name))?;
    let quoted = folder.replace('\'', r"'\''");
    Some((format!("{ALIASES}/{missing}"), format!("#!/bin/sh\nexec '{quoted}/{present}' \"$@\"\n")))
}
