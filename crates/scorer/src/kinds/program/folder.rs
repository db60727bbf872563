//! A program's files and commands, checked against each other.

use serde::Deserialize;

use super::OneOrMany;
use super::contract::{Contract, INGESTED, PROGRAM, UPLOAD};
use crate::files::base_name;
use crate::formats::plain;
use crate::problem::quoted;
use crate::settings::suggestion;
use crate::{Files, Problem};

const SCRIPT_EXTENSIONS: [&str; 9] = ["py", "sh", "r", "pl", "rb", "js", "jl", "jar", "lua"];

#[derive(Clone)]
pub(super) struct Folder {
    pub files: Files,
    /// A line for `sh`, in which every word of the commands is quoted.
    pub script: String,
}

#[derive(Deserialize)]
struct Descriptor {
    command: Option<OneOrMany>,
}

impl Folder {
    /// Takes the files as they are or, where that fails, from inside the folder that wraps the program.
    pub fn find(files: &Files, contract: Contract, commands: &[String]) -> Result<Self, Problem> {
        let is_descriptor = |name: &str| contract.descriptors().contains(&name);
        let described =
            files.names().filter_map(|name| name.split_once('/')).filter(|(_, name)| is_descriptor(name));
        let roots = [""].into_iter().chain(files.wrappers()).chain(described.map(|(folder, _)| folder));
        let mut faults = Vec::new();
        for root in roots {
            let inner = files.inside(root);
            let has_descriptor = inner.names().any(is_descriptor);
            match Self::new(inner, contract, commands) {
                Ok(folder) => return Ok(folder),
                Err(mut problem) => {
                    if !root.is_empty() {
                        problem.file = problem.file.map(|name| format!("{root}/{name}"));
                    }
                    faults.push((!has_descriptor, problem));
                }
            }
        }
        faults.sort_by_key(|(lacks_descriptor, _)| *lacks_descriptor);
        Err(faults.swap_remove(0).1)
    }

    fn new(files: Files, contract: Contract, stated: &[String]) -> Result<Self, Problem> {
        let commands = if stated.is_empty() { described(&files, contract)? } else { stated.to_vec() };
        let mut steps = Vec::new();
        for (position, command) in commands.iter().enumerate() {
            let fault = |cause: String| Problem::new(format!("the command {} {cause}", quoted(command)));
            let words = contract.words(command).ok_or_else(|| fault("leaves a quote open".to_owned()))?;
            let Some(first) = words.first() else { return Err(fault("is empty".to_owned())) };
            // A later command may run what an earlier one has made.
            let script = script_of(&words, contract);
            check_script(script.as_deref(), (position == 0).then_some(&files)).map_err(fault)?;

            let quote = |word: &String| match shlex::try_quote(word) {
                Ok(quoted) => Ok(quoted.into_owned()),
                Err(_) => Err(fault("has a control character".to_owned())),
            };
            let mut line = words.iter().map(quote).collect::<Result<Vec<_>, _>>()?;
            if let Some(name) = python_named(first) {
                line[0] = format!("\"$(command -v {name} || echo python3)\"");
            }
            let last = if position + 1 == commands.len() { "exec " } else { "" };
            steps.push(format!("{last}{}", line.join(" ")));
        }
        Ok(Self { files, script: steps.join(" && ") })
    }

    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let files = self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), &bytes[..]]);
        for part in files.chain([self.script.as_bytes()]) {
            hasher.update(blake3::hash(part).as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }
}

fn described(files: &Files, contract: Contract) -> Result<Vec<String>, Problem> {
    const ADVICE: &str = "add command = \"python3 $program/score.py $input $output\" to the scorer";
    let Some((name, bytes)) = contract.descriptors().into_iter().find_map(|name| files.entry(name)) else {
        return Err(Problem::new(format!("there is no metadata.yaml or metadata with a command; {ADVICE}")));
    };
    let options = serde_saphyr::options! {
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        with_snippet: false,
    };
    let descriptor: Option<Descriptor> =
        serde_saphyr::from_str_with_options(&plain::decode(name, bytes)?, options)
            .map_err(|error| Problem::in_file(name, format!("this is not YAML with a `command`: {error}")))?;
    let commands = OneOrMany::list(descriptor.and_then(|descriptor| descriptor.command));
    if commands.is_empty() {
        return Err(Problem::in_file(name, format!("this has no `command`; {ADVICE}")));
    }
    Ok(commands)
}

/// A command may name the Python of its platform's image, by a path or a version that the runtime lacks.
/// Python 2 is left alone, since its programs can give other numbers under Python 3.
fn python_named(word: &str) -> Option<&str> {
    let name = if word.starts_with('/') && !word.starts_with("/app/") { base_name(word) } else { word };
    let minor = name.strip_prefix("python3.").is_some_and(|minor| minor.parse::<u8>().is_ok());
    (minor || (name != word && matches!(name, "python" | "python3"))).then_some(name)
}

/// The whole path of the file that a command runs, where that can be told.
fn script_of(words: &[String], contract: Contract) -> Option<String> {
    let is_script = |word: &&String| {
        let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
        SCRIPT_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
            && !word.contains(|c: char| c.is_whitespace() || ":*=".contains(c))
    };
    let is_local =
        |word: &&String| word.contains('/') && (!word.starts_with('/') || word.starts_with("/app/"));
    let argument = || words[1..].iter().find(|word| !word.starts_with('-')).filter(is_script);
    let word = words.first().filter(is_local).or_else(argument)?;
    let mut parts = Vec::new();
    let start = if word.starts_with('/') { "" } else { contract.working_directory() };
    for part in start.split('/').chain(word.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    Some(format!("/{}", parts.join("/")))
}

fn in_folder<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

fn check_script(script: Option<&str>, files: Option<&Files>) -> Result<(), String> {
    let Some(script) = script else { return Ok(()) };
    if [UPLOAD, INGESTED].iter().any(|folder| in_folder(script, folder).is_some()) {
        return Err("would run a participant's file, and those are only ever data".to_owned());
    }
    match (in_folder(script, PROGRAM), files) {
        (Some(name), Some(files)) if files.get(name).is_none() => Err(format!(
            "runs {}, which the program lacks; {}",
            quoted(name),
            suggestion(name, files.names())
        )),
        _ => Ok(()),
    }
}
