//! Figures for Prometheus. No label names a tenant or a user, so any token may read them.

use std::time::Duration;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    working: Gauge,
    waiting: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let requests = Family::default();
        // From a millisecond to half a minute.
        let durations: Family<Labels, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.0, 16)));
        let (working, waiting) = (Gauge::default(), Gauge::default());

        let mut registry = Registry::with_prefix("wellkept");
        registry.register("requests", "Requests answered", requests.clone());
        let help = "Time until the response began";
        registry.register_with_unit("request_duration", help, Unit::Seconds, durations.clone());
        registry.register("requests_working", "Requests being worked on", working.clone());
        registry.register("requests_waiting", "Requests waiting for a worker", waiting.clone());
        Self { registry, requests, durations, working, waiting }
    }

    pub(super) fn count(&self, method: &str, route: &str, status: u16, took: Duration) {
        let mut labels = vec![("method", method.to_owned()), ("route", route.to_owned())];
        self.durations.get_or_create(&labels).observe(took.as_secs_f64());
        labels.push(("status", status.to_string()));
        self.requests.get_or_create(&labels).inc();
    }

    pub(super) fn render(&self, (working, waiting): (usize, usize)) -> String {
        self.working.set(working as i64);
        self.waiting.set(waiting as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}
