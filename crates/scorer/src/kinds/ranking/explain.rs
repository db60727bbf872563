//! One query's top documents, and where the other relevant ones went.

use super::judgments::{Query, Results};
use crate::{Answer, Explanation, Mark, MarkedItem};

pub(super) fn explain(query: &Query, results: &Results, min_relevance: i32) -> Explanation {
    let ranked = |rank: usize, document: &str| Answer::new(format!("rank {rank}"), document);
    let mut items: Vec<MarkedItem> = results
        .top
        .iter()
        .zip(1..)
        .map(|(document, rank)| MarkedItem::spurious(ranked(rank, document)))
        .collect();
    let mut graded: Vec<_> = query.documents.iter().zip(&query.grades).zip(&results.ranks).collect();
    graded.sort_by_key(|(_, rank)| rank.unwrap_or(u32::MAX));
    for ((document, &grade), rank) in graded {
        let gold = Answer::new(format!("relevance {grade}"), &**document);
        let is_relevant = grade >= min_relevance;
        match rank.map(|rank| rank as usize) {
            Some(rank) if rank <= results.top.len() => {
                let mark = if is_relevant { Mark::Correct } else { Mark::Partial };
                items[rank - 1] = MarkedItem::pair(mark, gold, ranked(rank, document));
            }
            _ if !is_relevant => {}
            Some(rank) => items.push(MarkedItem::pair(Mark::Partial, gold, ranked(rank, document))),
            None => items.push(MarkedItem::missing(gold)),
        }
    }
    Explanation { text: None, items }
}
