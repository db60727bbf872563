//! What ranks a board, in words.

use tallyard_competition::Counts;

use super::columns;
use super::visit::{GoldPart, RoundView, Visit};

/// Which entries count, what ranks them, and why a team may have no rank.
pub fn in_full(visit: &Visit, view: &RoundView<'_>) -> String {
    let entries = match view.round.counts {
        _ if view.is_ladder() => "Each team’s best shown entry",
        Counts::Last => "Each team’s latest entry",
        Counts::Best => "Each team’s best entry",
        Counts::Chosen => "Each team’s chosen entry",
        Counts::All => "Every entry",
        Counts::ChosenMany => "Each team’s chosen entries",
    };
    let mut rule = format!("{entries}, ranked by {}.", criterion(view));
    let definition = visit.definition();
    let mandatory: Vec<&str> = (definition.prerequisites(view.round).into_iter())
        .filter_map(|rounds| Some(definition.subtask(&rounds[0].subtask)?.title.as_str()))
        .collect();
    if !mandatory.is_empty() {
        rule += &format!(" A team has a rank once it has also entered {}.", mandatory.join(" and "));
    }
    rule
}

/// What follows "ranked by".
pub fn criterion(view: &RoundView<'_>) -> String {
    let direction = if view.ranked_by().higher_is_better { "" } else { ", lowest first" };
    let part = match view.part() {
        GoldPart::Whole => "",
        GoldPart::Public => " on the public part of the data",
        GoldPart::Private => " on the private part of the data",
    };
    format!("{}{part}{direction}", columns::ranking(view).heading())
}
