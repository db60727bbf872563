//! Who was in a team when a round closed for it.

use std::collections::HashMap;

use tallyard_competition::rules::visibility;

use crate::clock::Time;
use crate::error::Result;
use crate::service::visit::{RoundView, Visit};
use crate::store::ids::{RoundId, TeamId};
use crate::store::roster::{self, Membership, Person};
use crate::store::{grants, merges};

pub struct Lineups {
    stays: HashMap<TeamId, Vec<Membership>>,
    deadlines: HashMap<(RoundId, TeamId), Time>,
    merges: HashMap<TeamId, (TeamId, Time)>,
}

impl Lineups {
    pub async fn read(visit: &Visit) -> Result<Self> {
        let (conn, competition) = (&mut visit.app.db.read(), visit.competition.id);
        let mut stays: HashMap<TeamId, Vec<Membership>> = HashMap::new();
        for stay in roster::memberships(conn, competition).await? {
            stays.entry(stay.team_id).or_default().push(stay);
        }
        let deadlines = grants::deadlines(conn, competition).await?;
        let merges = merges::of_competition(conn, competition).await?;
        Ok(Self {
            stays,
            deadlines: deadlines.into_iter().map(|(round, team, closes)| ((round, team), closes)).collect(),
            merges: merges.into_iter().map(|(from, into, at)| (from, (into, at))).collect(),
        })
    }

    /// The people behind an entry that `sender` made: at the round's close or, until then, now.
    pub fn behind(&self, view: &RoundView<'_>, sender: TeamId) -> Vec<Person> {
        let is_before_close = |team: TeamId, time: Time| {
            let granted = self.deadlines.get(&(view.record.id, team)).map(|closes| closes.timestamp());
            visibility::extended(view.round.window, granted)
                .closes
                .is_none_or(|closes| time.timestamp() < closes)
        };
        let mut team = sender;
        while let Some(&(into, _)) = self.merges.get(&team).filter(|(_, at)| is_before_close(team, *at)) {
            team = into;
        }
        let stays = self.stays.get(&team).into_iter().flatten();
        stays
            .filter(|stay| is_before_close(team, stay.joined_at))
            .filter(|stay| !stay.left_at.is_some_and(|left| is_before_close(team, left)))
            .map(|stay| stay.person.clone())
            .collect()
    }
}
