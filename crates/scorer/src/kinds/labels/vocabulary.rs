//! From the spellings in a file to the numbers of labels.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::scheme::Scheme;
use crate::formats::table::without_zero_fraction;
use crate::problem::quoted;
use crate::settings::suggestion;
use crate::{Problem, Problems};

pub(super) type Label = u32;

const LONGEST_LABEL: usize = 1_000;
const MOST_LABELS: usize = 500_000;

/// Numbers for names. A prediction extends a copy of the gold's.
#[derive(Clone, Default)]
pub(super) struct Vocabulary {
    pub names: Vec<String>,
    /// The number that all unscored labels share.
    pub unscored: Option<Label>,
    numbers: HashMap<String, Label>,
}

impl Vocabulary {
    pub fn find(&self, name: &str) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    pub fn find_label(&self, text: &str) -> Option<Label> {
        self.find(&canonical(text))
    }

    pub fn insert(&mut self, name: &str) -> Label {
        self.find(name).unwrap_or_else(|| {
            let number = self.names.len() as Label;
            self.names.push(name.to_owned());
            self.numbers.insert(name.to_owned(), number);
            number
        })
    }
}

/// Reads the labels of the gold or of one prediction.
pub(super) struct LabelReader<'a> {
    scheme: &'a Scheme,
    pub vocabulary: Vocabulary,
    /// Only what this side has written, so that the limit on it tells nothing of the gold.
    spellings: HashMap<String, Label>,
    /// The labels by their [`caseless`] forms, where letter case is ignored.
    caseless: Option<HashMap<String, Label>>,
    refusals: usize,
}

impl<'a> LabelReader<'a> {
    pub fn for_gold(scheme: &'a Scheme) -> Self {
        let mut vocabulary = Vocabulary::default();
        for label in scheme.declared.iter().flatten() {
            vocabulary.insert(label);
        }
        vocabulary.unscored = scheme.unscored.first().map(|first| vocabulary.insert(first));
        if let Some(first) = vocabulary.unscored {
            vocabulary.numbers.extend(scheme.unscored.iter().map(|label| (label.clone(), first)));
        }
        Self::new(scheme, vocabulary, None)
    }

    /// Without declared labels no message may say that `Yes` should be `yes`, since that is the gold's
    /// secret. So it is read as `yes`, unless the gold itself tells two labels apart by their case.
    pub fn for_prediction(scheme: &'a Scheme, gold: &Vocabulary) -> Self {
        let mut forms: HashMap<_, _> =
            gold.numbers.iter().map(|(name, &label)| (caseless(name), label)).collect();
        if scheme.declared.is_some() || forms.len() < gold.numbers.len() {
            return Self::new(scheme, gold.clone(), None);
        }
        // A comparison such as `p > 0.5` writes truth values where the gold has numbers, or the reverse.
        for (written, meant) in [("true", "1"), ("false", "0"), ("1", "true"), ("0", "false")] {
            if let Some(&label) = forms.get(meant).filter(|_| gold.names.len() <= 2) {
                forms.entry(written.to_owned()).or_insert(label);
            }
        }
        Self::new(scheme, gold.clone(), Some(forms))
    }

    fn new(scheme: &'a Scheme, vocabulary: Vocabulary, caseless: Option<HashMap<String, Label>>) -> Self {
        Self { scheme, vocabulary, spellings: HashMap::default(), caseless, refusals: 0 }
    }

    /// Probabilities in place of labels would score 0 without a word. It looks only at this side's spellings.
    pub fn warn_of_probabilities(&self, warnings: &mut Problems) {
        let is_probability =
            |text: &&String| text.parse::<f64>().is_ok_and(|number| number > 0.0 && number < 1.0);
        let least = self.spellings.keys().filter(is_probability).min();
        if let Some(text) = least.filter(|_| self.scheme.declared.is_none()) {
            let message = format!("{} is scored as a label; send labels, not probabilities", quoted(text));
            warnings.push(Problem::new(message));
        }
    }

    #[inline]
    pub fn read(&mut self, text: &str) -> Result<Label, String> {
        self.spellings.get(text).copied().map_or_else(|| self.read_new(text), Ok)
    }

    fn read_new(&mut self, text: &str) -> Result<Label, String> {
        if text.is_empty() {
            return Err("expected a label, found an empty cell".to_owned());
        }
        if text.len() > LONGEST_LABEL {
            return Err(format!(
                "{} is too long for a label; the limit is {LONGEST_LABEL} bytes",
                quoted(text)
            ));
        }
        if self.spellings.len() == MOST_LABELS {
            return Err(format!("there are more different labels than the limit of {MOST_LABELS}"));
        }
        let name = canonical(text);
        let known =
            self.vocabulary.find(&name).or_else(|| self.caseless.as_ref()?.get(&caseless(&name)).copied());
        let label = match (known, &self.scheme.declared) {
            (Some(label), _) => label,
            (None, None) => {
                // If only the gold's labels were matched in any case, a macro average would tell which it has.
                let label = self.vocabulary.insert(&name);
                if let Some(forms) = &mut self.caseless {
                    forms.insert(caseless(&name), label);
                }
                label
            }
            (None, Some(declared)) => {
                // Only the first problems are listed, and a hint costs a comparison with every label.
                self.refusals += 1;
                let labels = declared.iter().chain(&self.scheme.unscored).map(String::as_str);
                let hint =
                    if self.refusals > Problems::CAP { String::new() } else { suggestion(text, labels) };
                return Err(format!("{} is not a label of this task; {hint}", quoted(text)));
            }
        };
        self.spellings.insert(text.to_owned(), label);
        Ok(label)
    }
}

/// Undoes what programs do to a label on its way to a file: they respell truth values and whole numbers
/// (`1.0`, `+1`, `1.000e+00`), and decompose accents.
pub(super) fn canonical(text: &str) -> Cow<'_, str> {
    match text {
        "TRUE" | "True" => "true".into(),
        "FALSE" | "False" => "false".into(),
        _ if !text.is_ascii() => text.nfc().collect::<String>().into(),
        _ => match text.contains('+').then(|| text.parse::<f64>()) {
            Some(Ok(number)) if number.fract() == 0.0 && number.abs() < 1e15 => number.to_string().into(),
            _ => without_zero_fraction(text).into(),
        },
    }
}

fn caseless(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).collect()
}
