//! The pages of visitors and participants, through the router.

mod account;
mod competition;
mod frame;
mod leaderboard;
mod login;
mod team;
mod upload;
