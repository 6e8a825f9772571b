//! Figures for Prometheus. No label names a tenant or a user, so any token may read them.

use std::{fmt, time::Duration};

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text::encode},
    metrics::{
        MetricType,
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};
use wellkept::Engine;

use super::App;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    working: Gauge,
    waiting: Gauge,
}

impl Metrics {
    pub(super) fn new(engine: Engine) -> Self {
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
        registry.register_collector(Box::new(OfEngine(engine)));
        Self { registry, requests, durations, working, waiting }
    }

    pub(super) fn count(&self, method: &str, route: &str, status: u16, took: Duration) {
        let mut labels = vec![("method", method.to_owned()), ("route", route.to_owned())];
        self.durations.get_or_create(&labels).observe(took.as_secs_f64());
        labels.push(("status", status.to_string()));
        self.requests.get_or_create(&labels).inc();
    }
}

pub(super) fn respond(app: &App) -> Response {
    let (metrics, (working, waiting)) = (&app.metrics, app.workers.occupancy());
    metrics.working.set(working as i64);
    metrics.waiting.set(waiting as i64);
    let mut text = String::new();
    encode(&mut text, &metrics.registry).expect("writing to a string cannot fail");
    ([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response()
}

/// Reads the engine's own counts when they are asked for.
#[derive(Debug)]
struct OfEngine(Engine);

impl Collector for OfEngine {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let (activity, (spaces, bytes)) = self.0.activity();
        let queued = activity.encodings_queued.get().saturating_sub(activity.encodings_done.get());
        let gauges = [
            ("index_spaces", "Spaces whose index is in memory", spaces as i64),
            ("index_bytes", "The size of those", bytes as i64),
            ("encodings_waiting", "Large writes that have no vectors yet", queued as i64),
        ];
        for (name, help, value) in gauges {
            ConstGauge::new(value).encode(encoder.encode_descriptor(
                name,
                help,
                None,
                MetricType::Gauge,
            )?)?;
        }
        let counters = [
            ("judge_pairs", "Pairs that were judged", &activity.pairs_judged, 1.0),
            ("judge_seconds", "The time that took", &activity.judging_microseconds, 1e-6),
            (
                "judge_put_off",
                "Memories that could not be judged yet",
                &activity.judgements_put_off,
                1.0,
            ),
            ("upkeep_runs", "Runs of upkeep", &activity.upkeep_runs, 1.0),
            ("upkeep_archived", "Memories that upkeep archived", &activity.archived, 1.0),
            (
                "upkeep_failed_summaries",
                "Summaries that it could not make",
                &activity.failed_summaries,
                1.0,
            ),
        ];
        for (name, help, count, unit) in counters {
            ConstCounter::new(count.get() as f64 * unit).encode(encoder.encode_descriptor(
                name,
                help,
                None,
                MetricType::Counter,
            )?)?;
        }
        Ok(())
    }
}
