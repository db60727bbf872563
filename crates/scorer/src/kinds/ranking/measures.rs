//! trec_eval's measures, each for one query.

use crate::fractions::ratio;
use crate::{Measure, SettingsError};

/// A retrieved document whose grade is above zero.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Counted from 1.
    pub rank: u32,
    pub grade: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Ndcg,
    AveragePrecision,
    ReciprocalRank,
    Recall,
    Precision,
    Success,
    RPrecision,
}

const FAMILIES: [(&str, Family); 7] = [
    ("ndcg", Family::Ndcg),
    ("map", Family::AveragePrecision),
    ("mrr", Family::ReciprocalRank),
    ("recall", Family::Recall),
    ("precision", Family::Precision),
    ("success", Family::Success),
    ("r_precision", Family::RPrecision),
];

pub struct RankingMeasure {
    pub name: String,
    family: Family,
    cutoff: Option<u32>,
}

impl RankingMeasure {
    /// Reads a name such as `map` or `ndcg@10`.
    pub fn parse(name: &str) -> Result<Self, SettingsError> {
        let (base, cutoff) = name.split_once('@').map_or((name, None), |(base, cutoff)| (base, Some(cutoff)));
        let family = FAMILIES.iter().find(|(known, _)| *known == base).map(|&(_, family)| family);
        let family = family
            .ok_or_else(|| SettingsError::unknown_value("measures", base, FAMILIES.map(|(name, _)| name)))?;
        let refuse = |cause: String| Err(SettingsError::new("measures", format!("`measures`: {cause}")));
        let cutoff = match (family, cutoff.map(str::parse)) {
            (Family::RPrecision, Some(_)) => return refuse("`r_precision` takes no cutoff".to_owned()),
            (_, Some(Ok(cutoff @ 1..))) => Some(cutoff),
            (Family::Recall | Family::Precision | Family::Success, None) | (_, Some(_)) => {
                return refuse(format!("`{base}` needs a cutoff of 1 or more, as in `{base}@10`"));
            }
            (_, None) => None,
        };
        Ok(Self { name: name.to_owned(), family, cutoff })
    }

    /// `hits` are in rank order, and `grades` are the query's positive grades from the highest.
    pub fn of_query(&self, hits: &[Hit], grades: &[i32], min_relevance: i32) -> f64 {
        let relevant = grades.partition_point(|&grade| grade >= min_relevance);
        let cutoff = match self.family {
            Family::RPrecision => relevant as u32,
            _ => self.cutoff.unwrap_or(u32::MAX),
        };
        let hits = hits.iter().take_while(|hit| hit.rank <= cutoff);
        let mut ranks = hits.clone().filter(|hit| hit.grade >= min_relevance).map(|hit| f64::from(hit.rank));
        let value = match self.family {
            Family::Ndcg => {
                let ideal = grades.iter().zip(1..=cutoff).map(|(&grade, rank)| Hit { rank, grade });
                ratio(discounted_gain(hits.copied()), discounted_gain(ideal))
            }
            Family::AveragePrecision => {
                ratio(ranks.zip(1..).map(|(rank, found)| f64::from(found) / rank).sum(), relevant as f64)
            }
            Family::ReciprocalRank => ranks.next().map(f64::recip),
            Family::Recall | Family::RPrecision => ratio(ranks.count() as f64, relevant as f64),
            Family::Precision => ratio(ranks.count() as f64, f64::from(cutoff)),
            Family::Success => ranks.next().map(|_| 1.0),
        };
        value.unwrap_or(0.0)
    }

    pub fn describe(&self) -> Measure {
        let (formula, whole, cut) = match self.family {
            Family::Ndcg => (
                "the sum of grade / log2(rank + 1), divided by that sum for the best order",
                "ndcg",
                "ndcg_cut",
            ),
            Family::AveragePrecision => (
                "the sum of the precision at each relevant document's rank, divided by the number of relevant documents",
                "map",
                "map_cut",
            ),
            Family::ReciprocalRank => ("1 / the rank of the first relevant document", "recip_rank", ""),
            Family::Recall => ("the share of the relevant documents that were retrieved", "", "recall"),
            Family::Precision => ("the number of relevant documents divided by the cutoff", "", "P"),
            Family::Success => ("1 if a relevant document was retrieved, and otherwise 0", "", "success"),
            Family::RPrecision => ("the precision at rank R, where R documents are relevant", "Rprec", ""),
        };
        let (within, tool) = match self.cutoff {
            None => (String::new(), format!("pytrec_eval's `{whole}`")),
            Some(cutoff) => (
                format!(", within the first {cutoff} ranks"),
                match self.family {
                    Family::ReciprocalRank => {
                        format!("pytrec_eval's `{whole}` on a run cut at rank {cutoff}")
                    }
                    _ => format!("pytrec_eval's `{cut}_{cutoff}`"),
                },
            ),
        };
        let when_empty = "A query scores 0 if it has no relevant document, or the run leaves it out.";
        Measure::new(&self.name, format!("The mean over queries of {formula}{within}."), when_empty)
            .agrees_with(tool)
    }
}

fn discounted_gain(hits: impl Iterator<Item = Hit>) -> f64 {
    hits.map(|hit| f64::from(hit.grade) / (f64::from(hit.rank) + 1.0).log2()).sum()
}
