//! A subtask's `[[subtasks.boards]]`: which measures a leaderboard shows, how, and what ranks it.

use tallyard_scorer::Measure;

use super::parse::{home_of, tables};
use super::section::{Field, Section};
use super::{Round, Subtask};
use crate::wording::{quoted, suggestion};

const MAX_BOARDS: usize = 50;
const MAX_COLUMNS: usize = 200;
const MAX_DECIMALS: u8 = 15;
const MAX_WEIGHT: f64 = 1_000_000.0;
const COLUMN_KEYS: [&str; 8] =
    ["measure", "title", "decimals", "group", "hidden", "mean_rank", "mean_reciprocal_rank", "weights"];

/// One of a round's leaderboards.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub id: String,
    pub title: String,
    pub columns: Vec<Column>,
    /// The measure of one of the columns.
    pub ranked_by: Measure,
    /// The scorer's measures that `ranked_by` is, or is computed from. Never empty.
    pub basis: Vec<Measure>,
    line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// One of the scorer's, unless the column is computed.
    pub measure: Measure,
    pub title: String,
    pub decimals: Option<u8>,
    /// A heading that spans neighbouring columns with the same one.
    pub group: Option<String>,
    /// Only organizers see its values.
    pub hidden: bool,
    pub computed: Option<Computed>,
}

/// A value made of a row's ranks in other measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Computed {
    /// The scorer's measures, or computed columns further left.
    pub inputs: Vec<Measure>,
    pub formula: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    MeanRank,
    /// With a weight for each input. It is not divided by their sum.
    WeightedRankSum(Vec<f64>),
    MeanReciprocalRank,
}

impl Board {
    /// Whether the board hides the column of this measure.
    pub fn hides(&self, measure: &str) -> bool {
        self.columns.iter().any(|column| column.hidden && column.measure.name == measure)
    }

    /// The columns that ranks depend on, without what only changes their looks.
    fn ranking_terms(&self) -> (&Measure, Vec<(&Measure, &Computed)>) {
        let computed = self.columns.iter().filter_map(|it| Some((&it.measure, it.computed.as_ref()?)));
        let computed: Vec<_> = computed.collect();
        let last = computed.iter().position(|(measure, _)| **measure == self.ranked_by);
        (&self.ranked_by, computed[..last.map_or(0, |last| last + 1)].to_vec())
    }
}

impl Subtask {
    /// What ranks its first board.
    pub fn ranked_by(&self) -> &Measure {
        self.boards.first().map_or(&self.scorer.measures()[0], |board| &board.ranked_by)
    }

    /// The title of the measure's column after that of its group, or else its name.
    pub fn title_of(&self, measure: &str) -> String {
        match self.columns().find(|column| column.measure.name == measure) {
            Some(Column { group: Some(group), title, .. }) => format!("{group}: {title}"),
            Some(column) => column.title.clone(),
            None => measure.to_owned(),
        }
    }

    /// Whether any board has a column of this measure that is not hidden.
    pub fn shows(&self, measure: &str) -> bool {
        self.columns().any(|column| !column.hidden && column.measure.name == measure)
    }

    /// Whether the two have the same boards, ranked in the same way.
    pub fn ranks_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.boards.iter(), other.boards.iter());
        ours.map(Board::ranking_terms).eq(theirs.map(Board::ranking_terms))
    }

    pub(super) fn hides_columns(&self) -> bool {
        self.columns().any(|column| column.hidden)
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.boards.iter().flat_map(|board| &board.columns)
    }
}

pub(super) fn read(subtask: Section, measures: &[Measure]) -> Vec<Board> {
    let found = tables(subtask, "subtasks.boards", false);
    if let Some((_, surplus)) = found.get(MAX_BOARDS) {
        let message = format!("a subtask may have at most {MAX_BOARDS} boards");
        return subtask.mistakes.report(surplus.line, message).unwrap_or_default();
    }
    let boards: Vec<Board> =
        found.into_iter().filter_map(|(id, table)| read_board(id, table, measures)).collect();
    for board in &boards {
        for Column { measure, .. } in board.columns.iter().filter(|column| !column.hidden) {
            if let Some(other) = boards.iter().find(|other| other.hides(&measure.name)) {
                let (name, other) = (quoted(&measure.name), quoted(&other.id));
                let message = format!("this board shows {name}, which board {other} hides; choose one");
                subtask.mistakes.report::<()>(board.line, message);
            }
        }
    }
    boards
}

/// A part of the gold has no value for some measures, so nobody could be ranked by them there.
pub(super) fn check_rankable(top: Section, boards: &[Board], round: &Round) {
    for board in boards.iter().filter(|_| round.public_part.is_some()) {
        if let Some(measure) = board.basis.iter().find(|measure| measure.whole_set_only) {
            let message = format!(
                "{} needs the whole gold, so it cannot rank this board in phase {}, which has a `public_part`",
                quoted(&measure.name),
                quoted(&round.phase),
            );
            top.mistakes.report::<()>(board.line, message);
        }
    }
}

