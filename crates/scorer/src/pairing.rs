//! Finds the prediction file for each gold file.

use bytes::Bytes;
use foldhash::HashSet;

use crate::problem::{Findings, Severity};
use crate::{Files, Problem, nearest};

/// What a kind does about a file that is absent, and about one that has no gold file.
#[derive(Clone, Copy)]
pub(crate) struct FileRules {
    pub missing: Severity,
    pub unknown: Severity,
}

impl FileRules {
    /// Every file is needed, and others are ignored with a warning.
    pub const ALL_NEEDED: Self = Self { missing: Severity::Refuse, unknown: Severity::Warn };
}

/// For each expected name, the prediction's file under its own name. With one expected file, a lone file of
/// any name is it. A prediction that has none of the expected files is always refused.
pub(crate) fn pair_files<'a>(
    expected: &[impl AsRef<str>],
    prediction: &'a Files,
    rules: FileRules,
    findings: &mut Findings,
) -> Vec<Option<(&'a str, &'a Bytes)>> {
    if expected.len() == 1 && prediction.len() == 1 {
        return vec![prediction.iter().next()];
    }
    let names = || expected.iter().map(AsRef::as_ref);
    let pairs: Vec<_> = names().map(|name| prediction.entry(name)).collect();
    let severity = if pairs.iter().all(Option::is_none) { Severity::Refuse } else { rules.missing };
    let absent: Vec<&str> = names().filter(|name| prediction.get(name).is_none()).collect();
    for name in &absent {
        findings.of(severity).push_with(|| match severity {
            Severity::Refuse => Problem::in_file(name, "this file is missing"),
            Severity::Warn => Problem::in_file(name, "this file is missing, so its items count as missed"),
        });
    }
    let known: HashSet<&str> = names().collect();
    for name in prediction.names().filter(|name| !known.contains(name)) {
        findings.of(rules.unknown).push_with(|| {
            let outcome = if rules.unknown == Severity::Warn { ", so it is ignored" } else { "" };
            let near = nearest(name, absent.iter().copied().take(1000));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            Problem::in_file(name, format!("no file of this name is expected{outcome}{hint}"))
        });
    }
    pairs
}
