//! Which of the host's files a program sees. All are read-only, and at their own paths.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

/// Shown from `/`, `/usr` and `/usr/local`. The rest of `/usr` is where applications keep their own
/// sources, settings and data.
const SOFTWARE: [&str; 7] = ["bin", "sbin", "lib", "lib64", "libexec", "share", "include"];

/// What the loader and the interpreters of Linux distributions need from `/etc`.
const SETTINGS: [&str; 6] = ["alternatives", "fonts", "ld.so.cache", "matplotlibrc", "perl", "R"];
const VERSIONED_SETTINGS: [&str; 3] = ["java", "ld-musl-", "python"];

const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

enum Entry {
    Shown,
    Link(PathBuf),
    Hidden,
}

/// Keyed by paths without links in them, whose order puts a folder before its content.
pub(super) struct View(BTreeMap<PathBuf, Entry>);

impl View {
    pub(super) fn of_system() -> View {
        let mut view = View(BTreeMap::new());
        for prefix in ["/usr", "/usr/local", "/"] {
            view.show_software(Path::new(prefix));
        }
        for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if SETTINGS.contains(&&*name) || VERSIONED_SETTINGS.iter().any(|start| name.starts_with(start)) {
                view.show(&entry.path());
            }
        }
        view
    }

    /// Shows what is installed under `prefix` and no more, since a prefix may be a home folder.
    pub(super) fn show_software(&mut self, prefix: &Path) {
        for folder in SOFTWARE {
            self.show(&prefix.join(folder));
        }
    }

    /// Shows `path` if it exists, with the links that lead there, and returns where they lead.
    pub(super) fn show(&mut self, path: &Path) -> Option<PathBuf> {
        let real = self.follow(path)?;
        self.0.insert(real.clone(), Entry::Shown);
        Some(real)
    }

    /// Copies the links on the way to `path`, without the folders that they stand in.
    pub(super) fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Some((link, target, onward)) = first_link(&path) else { break };
            self.0.insert(link, Entry::Link(target));
            path = onward;
        }
        Some(real)
    }

    pub(super) fn hide(&mut self, secrets: &[PathBuf]) {
        for secret in secrets.iter().filter_map(|secret| secret.canonicalize().ok()) {
            if self.shows(&secret) {
                self.0.insert(secret, Entry::Hidden);
            }
        }
    }

    /// Whether the host's file at this link-free path is in sight.
    pub(super) fn shows(&self, real: &Path) -> bool {
        matches!(real.ancestors().find_map(|folder| self.0.get(folder)), Some(Entry::Shown))
    }

    /// Describes the file system to bubblewrap. All that is writable is one `tmpfs` of `size` bytes.
    pub(super) fn describe(&self, size: u64, bubblewrap: &mut Command) {
        bubblewrap.args(["--size", &size.to_string(), "--tmpfs", "/", "--proc", "/proc", "--dir", "/dev"]);
        // Bubblewrap's own /dev would be a second writable file system, without a size.
        for device in DEVICES {
            bubblewrap.args(["--dev-bind", device, device]);
        }
        bubblewrap.args(["--symlink", "/proc/self/fd", "/dev/fd"]);
        for (number, name) in ["stdin", "stdout", "stderr"].iter().enumerate() {
            bubblewrap.args(["--symlink", &format!("fd/{number}"), &format!("/dev/{name}")]);
        }

        let mut made = BTreeSet::new();
        let mut covers = Vec::new();
        for (path, entry) in &self.0 {
            let Some(parent) = path.parent() else { continue };
            if !self.shows(parent) {
                // Folders that bubblewrap makes unasked are closed to other users.
                if made.insert(parent) {
                    bubblewrap.arg("--dir").arg(parent);
                }
            } else if !matches!(entry, Entry::Hidden) {
                continue;
            }
            match entry {
                Entry::Shown => bubblewrap.arg("--ro-bind").args([path, path]),
                Entry::Link(target) => bubblewrap.arg("--symlink").args([target, path]),
                Entry::Hidden if path.is_dir() => {
                    covers.push(path);
                    bubblewrap.arg("--tmpfs").arg(path)
                }
                Entry::Hidden => bubblewrap.args(["--ro-bind", "/dev/null"]).arg(path),
            };
        }
        // Last, because a runtime may have to be mounted within a hidden folder.
        for cover in covers {
            bubblewrap.arg("--remount-ro").arg(cover);
        }
    }
}

/// The first link in an absolute path, its target, and the path with that link replaced.
fn first_link(path: &Path) -> Option<(PathBuf, PathBuf, PathBuf)> {
    let mut walked = PathBuf::new();
    let mut rest = path.components();
    while let Some(component) = rest.next() {
        if component == Component::ParentDir {
            walked.pop();
            continue;
        }
        let next = walked.join(component);
        if let Ok(target) = next.read_link() {
            let onward = walked.join(&target).join(rest);
            return Some((next, target, onward));
        }
        walked = next;
    }
    None
}
