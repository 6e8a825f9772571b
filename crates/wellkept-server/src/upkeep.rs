//! Daily upkeep, syncing, and judging what waits, in a process that keeps running: the HTTP server, or an MCP
//! server.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use wellkept::{Error, Result};

use crate::{Handle, handle::Backend};

/// A process answers its first requests before it starts on anything else.
const HEAD_START: Duration = Duration::from_secs(3);

/// How often each space is asked whether a day has passed.
const CHECK_EVERY: Duration = Duration::from_secs(60 * 60);

/// How soon the spaces are asked again whether something waits for the judge, and after a failure.
const JUDGE_EVERY: Duration = Duration::from_secs(15);
const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);

/// How soon what was written here is sent, and what has arrived is taken in.
const SYNC_EVERY: Duration = Duration::from_secs(10);

/// The judge works in stints of this length, and so many in one space before the next has its turn.
const STINT: Duration = Duration::from_secs(1);
const STINTS: usize = 10;

/// It rests this many times as long as it has worked, so that a large import does not slow requests.
const REST: u32 = 4;

/// Keeps up the `spaces`, one at a time, for as long as the process lives. A run that the process's
/// end cuts short loses nothing, so the thread is never joined.
pub fn in_background<S>(spaces: impl Fn() -> Result<S> + Send + Sync + 'static)
where
    S: IntoIterator<Item = Result<Handle>>,
{
    let spaces = Arc::new(spaces);
    let to_judge = spaces.clone();
    thread::spawn(move || {
        thread::sleep(HEAD_START);
        loop {
            let judged = to_judge()
                .and_then(|spaces| spaces.into_iter().try_for_each(|space| judge(&space?)));
            if let Err(error) = &judged {
                tracing::warn!(%error, "judging is put off");
            }
            thread::sleep(if judged.is_ok() { JUDGE_EVERY } else { RETRY_AFTER });
        }
    });
    thread::spawn(move || {
        thread::sleep(HEAD_START);
        loop {
            match spaces() {
                Ok(spaces) => spaces.into_iter().for_each(keep_up),
                Err(error) => tracing::warn!(%error, "upkeep cannot list the spaces"),
            }
            thread::sleep(CHECK_EVERY);
        }
    });
}

/// Syncs those of the `spaces` that have a folder, for as long as the process lives.
pub fn sync_in_background<S>(spaces: impl Fn() -> Result<S> + Send + 'static)
where
    S: IntoIterator<Item = Result<Handle>>,
{
    thread::spawn(move || {
        let mut said = Vec::new();
        loop {
            // A folder that is away for a day is one warning.
            let problems: Vec<_> =
                spaces().into_iter().flatten().flatten().flat_map(sync).collect();
            for problem in problems.iter().filter(|problem| !said.contains(*problem)) {
                tracing::warn!(problem, "syncing is incomplete");
            }
            said = problems;
            thread::sleep(SYNC_EVERY);
        }
    });
}

/// Gives what went wrong.
fn sync(space: Handle) -> Vec<String> {
    match space.sync_if_set() {
        Ok(report) => report.map(|report| report.warnings).unwrap_or_default(),
        Err(error) => vec![error.to_string()],
    }
}

fn judge(space: &Handle) -> Result<()> {
    for _ in 0..STINTS {
        let began = Instant::now();
        let mut report = space.judge_some(STINT)?;
        if let Some(warning) = report.warnings.pop() {
            return Err(Error::unavailable(warning));
        }
        // A download is not work.
        thread::sleep(began.elapsed().min(2 * STINT) * REST);
        if report.judged == 0 || report.unjudged == 0 {
            break;
        }
    }
    Ok(())
}

fn keep_up(space: Result<Handle>) {
    let tenant = match &space {
        Ok(Handle(Backend::Local(space))) => Some(space.id().tenant().to_owned()),
        _ => None,
    };
    match space.and_then(|space| space.keep_up()) {
        Ok(None) => {}
        Ok(Some(report)) => {
            let archived = report.expired + report.idle + report.over_cap + report.condensed;
            let (superseded, failed) = (report.superseded, report.failed.len());
            tracing::info!(tenant, archived, superseded, failed, "upkeep ran");
            // The reasons come from a summariser, and may quote a user's words.
            if failed > 0 {
                tracing::warn!(
                    tenant,
                    "upkeep could not make a summary; `wellkept upkeep` says why"
                );
            }
        }
        Err(error) => tracing::warn!(tenant, %error, "upkeep failed"),
    }
}
