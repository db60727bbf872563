//! All SQL and file storage. Each query is written once, for both SQLite and PostgreSQL.
//!
//! Functions that read take a [`db::Conn`]; those that write or lock take a [`db::Tx`].
//! Locks are taken in one order: competition, team, rounds by id.

pub mod active;
pub mod activity;
pub mod analysis;
pub mod announcements;
pub mod audit;
pub mod blobs;
pub mod competitions;
pub mod credentials;
pub mod db;
pub mod digests;
pub mod dump;
pub mod entries;
pub mod events;
pub mod footprint;
pub mod grants;
pub mod identities;
pub mod ids;
pub mod invitations;
pub mod jobs;
pub mod json;
pub mod judging;
pub mod merges;
mod migrate;
pub mod organizers;
pub mod references;
pub mod refusals;
pub mod results;
pub mod roster;
pub mod rounds;
pub mod runs;
pub mod runtimes;
pub mod schema;
pub mod staged_uploads;
pub mod submissions;
pub mod teams;
pub mod throttles;
pub mod users;
