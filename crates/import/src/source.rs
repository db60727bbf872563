//! The bundle's files: its manifest, and the folders and zips that the manifest names.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use bytes::Bytes;
use tallyard_competition::archive::{self, ArchiveError, Limits};
use tallyard_competition::{base_name, copies_are_answers, folder_of};
use tallyard_scorer::{Files, Problem};

use crate::manifest::Field;
use crate::names::listed;
use crate::report::Log;

const MAX_MANIFEST_BYTES: usize = 1 << 20;
/// How many zips deep a download is searched for gold, as `check` does.
const MAX_NESTING: usize = 3;

pub struct Source {
    files: Files,
    manifest: String,
    /// What the zips that the manifest names may still unpack to.
    allowance: Cell<Limits>,
    /// The same for zips that are only searched.
    search_allowance: Cell<Limits>,
    loaded: RefCell<HashMap<(String, Unwrapping), Rc<Resource>>>,
}

/// A folder, a zip's contents or a single file.
pub struct Resource {
    /// Where the bundle has it.
    pub path: String,
    pub files: Files,
    pub digest: String,
    /// For each file, a fingerprint of its words, or of those of each file inside it. Notes have none.
    pub contents: HashMap<String, Vec<u64>>,
    pub all_contents: HashSet<u64>,
}

/// Which of a resource's own folders is taken for its top.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unwrapping {
    Nothing,
    /// The folder with a `metadata` or `metadata.yaml` is the top.
    Program,
    /// As CodaLab's worker does: a folder at the top that has a `metadata` is the top.
    Worker,
}

pub enum Found {
    Resource(Rc<Resource>),
    /// A zip with no files.
    Empty,
    Missing,
    /// Why it cannot be unpacked.
    Damaged(String),
    /// It was refused.
    Unusable,
}

impl Source {
    pub fn open(bundle: &Files, limits: Limits) -> Result<Self, Problem> {
        let (mut files, allowance) = (bundle.clone(), Cell::new(limits));
        // Some sites put a download into one more zip.
        if let (1, Some((name, zip))) = (bundle.len(), bundle.iter().next())
            && is_zip(name)
        {
            files = unzip(zip, &allowance).map_err(|error| Problem::in_file(name, error.to_string()))?;
        }
        let manifest = manifest_among(&files)?;
        Ok(Self {
            files,
            manifest,
            allowance,
            search_allowance: Cell::new(limits),
            loaded: RefCell::default(),
        })
    }

    pub fn manifest_name(&self) -> &str {
        &self.manifest
    }

    pub fn manifest_text(&self, log: &Log) -> Result<String, Problem> {
        match self.files.get(&self.manifest).filter(|bytes| bytes.len() <= MAX_MANIFEST_BYTES) {
            Some(bytes) => Ok(text_of(&self.manifest, bytes, log)),
            None => Err(Problem::in_file(
                &self.manifest,
                format!("this has more than {} MiB", MAX_MANIFEST_BYTES >> 20),
            )),
        }
    }

    /// The files below a folder beside the manifest.
    pub fn folder(&self, name: &str) -> Files {
        self.files.inside(&format!("{}{name}", folder_of(&self.manifest)))
    }

    /// Whether the bundle has what the field names.
    pub fn has(&self, field: Field) -> bool {
        field.text().and_then(|written| self.find(written)).is_some()
    }

    fn find(&self, written: &str) -> Option<String> {
        self.candidates(written).find_map(|path| self.spelling(&path))
    }

    /// A single file, with its path.
    pub fn file(&self, written: &str) -> Option<(String, &Bytes)> {
        let path = self.find(written)?;
        self.files.get(&path).map(|bytes| (path, bytes))
    }

    /// Bundles are often built by a script, so that a repository has the folder in place of its zip, or has it
    /// further up than the manifest.
    fn candidates(&self, written: &str) -> impl Iterator<Item = String> {
        let parts = written.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
        let path = parts.collect::<Vec<_>>().join("/");
        let other = if is_zip(&path) { without_zip(&path).to_owned() } else { format!("{path}.zip") };
        let folders =
            self.manifest.rmatch_indices('/').map(|(slash, _)| &self.manifest[..=slash]).chain([""]);
        let folders = folders.take(if path.is_empty() { 0 } else { usize::MAX });
        folders.flat_map(move |folder| [format!("{folder}{path}"), format!("{folder}{other}")])
    }

    /// The bundle's own spelling of a file or folder, which may differ in letter case.
    fn spelling(&self, path: &str) -> Option<String> {
        let starts = self.files.names().filter_map(|name| {
            let (start, rest) = name.split_at_checked(path.len())?;
            ((rest.is_empty() || rest.starts_with('/')) && start.eq_ignore_ascii_case(path)).then_some(start)
        });
        starts.min_by_key(|start| *start != path).map(str::to_owned)
    }

    pub fn resource(&self, field: Field, unwrapping: Unwrapping) -> Found {
        let Some(written) = field.line_of_text() else { return Found::Unusable };
        let Some(path) = field.text().and_then(|whole| self.find(whole)) else {
            if !is_uuid(&written) {
                return Found::Missing;
            }
            field.refuse::<()>(format!(
                "{written} is the UUID of a dataset on the old server, which is not in the bundle; put its zip \
                 into the bundle and write the zip's name here, or make a dump that has files in place of keys"
            ));
            return Found::Unusable;
        };
        if let Some(known) = self.loaded.borrow().get(&(path.clone(), unwrapping)) {
            return Found::Resource(known.clone());
        }
        match self.load(&path, unwrapping) {
            Ok(files) => {
                let resource = Rc::new(self.described(&path, files));
                self.loaded.borrow_mut().insert((path, unwrapping), resource.clone());
                Found::Resource(resource)
            }
            Err(ArchiveError::Empty) => Found::Empty,
            Err(_)
                if self
                    .files
                    .get(&path)
                    .is_some_and(|bytes| bytes.starts_with(b"version https://git-lfs")) =>
            {
                Found::Damaged("it is only a Git LFS pointer; run `git lfs pull`".to_owned())
            }
            Err(error) => Found::Damaged(error.to_string()),
        }
    }

