//! Where a faithful copy would give answers away. The platforms never look for that, and `check` does.

use crate::plan::Phase;
use crate::report::Log;
use crate::source::Resource;

fn share_gold(one: &Phase, other: &Phase) -> bool {
    one.golds().any(|a| other.golds().any(|b| a.holds(b) || b.holds(a)))
}

/// Scores on a blind phase's gold, shown before it closes, would undo it. So their phase becomes blind too.
pub fn keep_blind_phases_blind(phases: &mut [Phase], log: &Log) {
    let mut waiting: Vec<usize> =
        (0..phases.len()).filter(|&it| phases[it].is_blind && !phases[it].is_shut).collect();
    while let Some(blind) = waiting.pop() {
        for position in 0..phases.len() {
            let (blind, other) = (&phases[blind], &phases[position]);
            if other.is_blind || other.is_shut || blind.is_over_when(other) || !share_gold(blind, other) {
                continue;
            }
            let message = format!(
                "{0:?} has the same reference data as the blind phase {1:?}, whose scores it would give away. It is \
                 now blind too. Give {1:?} gold of its own, and then set feedback = \"full\" for {0:?}.",
                other.title, blind.title,
            );
            log.decide(other.line, message);
            phases[position].is_blind = true;
            waiting.push(position);
        }
    }
}

/// Practice gold is often handed out on purpose: all of it is among the downloads, its scores are shown, and a
/// later phase decides the competition on other gold.
pub fn publish_practice_gold(phases: &mut [Phase], log: &Log) {
    let is_handed_out = |phase: &Phase| {
        let offered = phases
            .iter()
            .filter(|other| !other.is_shut && other.start.moment.instant <= phase.start.moment.instant);
        let offered = offered.flat_map(|other| &other.downloads);
        let is_offered = |gold: &Resource| {
            let has = |content| offered.clone().any(|(_, download)| download.all_contents.contains(content));
            !gold.all_contents.is_empty() && gold.all_contents.iter().all(has)
        };
        phase.golds().next().is_some() && phase.golds().all(|gold| is_offered(gold))
    };
    let last = phases
        .iter()
        .filter(|phase| phase.golds().next().is_some())
        .max_by_key(|phase| phase.start.moment.instant);
    let is_secret = |phase: &Phase| {
        let guarded = phases.iter().filter(|other| other.is_blind).chain(last);
        guarded.into_iter().any(|other| share_gold(phase, other))
    };
    let published: Vec<bool> = phases.iter().map(|phase| is_handed_out(phase) && !is_secret(phase)).collect();
    for (phase, _) in phases.iter_mut().zip(published).filter(|(_, is_published)| *is_published) {
        let message = format!(
            "The downloads hold all the reference data of {:?}, so it has publish_gold = true.",
            phase.title
        );
        log.changed(phase.line, message);
        phase.publishes_gold = true;
    }
}

/// The files of a download that hold gold which is still secret, each with the phase that it belongs to.
/// `from` is the phase with which the download is offered, or `None` if it always is.
pub fn revealing<'a>(
    download: &'a Resource,
    from: Option<&Phase>,
    phases: &'a [Phase],
    log: &Log,
) -> Vec<(&'a str, &'a str)> {
    let mut revealing: Vec<(&str, &str)> = Vec::new();
    let is_secret =
        |phase: &&Phase| !phase.publishes_gold && from.is_none_or(|from| !phase.is_over_when(from));
    let mut searched = Vec::new();
    for phase in phases.iter().filter(is_secret) {
        for gold in phase.golds() {
            if searched.contains(&&gold.digest) {
                continue;
            }
            searched.push(&gold.digest);
            let is_copy = |name: &&str| {
                download.contents[*name].iter().any(|content| gold.all_contents.contains(content))
            };
            let copies: Vec<&str> = download.files.names().filter(is_copy).collect();
            if download.holds(gold) {
                revealing.extend(copies.into_iter().map(|name| (name, phase.title.as_str())));
            } else if !copies.is_empty() {
                let message = format!(
                    "Participants get {} from {:?}, and the reference data of {:?} has the same. Make sure that those \
                     are not answers.",
                    crate::names::listed(copies),
                    download.path,
                    phase.title,
                );
                log.decide(None, message);
            }
        }
    }
    revealing
}
