//! One upload, divided among the subtasks of a phase.
//!
//! Evidence counts in this order: the gold's own file names; a folder or file named after the
//! subtask, or its `files` pattern; and being the only subtask that the file could be for. A scoring
//! program takes the whole upload, unless it expects names.

use std::collections::{HashMap, HashSet};

use tallyard_scorer::{Files, Gold, Problem, Problems};

use super::program::Upload;
use super::search::{self, Found, Names, Rivals};
use crate::wording::{quoted, some_of, suggestion};
use crate::{Subtask, paths};

/// A subtask that an upload may be for, with its gold in the phase.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub subtask: &'a Subtask,
    pub gold: &'a Gold,
}

/// What an upload holds. With any problem, the upload is to be refused whole.
#[derive(Debug, Default)]
pub struct Routing {
    /// Each subtask's id, and its files under the gold's names. A single file keeps its own
    /// extension where that tells the scorer its format.
    pub parts: Vec<(String, Files)>,
    /// The files that are in no part.
    pub ignored: Vec<String>,
    pub problems: Problems,
}

/// Divides an upload among the targets, or takes from it just the subtask named by `only`.
pub fn route(upload: &Files, targets: &[Target], only: Option<&str>) -> Routing {
    let mut routing = Routing::default();
    let ids: Vec<&str> = targets.iter().map(|target| target.subtask.id.as_str()).collect();
    if let Some(only) = only.filter(|only| !ids.contains(only)) {
        let message = format!("this phase has no subtask {}; {}", quoted(only), suggestion(only, &ids));
        routing.problems.push(Problem::new(message));
        return routing;
    }

    let sent: Vec<&str> = upload.names().collect();
    let (mut programs, natives): (Vec<Target>, Vec<Target>) =
        targets.iter().partition(|target| target.subtask.program.is_some());
    programs.retain(|target| only.is_none_or(|only| only == target.subtask.id));
    let owners = if programs.is_empty() { Owners::new() } else { owners_beside_programs(targets, &sent) };
    let (whole, ambiguities) = give_to_programs(upload, &owners, targets, only);
    let for_programs: Vec<String> = programs.iter().flat_map(|target| target.gold.expected_files()).collect();
    let for_programs = Names::new(&for_programs);

    let is_only_for_programs = |owners: &Vec<usize>| {
        !owners.is_empty() && owners.iter().all(|&owner| targets[owner].subtask.program.is_some())
    };
    let mut for_natives = sent.clone();
    for_natives.retain(|path| !owners.get(path).is_some_and(is_only_for_programs));
    let mut claims = claim_by_name(upload, &for_natives, &natives);
    let mut unclaimed = without_claimed(&sent, &claims);
    unclaimed.retain(|path| for_programs.find(path).is_none());
    claim_by_hint(&mut claims, &unclaimed, only);
    let unclaimed = without_claimed(&sent, &claims);
    claims.retain(|claim| only.is_none_or(|only| only == claim.subtask.id));
    if whole.is_empty() {
        claim_by_elimination(&mut claims, &unclaimed);
    }

    routing.problems = claims
        .iter()
        .filter_map(|claim| claim.fault.clone())
        .chain(contested(&claims))
        .chain(ambiguities)
        .collect();
    if whole.is_empty() {
        if routing.problems.is_empty() && claims.iter().all(Claim::is_empty) {
            claims.extend(programs.iter().map(Claim::new));
            routing.problems = nothing_matches(&claims, &sent);
        }
        routing.ignored = without_claimed(&sent, &claims).into_iter().map(str::to_owned).collect();
    }
    routing.parts = (claims.iter().filter(|claim| !claim.found.is_empty()))
        .map(|claim| (claim.subtask.id.clone(), search::gather(upload, &claim.found)))
        .chain(whole)
        .collect();
    routing.parts.sort_by_key(|(id, _)| ids.iter().position(|known| known == id));
    routing
}

/// For each file, the positions of the subtasks that expect its name.
type Owners<'a> = HashMap<&'a str, Vec<usize>>;

/// A program has no pattern for its files, so a folder reserves for it just the names that it expects.
fn owners_beside_programs<'a>(targets: &[Target], sent: &[&'a str]) -> Owners<'a> {
    let claims: Vec<Claim> = targets.iter().map(Claim::new).collect();
    owners(&claims, sent, |claim, _, wrapper| wrapper.is_some_and(|it| claim.is_named_in(it)))
}

