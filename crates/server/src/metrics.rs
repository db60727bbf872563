//! What a process counts about itself, for Prometheus. No label names a competition, a team or a person.

use std::time::Duration;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::error::{Error, Result};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SECONDS: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 300.0];

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct Answered {
    pub method: &'static str,
    /// The route's template, so that neither a secret nor a stranger's text becomes a label.
    pub route: String,
    pub status: u16,
}

type Outcome = [(&'static str, &'static str); 1];

pub struct Metrics {
    registry: Registry,
    requests: Family<Answered, Histogram>,
    uploads: Family<Outcome, Counter>,
    jobs: Family<Outcome, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(SECONDS);
        let requests = Family::new_with_constructor(histogram);
        let uploads = Family::default();
        let jobs = Family::new_with_constructor(histogram);
        let mut registry = Registry::with_prefix("tallyard");
        registry.register("request_seconds", "From a request's head to its answer's", requests.clone());
        registry.register("uploads", "Uploads that arrived whole, without dry runs", uploads.clone());
        registry.register("job_seconds", "Attempts to score an upload", jobs.clone());
        Self { registry, requests, uploads, jobs }
    }
}

impl Metrics {
    pub fn note_request(&self, answered: &Answered, time: Duration) {
        self.requests.get_or_create(answered).observe(time.as_secs_f64());
    }

    pub fn note_upload<T>(&self, result: &Result<T>) {
        let outcome = match result {
            Ok(_) => "accepted",
            Err(Error::Refused(_)) => "refused",
            Err(Error::Internal(_)) => "failed",
        };
        self.uploads.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn note_job(&self, result: &Result<()>, time: Duration) {
        let outcome = if result.is_ok() { "finished" } else { "postponed" };
        self.jobs.get_or_create(&[("outcome", outcome)]).observe(time.as_secs_f64());
    }

    /// What was counted, and then `gauges`, in the OpenMetrics text format.
    pub fn encode(&self, gauges: &Registry) -> Result<String, std::fmt::Error> {
        let mut encoded = String::new();
        text::encode_registry(&mut encoded, &self.registry)?;
        text::encode(&mut encoded, gauges)?;
        Ok(encoded)
    }
}
