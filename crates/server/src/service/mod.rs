//! Use cases. Pages, the API and the command line all come in through these.

pub mod account;
pub mod accounts;
pub mod active;
pub mod analysis;
pub mod announcements;
pub mod bundles;
pub mod catalog;
pub mod downloads;
pub mod editing;
pub mod entries;
mod frozen;
pub mod leaderboards;
pub mod manage;
pub mod overall;
pub mod paper;
pub mod passwords;
pub mod publishing;
pub mod quota;
pub mod release;
pub mod revisions;
pub mod significance;
pub mod standings;
pub mod submissions;
pub mod teams;
pub mod throttle;
pub mod upload;
pub mod visit;
