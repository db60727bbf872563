//! An order for a document's objects that follows from what they say, and not from where they stand.
//!
//! Alignment breaks its last ties by this order. Objects with the same fills are told apart by what they
//! point to and what points to them (colour refinement), so a perfect response lines up with the key
//! however it numbers them.

use super::document::{Document, Object};

/// Bounds the work on a long chain of identical objects, where ids then settle the rest.
const MOST_ROUNDS: usize = 64;

/// `ids` are the objects' names, which must not fall from one object to the next.
pub(super) fn order(document: &Document, ids: &[Option<&str>]) -> Vec<usize> {
    let objects = &document.objects;
    let mut order: Vec<usize> = (0..objects.len()).collect();
    if objects.len() < 2 {
        return order;
    }
    order.sort_by_key(|&place| (ids[place], &objects[place]));
    let mut colours = ranks(&objects.iter().map(content).collect::<Vec<_>>());
    if document.has_pointers() {
        colours = refine(colours, &links(objects), &order);
    }
    order.sort_by_key(|&place| colours[place]);
    order
}

/// What the object says as a response, apart from where its pointers lead.
fn content(object: &Object) -> impl Ord {
    let fills = object.slots.iter().flat_map(|slot| {
        slot.fills().iter().map(|fill| {
            let text = fill.values[0].text().map(|text| text.clean());
            (slot.id, text, fill.tags.first().map(|tag| tag.clean()))
        })
    });
    let mut fills: Vec<_> = fills.collect();
    fills.sort_unstable();
    (object.class, fills)
}

#[derive(Clone)]
struct Link {
    slot: usize,
    is_outgoing: bool,
    other: usize,
}

fn links(objects: &[Object]) -> Vec<Vec<Link>> {
    let mut links = vec![Vec::new(); objects.len()];
    for (source, object) in objects.iter().enumerate() {
        for slot in &object.slots {
            for target in slot.fills().iter().filter_map(|fill| fill.values[0].target()) {
                links[source].push(Link { slot: slot.id, is_outgoing: true, other: target });
                links[target].push(Link { slot: slot.id, is_outgoing: false, other: source });
            }
        }
    }
    links
}

/// Splits colours and never reorders them, so classes stay together.
fn refine(mut colours: Vec<usize>, links: &[Vec<Link>], order: &[usize]) -> Vec<usize> {
    for _ in 0..MOST_ROUNDS {
        let surroundings = |(&colour, links): (&usize, &Vec<Link>)| {
            let mut around: Vec<_> =
                links.iter().map(|link| (link.slot, link.is_outgoing, colours[link.other])).collect();
            around.sort_unstable();
            (colour, around)
        };
        let refined = ranks(&colours.iter().zip(links).map(surroundings).collect::<Vec<_>>());
        if refined != colours {
            colours = refined;
            continue;
        }
        // What is still alike is symmetrical, so any one twin can be singled out; its neighbours follow.
        let mut members = vec![0; colours.len()];
        colours.iter().for_each(|&colour| members[colour] += 1);
        let twins = order.iter().filter(|&&place| members[colours[place]] > 1 && !links[place].is_empty());
        let Some(&chosen) = twins.min_by_key(|&&place| colours[place]) else { break };
        colours = ranks(
            &colours.iter().enumerate().map(|(place, &colour)| (colour, place != chosen)).collect::<Vec<_>>(),
        );
    }
    colours
}

/// For each key, how many different keys are smaller.
fn ranks<Key: Ord>(keys: &[Key]) -> Vec<usize> {
    let mut sorted: Vec<&Key> = keys.iter().collect();
    sorted.sort_unstable();
    sorted.dedup();
    keys.iter().map(|key| sorted.partition_point(|&other| other < key)).collect()
}