/// Each program's part, and why others have none.
fn give_to_programs(
    upload: &Files,
    owners: &Owners,
    targets: &[Target],
    only: Option<&str>,
) -> (Vec<(String, Files)>, Vec<Problem>) {
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    if targets.iter().all(|target| target.subtask.program.is_none()) {
        return (parts, problems);
    }
    let (upload, is_alone) = (Upload::new(upload), only.is_some() || targets.len() == 1);
    for (position, Target { subtask, .. }) in targets.iter().enumerate() {
        let Some(program) = subtask.scorer.program().filter(|_| only.is_none_or(|only| only == subtask.id))
        else {
            continue;
        };
        let is_anothers = |path: &str| {
            owners.get(path).is_some_and(|owners| !owners.is_empty() && !owners.contains(&position))
        };
        match upload.for_program(program, is_alone, is_anothers) {
            Ok(files) => parts.extend(files.map(|files| (subtask.id.clone(), files))),
            Err(rivals) => problems.push(ambiguity(subtask, some_of(rivals))),
        }
    }
    (parts, problems)
}

fn ambiguity(subtask: &Subtask, rivals: String) -> Problem {
    Problem::new(format!(
        "subtask {}: more than one file could be the prediction ({rivals}); send only the one that should count",
        quoted(&subtask.id),
    ))
}

/// What one subtask takes from the upload.
struct Claim<'a> {
    subtask: &'a Subtask,
    expected: Vec<String>,
    found: Found<'a>,
    fault: Option<Problem>,
}

impl<'a> Claim<'a> {
    fn new(Target { subtask, gold }: &Target<'a>) -> Self {
        Self { subtask, expected: gold.expected_files(), found: Found::new(), fault: None }
    }

    fn is_empty(&self) -> bool {
        self.found.is_empty() && self.fault.is_none()
    }

    fn is_single(&self) -> bool {
        self.expected.len() == 1
    }

    /// Whether the file, or a folder above it, is named after the subtask.
    fn is_named_in(&self, path: &str) -> bool {
        let mut parts = paths::folder_of(path).split('/').chain([paths::stem(path)]);
        parts.any(|part| part.eq_ignore_ascii_case(&self.subtask.id))
    }

    fn fits_pattern(&self, path: &str) -> bool {
        paths::folders_above(path).any(|folder| self.subtask.files.matches(&path[folder.len()..]))
    }

    fn refuse_rivals(&mut self, Rivals(rivals): Rivals) {
        self.fault = Some(ambiguity(self.subtask, some_of(rivals)));
    }

    fn take_lone_file(&mut self, candidates: &[&'a str]) {
        match search::lone_file(&self.subtask.scorer, candidates) {
            Ok(None) => {}
            Ok(Some(path)) => {
                let name = &self.expected[0];
                let own_format =
                    format!("{}{}.{}", paths::folder_of(name), paths::stem(name), paths::extension(path));
                let is_read = !paths::extension(path).is_empty() && self.subtask.scorer.reads(&own_format);
                self.found.insert(if is_read { own_format } else { name.clone() }, path);
            }
            Err(rivals) => self.refuse_rivals(rivals),
        }
    }

    fn expectation(&self) -> String {
        format!("subtask {} expects {}", quoted(&self.subtask.id), some_of(&self.expected))
    }
}

/// If some claims reserve a file, only those count. `reserves` is given the path and, if the claim expects its name,
/// the folder that wraps that.
fn owners<'a>(
    claims: &[Claim],
    sent: &[&'a str],
    reserves: impl Fn(&Claim, &str, Option<&str>) -> bool,
) -> Owners<'a> {
    let names: Vec<Names> = claims.iter().map(|claim| Names::new(&claim.expected)).collect();
    let owners = |path: &str| {
        let wrappers = names.iter().map(|names| Some(names.find(path)?.0)).enumerate();
        let (reserving, others): (Vec<_>, Vec<_>) =
            wrappers.partition(|&(owner, wrapper)| reserves(&claims[owner], path, wrapper));
        let open = if reserving.is_empty() { others } else { reserving };
        // The longest name wins: `50/a.txt` is a point of a learning curve, and not another subtask's `a.txt`.
        let expecting = || open.iter().filter_map(|&(owner, wrapper)| Some((owner, wrapper?.len())));
        let least = expecting().map(|(_, wrapper)| wrapper).min();
        expecting().filter(|&(_, wrapper)| Some(wrapper) == least).map(|(owner, _)| owner).collect()
    };
    sent.iter().map(|&path| (path, owners(path))).collect()
}

