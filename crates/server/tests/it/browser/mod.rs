//! Tests in Chromium. They need `chromedriver` on the `PATH`: `cargo test browser -- --ignored`.

mod account;
mod active;
mod harness;
mod participant;
