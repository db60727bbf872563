//! The primary score of each unit. Its weighted mean is the whole score, so it can be resampled and split.

use foldhash::{HashMap, HashSet};

use crate::formats::plain;
use crate::fractions::ratio;
use crate::problem::quoted;
use crate::settings::suggestion;
use crate::statistics::StatisticsBuilder;
use crate::{Columns, Files, Formula, Problem, Problems, Unit};

pub(super) const FILE: &str = "unit_scores.csv";
const WEIGHTED: &str = "weighted score";
const WEIGHT: &str = "weight";
/// Programs round their scores, some to two decimals.
const TOLERANCE: f64 = 0.005_000_1;
/// Sums over all units stay finite below this.
const LARGEST: f64 = 1e100;

/// The units of a gold file that has one id on each line.
pub(super) fn listed(gold: &Files, name: &str) -> Result<Vec<Unit>, Problems> {
    let missing = || {
        Problem::new(format!(
            "`units` names {}, which the gold lacks; {}",
            quoted(name),
            suggestion(name, gold.names())
        ))
    };
    let text = plain::decode(name, gold.get(name).ok_or_else(missing)?)?;
    let (mut units, mut seen, mut problems) = (Vec::new(), HashSet::default(), Problems::default());
    for (line, id) in plain::lines(&text).map(|(line, id)| (line, id.trim())).filter(|(_, id)| !id.is_empty())
    {
        if !seen.insert(id) {
            problems.push(Problem::at(name, line, format!("the unit {} is listed twice", quoted(id))));
        }
        units.push(Unit { id: id.to_owned(), file: name.to_owned(), document: id.to_owned() });
    }
    if units.is_empty() {
        problems.push(Problem::in_file(name, "this lists no unit; write one id on each line"));
    }
    problems.into_result(units)
}

pub(super) fn formula(columns: &Columns) -> Formula {
    let [weighted, weight] = [WEIGHTED, WEIGHT].map(|tally| columns.find("", tally));
    Box::new(move |totals| ratio(weighted.of(totals), weight.of(totals)))
}

/// Adds a row for each unit, once it is sure that together they give the `whole` score.
pub(super) fn add(
    builder: &mut StatisticsBuilder,
    units: &[Unit],
    output: &Files,
    whole: f64,
) -> Result<(), Problem> {
    let bytes =
        output.get(FILE).ok_or_else(|| Problem::in_file(FILE, "the program did not write this file"))?;
    let mut rows = read(&plain::decode(FILE, bytes)?)?;
    let columns = [WEIGHTED, WEIGHT].map(|tally| builder.column("", tally));
    for unit in units {
        let missing = || Problem::in_file(FILE, format!("the unit {} has no row", quoted(&unit.id)));
        let (score, weight) = rows.remove(&unit.id).ok_or_else(missing)?;
        builder.add(columns[0], score * weight);
        builder.add(columns[1], weight);
        builder.end_unit();
    }
    if let Some(id) = rows.keys().min() {
        return Err(Problem::in_file(FILE, format!("the gold lists no unit {}", quoted(id))));
    }
    let totals = builder.totals();
    match ratio(columns[0].of(&totals), columns[1].of(&totals)) {
        Some(mean) if (mean - whole).abs() <= TOLERANCE * whole.abs().max(1.0) => Ok(()),
        Some(mean) => {
            Err(Problem::in_file(FILE, format!("the mean is {mean}, but the primary score is {whole}")))
        }
        None => Err(Problem::in_file(FILE, "every weight is 0")),
    }
}

/// Each id's score and weight.
fn read(text: &str) -> Result<HashMap<String, (f64, f64)>, Problem> {
    let unreadable = |error: csv::Error| Problem::in_file(FILE, error.to_string());
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let header = reader.headers().map_err(unreadable)?;
    let column = |name: &str| header.iter().position(|found| found.eq_ignore_ascii_case(name));
    let (Some(id), Some(score), weight) = (column("id"), column("score"), column(WEIGHT)) else {
        return Err(Problem::at(FILE, 1, "expected the header id,score or id,score,weight"));
    };
    let mut rows = HashMap::default();
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        let fault =
            |cause: String| Problem::at(FILE, record.position().map_or(1, |at| at.line() as usize), cause);
        let number = |column: usize, least: f64| {
            let value = record[column].parse().ok().filter(|value| (least..=LARGEST).contains(value));
            value
                .ok_or_else(|| fault(format!("{} is not a number that can be used", quoted(&record[column]))))
        };
        let row = (number(score, -LARGEST)?, weight.map_or(Ok(1.0), |weight| number(weight, 0.0))?);
        if rows.insert(record[id].to_owned(), row).is_some() {
            return Err(fault(format!("the unit {} has a second row", quoted(&record[id]))));
        }
    }
    Ok(rows)
}
