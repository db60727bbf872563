//! The measures that a scorer's table declares: those that the program writes, and those made of them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::problem::quoted;
use crate::settings::{Settings, suggestion};
use crate::{Measure, SettingsError};

const MOST_MEASURES: usize = 1_000;
const LONGEST_NAME: usize = 200;
const EXAMPLE: &str = "[\"f1\", { name = \"rmse\", lower_is_better = true }]";

#[derive(Clone, Copy, Serialize)]
enum Operation {
    Mean,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Serialize)]
pub(super) struct Declared {
    pub name: String,
    lower_is_better: bool,
    computed: Option<(Operation, Vec<String>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a name in quotes, or a table with a `name`")]
struct Written {
    name: String,
    #[serde(default)]
    lower_is_better: bool,
    mean: Option<Vec<String>>,
    sum: Option<Vec<String>>,
    min: Option<Vec<String>>,
    max: Option<Vec<String>>,
}

impl Declared {
    fn read(value: toml::Value) -> Result<Self, String> {
        if let toml::Value::String(name) = value {
            return Ok(Self { name, lower_is_better: false, computed: None });
        }
        let Written { name, lower_is_better, mean, sum, min, max } =
            value.try_into().map_err(|error: toml::de::Error| error.message().to_owned())?;
        let given =
            [(Operation::Mean, mean), (Operation::Sum, sum), (Operation::Min, min), (Operation::Max, max)];
        let mut given = given.into_iter().filter_map(|(operation, inputs)| Some((operation, inputs?)));
        let computed = given.next();
        if given.next().is_some() || computed.as_ref().is_some_and(|(_, inputs)| inputs.is_empty()) {
            return Err(format!(
                "{} takes one of `mean`, `sum`, `min` and `max`, with some measures",
                quoted(&name)
            ));
        }
        Ok(Self { name, lower_is_better, computed })
    }

    pub fn is_computed(&self) -> bool {
        self.computed.is_some()
    }

    fn inputs(&self) -> &[String] {
        self.computed.as_ref().map_or(&[], |(_, inputs)| inputs)
    }

    pub fn measure(&self) -> Measure {
        let inputs = format!("`{}`", self.inputs().join("`, `"));
        let (formula, when_empty) = match self.computed.as_ref().map(|(operation, _)| operation) {
            None => ("As the organizers' program computes it".to_owned(), "Undefined if it gives no number"),
            Some(operation) => {
                let word = match operation {
                    Operation::Mean => "mean",
                    Operation::Sum => "sum",
                    Operation::Min => "least",
                    Operation::Max => "greatest",
                };
                (format!("The {word} of {inputs}"), "Undefined if any of them is")
            }
        };
        Measure { higher_is_better: !self.lower_is_better, ..Measure::new(&self.name, formula, when_empty) }
    }
}

/// Primary first.
pub(super) fn read(settings: &mut Settings) -> Result<Vec<Declared>, SettingsError> {
    let fault = |cause: String| SettingsError::new("measures", format!("`measures`: {cause}"));
    let written: Vec<toml::Value> = settings.unsigned("measures")?.unwrap_or_default();
    if !(1..=MOST_MEASURES).contains(&written.len()) {
        return Err(fault(format!(
            "name from 1 to {MOST_MEASURES} of the program's scores, as in {EXAMPLE}"
        )));
    }
    let measures: Result<Vec<_>, _> = written.into_iter().map(Declared::read).collect();
    let mut measures = measures.and_then(checked).map_err(fault)?;
    if let Some(primary) = settings.unsigned::<String>("primary")? {
        let names = || measures.iter().map(|measure| measure.name.as_str());
        let position = names().position(|name| name == primary);
        let position = position.ok_or_else(|| SettingsError::unknown_value("primary", &primary, names()))?;
        measures[..=position].rotate_right(1);
    }
    settings.sign("measures", &measures);
    Ok(measures)
}

fn checked(measures: Vec<Declared>) -> Result<Vec<Declared>, String> {
    let names: Vec<&str> = measures.iter().map(|measure| measure.name.as_str()).collect();
    for (position, measure) in measures.iter().enumerate() {
        let name = measure.name.as_str();
        if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(format!("{} must have from 1 to {LONGEST_NAME} printable characters", quoted(name)));
        }
        if names[..position].contains(&name) {
            return Err(format!("{} is named twice", quoted(name)));
        }
        if let Some(input) = measure.inputs().iter().find(|input| !names.contains(&input.as_str())) {
            let hint = suggestion(input, names.iter().copied());
            return Err(format!(
                "{} is made of {}, which is not listed; {hint}",
                quoted(name),
                quoted(input)
            ));
        }
    }
    match values(&measures, |_| Some(0.0)).iter().position(Option::is_none) {
        Some(circular) => {
            Err(format!("{} depends on a measure that is made of itself", quoted(names[circular])))
        }
        None => Ok(measures),
    }
}

/// Each measure's finite value. One that is made of others has none unless all of those have.
pub(super) fn values(measures: &[Declared], written: impl Fn(&str) -> Option<f64>) -> Vec<Option<f64>> {
    let mut known: HashMap<&str, f64> = HashMap::default();
    loop {
        let before = known.len();
        for measure in measures {
            let value = match &measure.computed {
                None => written(&measure.name),
                Some((operation, inputs)) => {
                    let inputs: Option<Vec<f64>> =
                        inputs.iter().map(|name| known.get(&**name).copied()).collect();
                    inputs.map(|inputs| operation.of(&inputs))
                }
            };
            known.extend(value.filter(|value| value.is_finite()).map(|value| (measure.name.as_str(), value)));
        }
        if known.len() == before {
            return measures.iter().map(|measure| known.get(&*measure.name).copied()).collect();
        }
    }
}

impl Operation {
    fn of(self, inputs: &[f64]) -> f64 {
        let values = inputs.iter().copied();
        match self {
            Self::Mean => values.sum::<f64>() / inputs.len() as f64,
            Self::Sum => values.sum(),
            Self::Min => values.fold(f64::INFINITY, f64::min),
            Self::Max => values.fold(f64::NEG_INFINITY, f64::max),
        }
    }
}