    fn load(&self, path: &str, unwrapping: Unwrapping) -> Result<Files, ArchiveError> {
        let files = match self.files.get(path) {
            Some(file) if file.is_empty() => return Err(ArchiveError::Empty),
            Some(zip) if is_zip(path) => unzip(zip, &self.allowance)?,
            Some(file) => Files::from_iter([(base_name(path).to_owned(), file.clone())]),
            None => self.files.inside(path),
        };
        let is_descriptor = |name: &&str| match unwrapping {
            Unwrapping::Nothing => false,
            Unwrapping::Program => matches!(base_name(name), "metadata" | "metadata.yaml"),
            Unwrapping::Worker => base_name(name) == "metadata" && name.matches('/').count() <= 1,
        };
        let descriptor = files.names().filter(is_descriptor).min_by_key(|name| name.matches('/').count());
        Ok(files.inside(descriptor.map_or("", folder_of).trim_end_matches('/')))
    }

    pub fn described(&self, path: &str, files: Files) -> Resource {
        let contents: HashMap<_, _> =
            files.iter().map(|(name, bytes)| (name.to_owned(), self.fingerprints(name, bytes, 0))).collect();
        let all_contents = contents.values().flatten().copied().collect();
        Resource { path: path.to_owned(), digest: archive::digest(&files), files, contents, all_contents }
    }

    fn fingerprints(&self, name: &str, bytes: &Bytes, nesting: usize) -> Vec<u64> {
        if is_zip(name)
            && nesting < MAX_NESTING
            && let Ok(inner) = unzip(bytes, &self.search_allowance)
        {
            return inner
                .iter()
                .flat_map(|(name, bytes)| self.fingerprints(name, bytes, nesting + 1))
                .collect();
        }
        let stem = base_name(name).split('.').next().unwrap_or_default().to_ascii_lowercase();
        if matches!(stem.as_str(), "readme" | "license" | "licence" | "metadata")
            || bytes.trim_ascii().is_empty()
        {
            return Vec::new();
        }
        // By lines, so that a copy with other line ends is found.
        let mut hasher = DefaultHasher::new();
        for line in bytes.trim_ascii().split(|&byte| byte == b'\n') {
            hasher.write(line.trim_ascii());
            hasher.write_u8(b'\n');
        }
        vec![hasher.finish()]
    }
}

impl Resource {
    /// Whether this gives the gold's answers away, by the rule of `check`. Most of a few files, of which `check` only
    /// warns, count too: a file that was withheld is soon moved back, and one that was offered stays known.
    pub fn holds(&self, gold: &Resource) -> bool {
        let files =
            gold.contents.iter().filter(|(_, contents)| !contents.is_empty()).map(|(name, contents)| {
                (name.as_str(), contents.iter().all(|content| self.all_contents.contains(content)))
            });
        copies_are_answers(files, &[])
            || gold.all_contents.intersection(&self.all_contents).count() * 2 > gold.all_contents.len()
    }

    /// Whether the platforms would have run this as a submission.
    pub fn has_command(&self) -> bool {
        let descriptors = ["metadata", "metadata.yaml"].into_iter().filter_map(|name| self.files.get(name));
        descriptors
            .flat_map(|text| text.split(|&byte| byte == b'\n'))
            .any(|line| line.starts_with(b"command:"))
    }

    pub fn name(&self) -> &str {
        without_zip(base_name(&self.path))
    }
}

/// `competition.yaml`, or else the manifest under another name, as CodaLab takes it.
fn manifest_among(files: &Files) -> Result<String, Problem> {
    let preference = |name: &str| {
        let base = base_name(name).to_ascii_lowercase();
        let stem =
            base.strip_suffix(".yaml").or(base.strip_suffix(".yml")).filter(|stem| *stem != "metadata")?;
        Some((stem != "competition", name.matches('/').count(), !base.ends_with(".yaml")))
    };
    let best = files.names().filter_map(preference).min();
    match files.names().filter(|name| best.is_some() && preference(name) == best).collect::<Vec<_>>()[..] {
        [manifest] => Ok(manifest.to_owned()),
        [] => Err(Problem::new(format!(
            "there is no competition.yaml, so this is no CodaLab or Codabench bundle; found {}",
            listed(files.names())
        ))),
        ref several => Err(Problem::new(format!(
            "there are several manifests ({}); import the folder with the one competition.yaml",
            listed(several.iter().copied())
        ))),
    }
}

fn unzip(zip: &Bytes, allowance: &Cell<Limits>) -> Result<Files, ArchiveError> {
    let mut left = allowance.get();
    let files = archive::read_zip(zip.clone(), &left)?;
    left.max_entries -= files.len();
    left.max_unpacked_bytes -= files.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
    allowance.set(left);
    Ok(files)
}

pub fn text_of(name: &str, bytes: &[u8], log: &Log) -> String {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        let advice = "mend them, or save it as UTF-8 and import again";
        log.decide(
            None,
            format!("{name:?} is not UTF-8, so from line {line} on some letters became \u{fffd}; {advice}."),
        );
    }
    text.into_owned()
}

fn without_zip(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("zip"))
        .map_or(path, |(stem, _)| stem)
}

fn is_zip(path: &str) -> bool {
    without_zip(path).len() < path.len()
}

fn is_uuid(text: &str) -> bool {
    let digits = text.replace('-', "");
    digits.len() == 32 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
