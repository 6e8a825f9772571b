//! Measures what the judge costs, cold and warm, beside one encoding of a query.

#![allow(clippy::print_stdout)]

use std::time::{Duration, Instant};

use wellkept::model::Judge;
use wellkept::{
    Result,
    model::{Encoder, Purpose},
};
use wellkept_models::{DEFAULT_MODEL, LocalEncoder, LocalJudge};

/// With each of the older texts, a pair of about 35 tokens.
const NEWER: &str =
    "We moved the nightly backups of the orders database to Frankfurt at the end of March.";
const OLDERS: [&str; 4] = [
    "The nightly backups of the orders database are kept in a bucket in Dublin.",
    "Backups of the orders database are restored on the first Monday as a drill.",
    "Priya owns the orders database and has to approve each change to its schema.",
    "The staging cluster runs in Frankfurt and is rebuilt from scratch every single night.",
];

fn main() -> Result<()> {
    let judge = LocalJudge::new();
    judge.prepare()?;
    println!("loading: {:.1?}", time(|| judge.load())?);
    println!("first comparison with 4: {:.1?}", time(|| judge.probabilities(NEWER, &OLDERS))?);
    for count in [1, 3, 4] {
        report(&format!("comparison with {count}"), || {
            judge.probabilities(NEWER, &OLDERS[..count])
        })?;
    }
    let encoder = LocalEncoder::new(DEFAULT_MODEL);
    let query = "Where are the nightly backups of the orders database kept?";
    report("encoding of a query", || encoder.encode(query, Purpose::Query))
}

fn report<T>(name: &str, work: impl Fn() -> Result<T>) -> Result<()> {
    let mut times = (0..21).map(|_| time(&work)).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("{name}: median {:.1?}, least {:.1?}", times[times.len() / 2], times[0]);
    Ok(())
}

fn time<T>(work: impl Fn() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}
