//! Daily upkeep in a process that keeps running: the HTTP server, or an MCP server.

use std::{thread, time::Duration};

use wellkept::Result;

use crate::{Handle, handle::Backend};

/// A process answers its first requests before it starts on anything else.
const HEAD_START: Duration = Duration::from_secs(3);

/// How often each space is asked whether a day has passed.
const CHECK_EVERY: Duration = Duration::from_secs(60 * 60);

/// Keeps up the `spaces`, one at a time, for as long as the process lives. A run that the process's
/// end cuts short loses nothing, so the thread is never joined.
pub fn in_background<S>(spaces: impl Fn() -> Result<S> + Send + 'static)
where
    S: IntoIterator<Item = Result<Handle>>,
{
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

fn keep_up(space: Result<Handle>) {
    let tenant = match &space {
        Ok(Handle(Backend::Local(space))) => Some(space.id().tenant().to_owned()),
        _ => None,
    };
    match space.and_then(|space| space.keep_up()) {
        Ok(None) => {}
        Ok(Some(report)) => {
            let archived = report.expired + report.idle + report.over_cap + report.condensed;
            let (queued, failed) = (report.queued, report.failed.len());
            tracing::info!(tenant, archived, queued, failed, "upkeep ran");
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
