//! Running a campaign, as its organizer.

mod announcements;
mod dashboard;
mod exports;
mod grants;
mod merges;
mod pages;
mod people;
mod teams;

use serde_json::{Value, json};

use crate::support::client::column;
use crate::support::{Client, Reply};

const MANAGE: &str = "/api/v1/competitions/terms/manage";

impl Client {
    async fn manage(&self, path: &str) -> Value {
        self.get(&format!("{MANAGE}/{path}")).await.ok()
    }

    async fn order(&self, path: &str, body: Value) -> Reply {
        self.post(&format!("{MANAGE}/{path}"), body).await
    }

    async fn decide(&self, decision: &str, teams: &[i64]) -> Value {
        self.order("decisions", json!({"decision": decision, "teams": teams, "reason": "The rules"}))
            .await
            .ok()
    }

    pub async fn merge(&self, team: i64, into: &str) -> Reply {
        self.order(&format!("teams/{team}/merge"), json!({"into": into, "reason": "One lab"})).await
    }

    async fn extend(&self, team: i64, phase: &str, closes: &str) -> Reply {
        self.order(
            &format!("teams/{team}/deadline"),
            json!({"phase": phase, "closes": closes, "reason": "Outage"}),
        )
        .await
    }

    /// The newest line of the audit log: who, what and why.
    async fn last_act(&self) -> Value {
        let act = &self.manage("log").await["acts"][0];
        json!([act["actor"], act["action"], act["reason"]])
    }

    async fn team_names(&self, query: &str) -> Value {
        column(&self.manage(&format!("teams?{query}")).await["teams"], "name")
    }

    /// Every entry, from the export as JSON Lines.
    async fn exported(&self) -> Value {
        let reply = self.get(&format!("{MANAGE}/exports/entries.jsonl")).await;
        reply.ok();
        reply.text().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
    }
}
