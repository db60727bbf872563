//! Plays the examples' past weeks through the real use cases and the worker, on a clock that is set back.

use anyhow::Context;
use jiff::SignedDuration;

use super::example::{Entrant, EntrantRole, Example};
use super::folder::Passwords;
use super::learner;
use super::run::Run;
use crate::app::{App, Settings};
use crate::clock::{Clock, ManualClock, Time};
use crate::service::teams::{self, NewTeam};
use crate::service::upload::{self, Upload};
use crate::service::visit::Visit;
use crate::service::{accounts, publishing};
use crate::store::users::{Role, User};
use crate::worker;

pub const ORGANIZER: &str = "organizer";
pub const PARTICIPANT: &str = "participant";
/// Keeps the uploads of one day apart.
const BETWEEN_ENTRANTS: SignedDuration = SignedDuration::from_mins(47);

struct Stage {
    app: App,
    clock: ManualClock,
    today: Time,
    organizer: User,
    participant: User,
}

pub async fn play(settings: &Settings, examples: &[Example], passwords: &Passwords) -> anyhow::Result<()> {
    let (clock, today) = (ManualClock::default(), settings.clock.now());
    let rounds = examples.iter().flat_map(|example| example.bundle.definition.rounds());
    let start = rounds.map(|round| Time::from(round.window.opens)).fold(today, Time::min);
    clock.set(start);
    let app = App::open(Settings { clock: Clock::Manual(clock.clone()), ..settings.clone() }).await?;
    let (organizer, participant) = tokio::try_join!(
        accounts::add_user(&app, ORGANIZER, Role::Organizer, Some(&passwords.organizer)),
        accounts::add_user(&app, PARTICIPANT, Role::Participant, Some(&passwords.participant)),
    )?;
    let stage = Stage { app, clock, today, organizer, participant };
    for example in examples {
        stage.clock.set(start);
        stage
            .play(example)
            .await
            .with_context(|| format!("the example {}", example.bundle.definition.slug))?;
    }
    Ok(())
}

impl Stage {
    async fn play(&self, example: &Example) -> anyhow::Result<()> {
        let (slug, files) = (&example.bundle.definition.slug, example.bundle.files().clone());
        publishing::save(&self.app, &self.organizer, None, files, &Default::default()).await?;

        let mut uploads = Vec::new();
        for (number, entrant) in (1..).zip(&example.plan.entrants) {
            let user = self.enter(slug, entrant, number).await?;
            for run in &entrant.runs {
                let ago =
                    SignedDuration::from_hours(24 * i64::from(run.days_ago)) + BETWEEN_ENTRANTS * number;
                uploads.push((Time::from(self.today.timestamp() - ago), user.clone(), entrant, run));
            }
        }
        uploads.sort_by_key(|(time, ..)| *time);
        for (time, user, entrant, run) in uploads {
            self.clock.set(time);
            let visit = Visit::open(&self.app, Some(user), slug).await?;
            let sent = send(visit, example, run, upload_of(entrant, run, time)).await;
            sent.with_context(|| format!("{} in the {} phase", entrant.name, run.phase))?;
            while worker::work_once(&self.app).await? {}
        }
        Ok(())
    }

    /// The account that uploads for an entrant.
    async fn enter(&self, slug: &str, entrant: &Entrant, number: i32) -> anyhow::Result<User> {
        let user = match entrant.role {
            EntrantRole::Baseline => return Ok(self.organizer.clone()),
            EntrantRole::Visitor => self.participant.clone(),
            EntrantRole::Team => {
                accounts::add_user(&self.app, &format!("{slug}-{number}"), Role::Participant, None).await?
            }
        };
        let team = NewTeam { name: entrant.name.clone(), accept_terms: true, ..NewTeam::default() };
        teams::found(&Visit::open(&self.app, Some(user.clone()), slug).await?, &team).await?;
        Ok(user)
    }
}

async fn send(visit: Visit, example: &Example, run: &Run, upload: Upload) -> anyhow::Result<()> {
    if let Some(sampling) = &run.sampling {
        return learner::play(&visit, &example.bundle, run, sampling, &upload).await;
    }
    let content = run.submission(&example.bundle)?.into();
    upload::submit(visit, &run.phase, Upload { content, ..upload }).await?;
    Ok(())
}

/// All of an upload but its content.
fn upload_of(entrant: &Entrant, run: &Run, time: Time) -> Upload {
    Upload {
        room: Default::default(),
        track: run.track.clone(),
        file_name: format!("{}.zip", run.system),
        content: Default::default(),
        subtask: run.only_subtask(),
        description: run.description(),
        answers: Default::default(),
        baseline: (entrant.role == EntrantRole::Baseline).then(|| entrant.name.clone()),
        idempotency_key: None,
        is_refereed: false,
        among: Vec::new(),
        received_at: time,
    }
}
