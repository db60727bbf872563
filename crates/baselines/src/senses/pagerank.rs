//! Personalized PageRank, word to word (Agirre and Soroa 2009): the sense that walks from the other words of
//! the sentence visit most.
//!
//! The rank from several words is the sum of the ranks from each. So a lemma's walks are followed once, and
//! serve every sentence that has it.

use indexmap::IndexMap;
use tallyard_scorer::Problems;
use tallyard_scorer::worksheet::Wordnet;

use super::graph::{Graph, Walks};
use super::{Signatures, Word, best};
use crate::{Job, System};

pub(crate) const SYSTEM: System = System {
    name: "pagerank",
    summary: "The sense that walks in the wordnet reach most often from the rest of the sentence",
    run: |job| super::answer(job, |wordnet, sentences| choose(job, wordnet, sentences)),
};

fn choose(job: &Job, wordnet: &Wordnet, sentences: &[Vec<Word>]) -> Result<Vec<Option<usize>>, Problems> {
    let signatures = Signatures::read(wordnet)?;
    let graph = graph(wordnet, &signatures)?;
    let mut occurrences = IndexMap::<&str, (&Word, Vec<usize>)>::new();
    for (place, sentence) in sentences.iter().enumerate() {
        for word in sentence {
            let (_, places) = occurrences.entry(word.lemma).or_insert((word, Vec::new()));
            if places.last() != Some(&place) {
                places.push(place);
            }
        }
    }

    let unranked = |sentence: &Vec<Word>| sentence.iter().map(|word| vec![0.0; word.senses.len()]).collect();
    let mut ranks: Vec<Vec<Vec<f32>>> = sentences.iter().map(unranked).collect();
    let mut walks = Walks::on(&graph);
    for (source, places) in job.each("Walking the wordnet", occurrences.values()) {
        let stems = signatures.stems_of(source.lemma).map(|stem| wordnet.synsets.len() + stem);
        walks.start_from(&source.senses.iter().copied().chain(stems).collect::<Vec<_>>());
        for &place in places {
            for (word, ranks) in sentences[place].iter().zip(&mut ranks[place]) {
                if word.lemma != source.lemma && word.senses.len() > 1 {
                    ranks.iter_mut().zip(word.senses).for_each(|(rank, &sense)| *rank += walks.rank(sense));
                }
            }
        }
    }
    let ranked = sentences.iter().flatten().zip(ranks.iter().flatten());
    Ok(ranked.map(|(word, ranks)| Some(best(word.senses.iter().copied().zip(ranks))?.0)).collect())
}

/// The nodes are the synsets, and after them the stems. Relations of any name link synsets, and each synset
/// is linked to the stems of its signature.
fn graph(wordnet: &Wordnet, signatures: &Signatures) -> Result<Graph, Problems> {
    let (mut edges, synsets) = (Vec::new(), wordnet.synsets.len());
    wordnet.synset_relations(|pair, _| edges.push(pair))?;
    wordnet.unit_relations(|pair, _| edges.push(pair.map(|unit| wordnet.units[unit][1])))?;
    for (synset, stems) in signatures.of_synset.iter().enumerate() {
        edges.extend(stems.iter().map(|stem| [synset, synsets + stem]));
    }
    Ok(Graph::new(synsets + signatures.numbers.len(), &edges))
}
