//! Tests in Chromium. They need `chromedriver` on the `PATH`: `cargo test browser -- --ignored`.

mod account;
mod active;
mod campaign;
mod harness;
mod judging;
mod participant;
