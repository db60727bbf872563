//! Which documents to have labelled next, in active learning.

use rand::seq::SliceRandom;
use tallyard_scorer::{Files, Problems};

use crate::tagger::{Trained, features};
use crate::{Job, System};

/// What a sampling system writes: the names of the input files, one on each line, the most wanted first.
pub const ORDER_FILE: &str = "order.txt";

pub(crate) const RANDOM: System =
    System { name: "random-sampling", summary: "The input files in a random order", run: at_random };

pub(crate) const UNCERTAINTY: System = System {
    name: "uncertainty-sampling",
    summary: "The input files, from the one that the tagger is least sure of; needs a scorer",
    run: by_uncertainty,
};

fn at_random(job: &Job) -> Result<Files, Problems> {
    let mut names: Vec<&str> = job.input.names().collect();
    names.shuffle(&mut job.generator());
    Ok(order(names.into_iter()))
}

/// Margin sampling (Scheffer, Decomain and Wrobel 2001), averaged over a document's tokens.
fn by_uncertainty(job: &Job) -> Result<Files, Problems> {
    let Trained { model, passages, input } = Trained::on(job)?;
    let mut documents = Vec::new();
    for (name, bytes) in job.each("Weighing documents", input.iter()) {
        let mut leads = Vec::new();
        passages.mark(&Files::from_iter([(name.to_owned(), bytes.clone())]), &mut |text| {
            leads.extend(model.leads(&features(text)));
            Vec::new()
        })?;
        // An empty document teaches nothing.
        let mean =
            if leads.is_empty() { f32::INFINITY } else { leads.iter().sum::<f32>() / leads.len() as f32 };
        documents.push((mean, name));
    }
    documents.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    Ok(order(documents.into_iter().map(|(_, name)| name)))
}

fn order<'a>(names: impl Iterator<Item = &'a str>) -> Files {
    let lines: String = names.flat_map(|name| [name, "\n"]).collect();
    Files::from_iter([(ORDER_FILE.to_owned(), lines.into())])
}
