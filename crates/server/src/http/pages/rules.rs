//! Each round's rules, in plain words.

use askama::Template;
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::{Audience, Counts, Feedback, PublishGold, Quota, Registration, markdown};

use super::format::grouped;
use super::frame::Frame;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::catalog::Stage;
use crate::service::visit::{RoundView, Visit};
use crate::text::counted;

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/rules", get(show))
}

#[derive(Template)]
#[template(path = "rules.html")]
struct RulesPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    rounds: Vec<RoundRules>,
    taking_part: String,
}

/// The rounds of one phase that have the same rules.
struct RoundRules {
    phase: String,
    stage: Stage,
    subtasks: Vec<String>,
    /// Each with its name.
    rules: Vec<(&'static str, String)>,
}

async fn show(frame: Frame, visit: Visit) -> Result<Response> {
    let mut rounds = Vec::new();
    for phase in &visit.definition().phases {
        let worded = visit.rounds_of(&phase.id)?.into_iter().map(|view| {
            (
                (Stage::of(view.window, visit.now.timestamp()), rules(&visit, &view)),
                view.subtask.title.clone(),
            )
        });
        rounds.extend(grouped(worded).into_iter().map(|((stage, rules), subtasks)| RoundRules {
            phase: phase.title.clone(),
            stage,
            subtasks,
            rules,
        }));
    }
    frame.render(RulesPage { frame: &frame, visit: &visit, rounds, taking_part: taking_part(&visit) })
}

fn rules(visit: &Visit, view: &RoundView<'_>) -> Vec<(&'static str, String)> {
    let round = view.round;
    let extension = if view.window == round.window { "" } else { ", extended for your team" };
    let closes = view.window.closes.map_or("Never".to_owned(), |closes| visit.format(closes) + extension);
    let counts = match round.counts {
        Counts::Last => "Your team’s latest entry.",
        Counts::Best => "Your team’s best entry.",
        Counts::Chosen => "The entry that your team chooses before the close; otherwise its latest.",
        Counts::All => "Every entry has a row of its own.",
        Counts::ChosenMany => "Every entry that your team chooses before the close; if none, its latest.",
    };
    let audience = match round.leaderboard {
        Audience::Public => "Open to everyone.",
        Audience::Participants => "For participants only.",
        Audience::Organizers => "For organizers only.",
    };
    let gold = match round.publish_gold {
        PublishGold::Never => "Kept secret.".to_owned(),
        PublishGold::At(time) => {
            format!("Published at {}, or after the last deadline if that is later.", visit.format(time))
        }
        PublishGold::Always => "Public once the round opens.".to_owned(),
    };
    vec![
        ("Opens", visit.format(view.window.opens)),
        ("Closes", closes),
        ("Submissions", quota(round.quota)),
        ("Feedback", feedback(visit, view)),
        ("What counts", counts.to_owned()),
        ("Leaderboard", audience.to_owned()),
        ("Gold labels", gold),
    ]
}

pub(super) fn quota(quota: Quota) -> String {
    let limits = [(quota.total, "in all"), (quota.per_week, "a week"), (quota.per_day, "a day")];
    let limits: Vec<String> =
        limits.iter().filter_map(|(most, period)| Some(format!("{} {period}", (*most)?))).collect();
    match limits.is_empty() {
        true => "As many as you like.".to_owned(),
        false => format!("At most {}, for each team and subtask.", limits.join(" and ")),
    }
}

pub(super) fn feedback(visit: &Visit, view: &RoundView<'_>) -> String {
    match view.round.feedback {
        Feedback::Full if view.subtask.program.is_some() => {
            "You see your scores once the program has run.".to_owned()
        }
        Feedback::Full => "You see your scores at once.".to_owned(),
        _ if view.disclosure.is_released => "The scores have been released.".to_owned(),
        Feedback::Public => format!(
            "You see your scores on the public part of the data. The final ranking is on the rest. {}",
            release(visit, view)
        ),
        Feedback::Ladder => format!(
            "You see your scores on the public part of the data, but only when they beat your best by {}. \
             The final ranking is on the rest. {}",
            view.round.ladder_margin,
            release(visit, view)
        ),
        Feedback::None => format!("You learn only that an entry was accepted. {}", release(visit, view)),
    }
}

pub(super) fn release(visit: &Visit, view: &RoundView<'_>) -> String {
    match view.round.release {
        Some(time) => format!(
            "Scores are released at {}, or after the last deadline if that is later.",
            visit.format(time)
        ),
        None => "Scores appear when the organizers release them.".to_owned(),
    }
}

pub(super) fn taking_part(visit: &Visit) -> String {
    let definition = visit.definition();
    let admission = match definition.registration {
        Registration::Open if definition.allowed_domains.is_empty() => "Anyone may found a team.",
        Registration::Open => "Teams are admitted by mail address.",
        Registration::Approval => "The organizers approve each new team.",
        Registration::Invitation => "A new team needs an invitation link from the organizers.",
    };
    let domains = match definition.allowed_domains.as_slice() {
        [] => String::new(),
        domains => format!(" Your account needs an address at {}.", domains.join(" or ")),
    };
    let size = definition
        .max_team_size
        .map(|most| format!(" A team has at most {}.", counted(most, "member", "members")));
    format!("{admission}{domains}{} Each person is in one team.", size.unwrap_or_default())
}
