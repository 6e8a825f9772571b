//! Work that no command waits for: fetching the judge, syncing and encoding.

mod encoding;

use std::{
    fs::{self, File},
    io,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use wellkept::{Error, Result, model::Judge};

pub use self::encoding::{encode, encode_afterwards, resume_encoding};
use crate::context::Context;

/// Held by the one process of a home that waits for the download.
const LOCK_FILE: &str = "judge.lock";

/// What a download's process has not judged by then is left to upkeep.
const PATIENCE: Duration = Duration::from_secs(60);

/// Starts a process that outlives this one, and holds none of its pipes.
pub fn detach(command: &mut Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A host ends its hooks' process groups as it exits, and so does Ctrl-C.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const DETACHED_IN_A_NEW_GROUP: u32 = 0x0208;
        std::os::windows::process::CommandExt::creation_flags(command, DETACHED_IN_A_NEW_GROUP);
    }
    command.spawn().map(drop)
}

/// For a hook: has another process, with the same arguments, do [`catch_up`].
pub fn start_catching_up(folder: &Path) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    detach(command.args(std::env::args_os().skip(1)).arg("--catch-up-in").arg(folder))
}

/// Syncs, and has the judge compare the team's memory in `folder` with the person's own.
pub fn catch_up(context: &Context, folder: &Path) -> Result<()> {
    let space = context.offline()?.space_in(folder)?;
    let synced = space.sync_if_set();
    space.team()?;
    let warning = synced?.and_then(|report| report.warnings.into_iter().next());
    warning.map_or(Ok(()), |warning| Err(Error::unavailable(format!("sync: {warning}"))))
}

/// For a process that is about to end: has another send what it wrote last.
pub fn sync_afterwards(context: &Context) {
    if context.url().is_none()
        && context.space().and_then(|space| space.is_synced_here()).unwrap_or(false)
        && let Err(error) = context.child().and_then(|mut child| detach(child.arg("sync")))
    {
        tracing::warn!(%error, "the last changes are not sent until the next sync");
    }
}

/// For a command that soon ends: has another process fetch the judge, if it is on and missing.
pub fn fetch_judge(context: &Context) {
    if context.judge().ok().flatten().is_some_and(|judge| !judge.is_ready())
        && let Err(error) =
            context.child().and_then(|mut child| detach(child.args(["upkeep", "--fetch-judge"])))
    {
        tracing::warn!(%error, "the judge is not being fetched; `wellkept upkeep` does that");
    }
}

/// What the process that [`fetch_judge`] starts does: fetches, and judges what was written meanwhile.
pub fn fetch_and_judge(context: &Context) -> Result<()> {
    let (Some(judge), home) = (context.judge()?, context.home()?) else { return Ok(()) };
    let lock = File::create(home.join(LOCK_FILE));
    if lock.as_ref().is_ok_and(|lock| lock.try_lock().is_err()) {
        return Ok(());
    }
    let fetched = judge.prepare();
    // If the lock has gone, so has the home, which must not be made again.
    let has_home = fs::remove_file(home.join(LOCK_FILE)).is_ok();
    if fetched.is_ok() && (has_home || context.globals.database.is_some()) {
        context.local_space()?.judge_backlog(PATIENCE)?;
    }
    fetched
}

/// For a process that lives on: fetches the judge in a thread.
pub fn fetch_judge_here(context: &Context) {
    let Ok(Some(judge)) = context.judge() else { return };
    thread::spawn(move || {
        judge.prepare().inspect_err(|error| tracing::warn!(%error, "the judge is not in use"))
    });
}
