//! Small bundles of both versions, which each test bends one way.

use bytes::Bytes;
use tallyard_competition::{Bundle, Round, archive, check};
use tallyard_import::{Imported, Note, Options, Report, import};
use tallyard_scorer::Files;

pub const DEV_GOLD: &str = "wren\nrook\nwren\n";
pub const TEST_GOLD: &str = "rook\nrook\nlark\n";
pub const METADATA: &str = "command: python3 $program/score.py $input $output\n";
pub const SCRIPT: &str = "print('f1', 'accuracy')\n";

const FIRST: &str = "\
title: Bird calls
description: Name the bird.
html:
  terms: terms.html
  data: data.html
  overview: overview.html
phases:
  1:
    phasenumber: 1
    label: Practice
    start_date: 2027-01-01
    scoring_program: program.zip
    reference_data: dev.zip
  2:
    phasenumber: 2
    label: Evaluation
    start_date: 2027-03-01
    scoring_program: program.zip
    reference_data: test.zip
leaderboard:
  leaderboards:
    MAIN: &MAIN
      label: Results
      rank: 1
  columns:
    f1:
      leaderboard: *MAIN
      label: F1
    accuracy:
      leaderboard: *MAIN
      label: Accuracy
";

const SECOND: &str = "\
version: 2
title: Bird calls
terms: terms.md
pages:
  - {title: Overview, file: overview.md}
tasks:
  - index: 0
    name: Dev songs
    scoring_program: program/
    reference_data: dev
  - index: 1
    name: Test songs
    scoring_program: program/
    reference_data: test
phases:
  - name: Development phase
    start: 2027-01-01
    end: 2027-02-28
    tasks: [0]
  - name: Test phase
    start: 2027-03-01
    tasks: [1]
leaderboards:
  - title: Results
    key: main
    columns:
      - {title: F1, key: f1, index: 0}
      - {title: Accuracy, key: accuracy, index: 1}
";

pub fn files(contents: &[(&str, &str)]) -> Files {
    contents.iter().map(|(name, text)| (name.to_string(), Bytes::from(text.to_string()))).collect()
}

pub fn zip(contents: &[(&str, &str)]) -> Vec<u8> {
    archive::write_zip(&files(contents))
}

pub fn options() -> Options {
    Options::at("2027-01-15T12:00:00Z".parse().unwrap())
}

#[derive(Clone)]
pub struct Sample(pub Files);

/// For CodaLab.
pub fn first() -> Sample {
    let pages = [
        ("terms.html", "<p>Be fair.</p>"),
        ("data.html", "<p>Ask us.</p>"),
        ("overview.html", "<p>Listen.</p>"),
    ];
    Sample(files(&pages))
        .with("competition.yaml", FIRST)
        .with("program.zip", zip(&[("metadata", METADATA), ("score.py", SCRIPT)]))
        .with("dev.zip", zip(&[("truth.txt", DEV_GOLD)]))
        .with("test.zip", zip(&[("truth.txt", TEST_GOLD)]))
}

/// For Codabench.
pub fn second() -> Sample {
    Sample(files(&[
        ("competition.yaml", SECOND),
        ("terms.md", "Be fair."),
        ("overview.md", "Listen."),
        ("program/metadata.yaml", METADATA),
        ("program/score.py", SCRIPT),
        ("dev/truth.txt", DEV_GOLD),
        ("test/truth.txt", TEST_GOLD),
    ]))
}

impl Sample {
    pub fn with(mut self, name: &str, content: impl Into<Bytes>) -> Self {
        self.0.insert(name, content);
        self
    }

    pub fn without(self, start: &str) -> Self {
        Self(self.0.filter(|name| !name.starts_with(start)))
    }

    pub fn manifest(&self) -> String {
        String::from_utf8(self.0.get("competition.yaml").unwrap().to_vec()).unwrap()
    }

    /// Replaces the first `old` in the manifest.
    #[track_caller]
    pub fn edit(self, old: &str, new: &str) -> Self {
        let manifest = self.manifest();
        assert!(manifest.contains(old), "the manifest has no {old:?}");
        self.with("competition.yaml", manifest.replacen(old, new, 1))
    }

    /// Adds settings to the task, phase or board that has this line.
    #[track_caller]
    pub fn beside(self, line: &str, settings: &[&str]) -> Self {
        let added: String = settings.iter().map(|setting| format!("\n    {setting}")).collect();
        self.edit(line, &format!("{line}{added}"))
    }

    pub fn on_top(self, settings: &str) -> Self {
        let manifest = self.manifest();
        self.with("competition.yaml", format!("{manifest}{settings}\n"))
    }

    /// Imports, and insists that the folder passes the check.
    #[track_caller]
    pub fn import(&self) -> Outcome {
        self.import_with(&options())
    }

    #[track_caller]
    pub fn import_with(&self, options: &Options) -> Outcome {
        let Imported { files, report, .. } =
            import(&self.0, options).unwrap_or_else(|problems| panic!("{problems}"));
        let source = String::from_utf8_lossy(files.get("competition.toml").unwrap()).into_owned();
        let bundle = Bundle::load(files).unwrap_or_else(|problems| panic!("{problems}\n{source}"));
        let errors = check(&bundle, &[]).errors;
        assert!(errors.is_empty(), "{errors}\n{source}");
        Outcome { toml: source.parse().unwrap(), bundle, report }
    }

    #[track_caller]
    pub fn refusal(&self) -> String {
        import(&self.0, &options()).err().expect("a refusal").to_string()
    }
}

pub struct Outcome {
    pub bundle: Bundle,
    pub toml: toml::Table,
    pub report: Report,
}

impl Outcome {
    /// The setting at a path such as `phases.0.quota`, as TOML; empty if there is none.
    pub fn at(&self, path: &str) -> String {
        let top = toml::Value::Table(self.toml.clone());
        let found = path.split('.').try_fold(&top, |value, step| match step.parse::<usize>() {
            Ok(position) => value.get(position),
            Err(_) => value.get(step),
        });
        found.map_or(String::new(), |value| value.as_str().map_or(value.to_string(), str::to_owned))
    }

    pub fn round(&self, phase: usize) -> &Round {
        &self.bundle.definition.phases[phase].rounds[0]
    }

    pub fn window(&self, phase: usize) -> String {
        let window = self.round(phase).window;
        format!(
            "{} to {}",
            window.opens,
            window.closes.map_or("no end".to_owned(), |closes| closes.to_string())
        )
    }

    pub fn quota(&self, phase: usize) -> (Option<u32>, Option<u32>) {
        (self.round(phase).quota.total, self.round(phase).quota.per_day)
    }

    pub fn names_in(&self, folder: &str) -> Vec<&str> {
        self.bundle.files().names().filter_map(|name| name.strip_prefix(folder)).collect()
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        std::str::from_utf8(self.bundle.files().get(name).expect("such a file")).unwrap()
    }
}

#[track_caller]
pub fn assert_noted(notes: &[Note], words: &str) {
    assert!(notes.iter().any(|note| note.message.contains(words)), "no {words:?} in {notes:#?}");
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}
