//! A set of files in memory.

use std::collections::BTreeMap;

use bytes::Bytes;

/// Files by their relative, `/`-separated paths, in sorted order. A clone shares the contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<String, Bytes>);

impl Files {
    /// Adds a file, replacing any of the same name.
    pub fn insert(&mut self, name: impl Into<String>, bytes: impl Into<Bytes>) {
        self.0.insert(name.into(), bytes.into());
    }

    pub fn get(&self, name: &str) -> Option<&Bytes> {
        self.0.get(name)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<(&str, &Bytes)> {
        self.0.get_key_value(name).map(|(name, bytes)| (name.as_str(), bytes))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Bytes)> + Clone {
        self.0.iter().map(|(name, bytes)| (name.as_str(), bytes))
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.keys().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files whose names pass the test.
    pub fn filter(&self, mut keep: impl FnMut(&str) -> bool) -> Files {
        self.iter()
            .filter(|(name, _)| keep(name))
            .map(|(name, bytes)| (name.to_owned(), bytes.clone()))
            .collect()
    }

    /// The folders that hold all the files, outermost first.
    pub fn wrappers(&self) -> impl Iterator<Item = &str> {
        let first = self.names().next().unwrap_or_default();
        let slashes = first.match_indices('/').map(|(slash, _)| slash);
        slashes
            .take_while(move |&slash| self.names().all(|name| name.starts_with(&first[..=slash])))
            .map(move |slash| &first[..slash])
    }

    /// The files in a folder, named from there. An empty name is the top.
    pub fn inside(&self, folder: &str) -> Files {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.iter()
            .filter_map(|(name, bytes)| Some((name.strip_prefix(&prefix)?.to_owned(), bytes.clone())))
            .collect()
    }
}

impl FromIterator<(String, Bytes)> for Files {
    fn from_iter<I: IntoIterator<Item = (String, Bytes)>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

/// The last part of a path.
pub fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A path without its extension.
pub(crate) fn stem(path: &str) -> &str {
    let extension = base_name(path).rsplit_once('.').map_or(0, |(_, extension)| extension.len() + 1);
    &path[..path.len() - extension]
}
