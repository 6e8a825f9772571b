//! Daily upkeep of every space. Replicas need not agree on who does it: a space notes when it began.

use std::{thread, time::Duration};

use wellkept::{Engine, Result, Role, SpaceId};

/// A server answers its first requests before it starts on anything else.
const HEAD_START: Duration = Duration::from_secs(3);

/// How often each space is asked whether a day has passed.
const CHECK_EVERY: Duration = Duration::from_secs(60 * 60);

/// Works on one space at a time. A run that the process's end cuts short loses nothing, so the
/// thread is never joined.
pub(super) fn start(engine: Engine) {
    thread::spawn(move || {
        thread::sleep(HEAD_START);
        loop {
            if let Err(error) = tend_all(&engine) {
                tracing::warn!(%error, "upkeep cannot list the spaces");
            }
            thread::sleep(CHECK_EVERY);
        }
    });
}

fn tend_all(engine: &Engine) -> Result<()> {
    for id in engine.spaces()? {
        if let Err(error) = tend(engine, &id) {
            tracing::warn!(tenant = id.tenant(), %error, "upkeep failed");
        }
    }
    Ok(())
}

fn tend(engine: &Engine, id: &SpaceId) -> Result<()> {
    if let Some(report) = engine.space(id.clone(), Role::Admin)?.upkeep_if_due()? {
        let archived = report.expired + report.idle + report.over_cap + report.condensed;
        let (queued, failed) = (report.queued, report.failed.len());
        tracing::info!(tenant = id.tenant(), archived, queued, failed, "upkeep ran");
    }
    Ok(())
}
