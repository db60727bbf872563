//! The server's tests, through the real router, worker and database.
//!
//! They use SQLite, or PostgreSQL where `TALLYARD_TEST_DATABASE_URL` names one.

mod access;
mod account;
mod accounts;
mod active;
mod afterlife;
mod agreement;
mod analysis;
mod baseline;
mod boards;
mod browser;
mod campaign;
mod codabench;
mod command_line;
mod conformance;
mod demo;
mod editor;
mod fresh_scores;
mod importing;
mod judging;
mod leaderboards;
mod leaks;
mod manage;
mod openapi;
mod pages;
mod parts;
mod process;
mod programs;
mod publishing;
mod queue;
mod quota;
mod resilience;
mod revisions;
mod scoring_commands;
mod storage;
mod support;
mod teams;
mod tracks;
mod uploads;