fn claim_by_name<'a>(upload: &Files, sent: &[&'a str], targets: &[Target<'a>]) -> Vec<Claim<'a>> {
    let mut claims: Vec<Claim> = targets.iter().map(Claim::new).collect();
    // A folder named after a subtask reserves the files that could be that subtask's, and no others:
    // it may also be a mere wrapper around everything.
    let owners = owners(&claims, sent, |claim, path, _| claim.is_named_in(path) && claim.fits_pattern(path));
    for (position, claim) in claims.iter_mut().enumerate() {
        let open: Vec<&str> = sent.iter().copied().filter(|path| owners[path].contains(&position)).collect();
        match search::by_name(upload, &open, &claim.expected) {
            Ok(found) => claim.found = found,
            Err(rivals) => claim.refuse_rivals(rivals),
        }
    }
    claims
}

fn claim_by_hint<'a>(claims: &mut [Claim<'a>], unclaimed: &[&'a str], only: Option<&str>) {
    let mut hinted = vec![Vec::new(); claims.len()];
    for &path in unclaimed.iter().filter(|path| !paths::is_note(path)) {
        let those = |test: &dyn Fn(&Claim) -> bool| -> Vec<usize> {
            (0..claims.len()).filter(|&position| test(&claims[position])).collect()
        };
        let (named, fitting) =
            (those(&|claim| claim.is_named_in(path)), those(&|claim| claim.fits_pattern(path)));
        let is_wanted = |owner: usize| only.is_none_or(|only| only == claims[owner].subtask.id);
        match (&named[..], &fitting[..]) {
            (_, &[owner]) if is_wanted(owner) && claims[owner].subtask.files.is_stated() => {
                hinted[owner].push(path)
            }
            (&[owner], _) => hinted[owner].push(path),
            (_, &[owner]) if is_wanted(owner) => hinted[owner].push(path),
            _ => {}
        }
    }
    for (claim, hinted) in claims.iter_mut().zip(hinted) {
        match (claim.is_empty(), claim.is_single()) {
            (true, true) => claim.take_lone_file(&hinted),
            (true, false) if !hinted.is_empty() => {
                claim.fault =
                    Some(Problem::new(format!("{}, but found {}", claim.expectation(), some_of(hinted))));
            }
            (false, false) => {
                let strays = search::strays(&claim.found, &hinted);
                claim.found.extend(strays.into_iter().map(|(name, path)| (name.to_owned(), path)));
            }
            _ => {}
        }
    }
}

fn claim_by_elimination<'a>(claims: &mut [Claim<'a>], unclaimed: &[&'a str]) {
    if !claims.iter().all(Claim::is_empty) {
        return;
    }
    let mut singles = claims.iter_mut().filter(|claim| claim.is_single());
    if let (Some(claim), None) = (singles.next(), singles.next()) {
        claim.take_lone_file(unclaimed);
    }
}

fn without_claimed<'a>(sent: &[&'a str], claims: &[Claim]) -> Vec<&'a str> {
    let claimed: HashSet<&str> = claims.iter().flat_map(|claim| claim.found.values().copied()).collect();
    sent.iter().copied().filter(|path| !claimed.contains(path)).collect()
}

/// A file may answer two subtasks only if they score it against the very same gold file.
fn contested(claims: &[Claim]) -> Option<Problem> {
    let mut owners: HashMap<&str, &Subtask> = HashMap::new();
    for claim in claims {
        for path in claim.found.values() {
            let first = *owners.entry(path).or_insert(claim.subtask);
            if !first.shares_gold_folders_with(claim.subtask) {
                return Some(Problem::new(format!(
                    "{} could be for subtask {} or {}; {SAY_WHICH}",
                    quoted(path),
                    quoted(&first.id),
                    quoted(&claim.subtask.id),
                )));
            }
        }
    }
    None
}

const SAY_WHICH: &str =
    "choose the subtask when you submit, or put each subtask's files in a folder named after it";

fn nothing_matches(claims: &[Claim], sent: &[&str]) -> Problems {
    let is_ambiguous = claims.iter().filter(|claim| claim.is_single()).count() > 1;
    let advice = if is_ambiguous { format!("; use the names below, or {SAY_WHICH}") } else { String::new() };
    let found = format!("no file has a name that is expected here: found {}{advice}", some_of(sent));
    std::iter::once(found).chain(claims.iter().map(Claim::expectation)).map(Problem::new).collect()
}