fn read_board(id: Option<&str>, table: Section, measures: &[Measure]) -> Option<Board> {
    let table = table.allow(&["id", "title", "ranked_by", "columns"], home_of);
    let title = table.get("title").and_then(Field::string);
    let list = table.require("columns", "[\"f1\", { measure = \"recall\", title = \"Recall\" }]")?;
    let fields = list.list();
    if fields.is_empty() || fields.len() > MAX_COLUMNS {
        return list.refuse(format!("a board has from 1 to {MAX_COLUMNS} columns"));
    }
    let mut columns: Vec<Column> = Vec::new();
    for &field in &fields {
        let Some(column) = read_column(field, measures, &columns) else { continue };
        if columns.iter().any(|earlier| earlier.measure.name == column.measure.name) {
            field.refuse::<()>(format!("{} is already on this board", quoted(&column.measure.name)));
        }
        columns.push(column);
    }
    if columns.len() < fields.len() {
        return None;
    }
    let ranked_by = match table.get("ranked_by") {
        Some(field) => find(field, "column", columns.iter().map(|column| &column.measure))?,
        None => columns[0].measure.clone(),
    };
    let id = id?.to_owned();
    Some(Board {
        title: title.unwrap_or_else(|| id.clone()),
        id,
        basis: basis_of(&ranked_by, &columns),
        ranked_by,
        columns,
        line: table.line,
    })
}

fn read_column(field: Field, measures: &[Measure], earlier: &[Column]) -> Option<Column> {
    let plain = |measure: Measure| Column {
        title: measure.name.clone(),
        measure,
        decimals: None,
        group: None,
        hidden: false,
        computed: None,
    };
    if !field.is_table() {
        return find(field, "measure", measures.iter()).map(plain);
    }
    let table = field.section("{ measure = \"f1\" }")?.allow(&COLUMN_KEYS, |_| None);
    let title = table.get("title").and_then(Field::string);
    let decimals = table.get("decimals").and_then(|field| field.whole_up_to(MAX_DECIMALS));
    let group = table.get("group").and_then(Field::string);
    let hidden = table.get("hidden").and_then(Field::flag).unwrap_or(false);
    let name = table.require("measure", "\"f1\"")?;

    let computed_before = earlier.iter().filter(|column| column.computed.is_some());
    let known = measures.iter().chain(computed_before.map(|column| &column.measure));
    let computed = match (table.get("mean_rank"), table.get("mean_reciprocal_rank"), table.get("weights")) {
        (None, None, None) => None,
        (Some(inputs), None, weights) => {
            let inputs = read_inputs(inputs, known)?;
            let formula = match weights {
                Some(weights) => Formula::WeightedRankSum(read_weights(weights, inputs.len())?),
                None => Formula::MeanRank,
            };
            Some(Computed { inputs, formula })
        }
        (None, Some(inputs), None) => {
            Some(Computed { inputs: read_inputs(inputs, known)?, formula: Formula::MeanReciprocalRank })
        }
        (Some(_), Some(second), _) => return second.refuse("give either this or `mean_rank`"),
        (None, _, Some(weights)) => return weights.refuse("this needs a `mean_rank`"),
    };
    let measure = match &computed {
        Some(computed) => computed_measure(name, computed, measures)?,
        None => find(name, "measure", measures.iter())?,
    };
    let column = plain(measure);
    Some(Column { title: title.unwrap_or(column.title), decimals, group, hidden, computed, ..column })
}

fn read_inputs<'a>(field: Field, known: impl Iterator<Item = &'a Measure> + Clone) -> Option<Vec<Measure>> {
    let listed = field.list();
    if listed.is_empty() || listed.len() > MAX_COLUMNS {
        return field.refuse(format!("name from 1 to {MAX_COLUMNS} measures"));
    }
    let inputs: Vec<_> = listed.into_iter().map(|input| find(input, "measure", known.clone())).collect();
    inputs.into_iter().collect()
}

fn read_weights(field: Field, inputs: usize) -> Option<Vec<f64>> {
    let listed = field.list();
    if listed.len() != inputs {
        return field.refuse(format!("give one for each measure: {inputs}, not {}", listed.len()));
    }
    listed.into_iter().map(|weight| weight.zero_up_to(MAX_WEIGHT)).collect()
}

fn computed_measure(field: Field, computed: &Computed, measures: &[Measure]) -> Option<Measure> {
    let name = field.string()?;
    if measures.iter().any(|measure| measure.name == name) {
        return field
            .refuse(format!("the scorer has {} already; give this column a new name", quoted(&name)));
    }
    let names: Vec<&str> = computed.inputs.iter().map(|input| input.name.as_str()).collect();
    let what = match computed.formula {
        Formula::MeanRank => "The mean of the ranks",
        Formula::WeightedRankSum(_) => "The weighted sum of the ranks",
        Formula::MeanReciprocalRank => "The mean of 1/rank",
    };
    Some(Measure {
        name,
        higher_is_better: computed.formula == Formula::MeanReciprocalRank,
        whole_set_only: false,
        twin: None,
        formula: format!("{what} by {}.", names.join(", ")),
        when_empty: "A missing score ranks after all others.".to_owned(),
        agrees_with: None,
    })
}

fn find<'a>(field: Field, what: &str, known: impl Iterator<Item = &'a Measure> + Clone) -> Option<Measure> {
    let name = field.text()?;
    known.clone().find(|measure| measure.name == name).cloned().or_else(|| {
        let names: Vec<&str> = known.map(|measure| measure.name.as_str()).collect();
        field.refuse(format!("there is no {what} {}; {}", quoted(name), suggestion(name, &names)))
    })
}

/// Inputs stand to the left of their column, so one pass from the right replaces every computed one.
fn basis_of(ranked_by: &Measure, columns: &[Column]) -> Vec<Measure> {
    let mut basis = vec![ranked_by];
    for column in columns.iter().rev() {
        let Some(computed) = &column.computed else { continue };
        let Some(position) = basis.iter().position(|measure| measure.name == column.measure.name) else {
            continue;
        };
        basis.splice(position..=position, &computed.inputs);
        let mut seen = std::collections::HashSet::new();
        basis.retain(|measure| seen.insert(measure.name.clone()));
    }
    basis.into_iter().cloned().collect()
}
