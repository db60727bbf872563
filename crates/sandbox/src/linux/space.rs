//! The sandbox's one writable file system, reached from outside through a handle on its root.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::fchown;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{self, Dir, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::NOBODY;
use super::runtime::Software;
use crate::{Job, Limits};

/// Room past the limit, so that the watch sees it passed before the program meets a full disk and
/// clears up.
const MARGIN: u64 = 64 << 20;

/// A file takes up whole pages, and this is the largest in common use.
const PAGE: u64 = 64 << 10;

type Files = Vec<(String, Vec<u8>)>;

/// The size to give the file system. It takes memory only for what it holds.
pub(super) fn capacity(job: &Job<'_>) -> u64 {
    let brought: u64 = job.files.iter().map(|(_, content)| content.len() as u64 + PAGE).sum();
    job.limits.disk.saturating_add(brought + MARGIN).min(u64::MAX / 4)
}

pub(super) struct Space {
    root: File,
    as_root: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) bytes: u64,
    pub(super) files: u64,
}

impl Space {
    /// Lays out the job's folders and files. Paths that cannot be are [`ErrorKind::InvalidInput`].
    pub(super) fn furnish(
        root: File,
        job: &Job<'_>,
        software: &Software,
        as_root: bool,
    ) -> io::Result<Space> {
        let space = Space { root, as_root };
        space.hand_over(&space.root)?;
        let mut made = HashSet::new();

        let folders = job.folders.iter().map(String::as_str);
        for folder in ["/tmp", "/dev/shm", job.working_directory, job.collect].into_iter().chain(folders) {
            space.make_folders(beneath(folder)?, &mut made).map_err(|error| blame(folder, error))?;
        }
        let system = software.files.iter().map(|(path, text)| (path, text.as_bytes()));
        for (path, content) in system.chain(job.files.iter().map(|(path, content)| (path, *content))) {
            space.write(beneath(path)?, content, &mut made).map_err(|error| blame(path, error))?;
        }
        Ok(space)
    }

    fn write<'a>(&self, path: &'a Path, content: &[u8], made: &mut HashSet<&'a Path>) -> io::Result<()> {
        self.make_folders(path.parent().unwrap_or(path), made)?;
        let mut file = self.open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC)?;
        self.hand_over(&file)?;
        file.write_all(content)
    }

    fn make_folders<'a>(&self, path: &'a Path, made: &mut HashSet<&'a Path>) -> io::Result<()> {
        let missing: Vec<_> = path.ancestors().take_while(|folder| made.insert(folder)).collect();
        for folder in missing.into_iter().rev() {
            let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { continue };
            match fs::mkdirat(self.open(parent, OFlags::DIRECTORY)?, name, Mode::RWXU) {
                Ok(()) | Err(Errno::EXIST) => self.hand_over(&self.open(folder, OFlags::DIRECTORY)?)?,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Makes a file the program's own, and executable, since archives lose that mark.
    fn hand_over(&self, file: &File) -> io::Result<()> {
        fs::fchmod(file, Mode::from_raw_mode(0o755))?;
        if self.as_root { fchown(file, Some(NOBODY), Some(NOBODY)) } else { Ok(()) }
    }

    /// Follows no link, leaves the file system by no way, and waits for no writer.
    fn open(&self, path: &Path, flags: OFlags) -> Result<File, Errno> {
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS | ResolveFlags::NO_XDEV;
        let flags = flags | OFlags::CLOEXEC | OFlags::NONBLOCK;
        fs::openat2(&self.root, Path::new(".").join(path), flags, Mode::empty(), resolve).map(File::from)
    }

    /// The sandbox's `/proc`, which lists its own processes only.
    pub(super) fn processes(&self) -> io::Result<File> {
        Ok(fs::openat(&self.root, "proc", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?.into())
    }

    /// Counts deleted files too, while they are open.
    pub(super) fn stored(&self) -> io::Result<Stored> {
        let counts = fs::fstatvfs(&self.root)?;
        let bytes = counts.f_blocks.saturating_sub(counts.f_bfree) * counts.f_frsize;
        Ok(Stored { bytes, files: counts.f_files.saturating_sub(counts.f_ffree) })
    }

    /// The regular files under `folder`, or `None` if they are too large, too many or too deep.
    /// No process of the sandbox may be left.
    pub(super) fn collect(&self, folder: &str, mut room: u64) -> io::Result<Option<Files>> {
        let top = beneath(folder)?;
        let mut files = Vec::new();
        let mut entries = 0;
        let mut waiting = vec![(PathBuf::new(), OFlags::DIRECTORY)];
        while let Some((name, flags)) = waiting.pop() {
            let mut file = match self.open(&top.join(&name), flags) {
                Ok(file) => file,
                Err(Errno::NAMETOOLONG) => return Ok(None),
                // The program removed it, closed it, or put something else in its place.
                Err(Errno::NOENT | Errno::ACCESS | Errno::NOTDIR | Errno::LOOP | Errno::XDEV) => continue,
                Err(error) => return Err(error.into()),
            };
            if flags != OFlags::DIRECTORY {
                let Some(left) = room.checked_sub(file.metadata()?.len()) else { return Ok(None) };
                room = left;
                let mut content = Vec::new();
                file.read_to_end(&mut content)?;
                files.push((name.to_string_lossy().into_owned(), content));
                continue;
            }
            for entry in Dir::new(file)? {
                let entry = entry?;
                let own_name = OsStr::from_bytes(entry.file_name().to_bytes());
                if own_name == "." || own_name == ".." {
                    continue;
                }
                entries += 1;
                if entries > Limits::OUTPUT_FILES {
                    return Ok(None);
                }
                match entry.file_type() {
                    FileType::Directory => waiting.push((name.join(own_name), OFlags::DIRECTORY)),
                    FileType::RegularFile => waiting.push((name.join(own_name), OFlags::RDONLY)),
                    _ => {}
                }
            }
        }
        files.sort();
        Ok(Some(files))
    }
}

/// A path of the sandbox, named from its root.
fn beneath(path: &str) -> io::Result<&Path> {
    let plain = |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    let refusal = || io::Error::new(ErrorKind::InvalidInput, format!("{path} is not a plain absolute path"));
    Path::new(path).strip_prefix("/").ok().filter(plain).ok_or_else(refusal)
}

/// Tells the errors that a path itself causes from those of the host.
fn blame(path: &str, error: io::Error) -> io::Error {
    let cause = match Errno::from_io_error(&error) {
        Some(Errno::NOTDIR | Errno::ISDIR) => "a file and a folder have the same name",
        Some(Errno::NAMETOOLONG | Errno::INVAL) => "no file can have this name",
        Some(Errno::XDEV | Errno::LOOP | Errno::ROFS) => "the system or the runtime is there",
        _ => return error,
    };
    io::Error::new(ErrorKind::InvalidInput, format!("{path} cannot be made: {cause}"))
}
