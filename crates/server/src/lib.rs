//! The Tallyard server and command line.
//!
//! Dependencies point one way: [`cli`] and [`http`] call use cases in [`service`], which alone (with
//! [`worker`]) call [`store`], where all SQL and file storage live.

pub mod app;
mod background;
pub mod cli;
pub mod clock;
pub mod error;
pub mod http;
pub mod limits;
pub mod mail;
pub mod metrics;
pub mod oidc;
pub mod scale;
pub mod secret;
pub mod service;
pub mod store;
pub mod text;
pub mod worker;
