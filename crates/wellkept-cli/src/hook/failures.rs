//! A short log of what went wrong in hooks, which have nowhere else to say it. It is a file of its
//! own, since the store may be what failed, and it never holds any of a prompt.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wellkept::{Error, ErrorCode, Result, text};

use crate::{context::Context, output::Output, replace::create_private_folder};

const FILE: &str = "hook-failures.jsonl";

/// Past this size, the older half of the file is dropped.
const LARGEST_BYTES: u64 = 32 << 10;
const MESSAGE_BYTES: usize = 400;

/// An older failure has been mended or has happened again.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub at: Timestamp,
    pub message: String,
}

pub fn path(context: &Context) -> Result<PathBuf> {
    Ok(context.home()?.join(FILE))
}

/// Says `error` on standard error, and logs it if that can be done.
pub fn record(context: &Context, error: &Error) {
    Output::new(false).error(error);
    let message = text::shorten(&error.to_string(), MESSAGE_BYTES).into_owned();
    if let Ok(path) = path(context) {
        let _ = append(&path, &Failure { at: now(context), message });
    }
}

/// From now on a panic in any thread is recorded, and ends the process with status 0.
pub fn record_panics(context: &Context) {
    let context = context.clone();
    std::panic::set_hook(Box::new(move |panic| {
        // The panic's own message may quote the text that was being read.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let message = format!("a fault in Wellkept at {place}; please report it");
        record(&context, &Error::new(ErrorCode::Internal, message));
        std::process::exit(0);
    }));
}

/// The failures of the last week, the oldest first.
pub fn recent(context: &Context) -> Result<Vec<Failure>> {
    let log = fs::read(path(context)?).unwrap_or_default();
    let now = now(context);
    Ok(String::from_utf8_lossy(&log)
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .filter(|failure: &Failure| now.duration_since(failure.at) < RECENT)
        .collect())
}

fn now(context: &Context) -> Timestamp {
    context.clock().unwrap_or_default().now().timestamp()
}

/// Opens a file in the home, and makes it and its folders for their owner alone if they are missing.
pub(super) fn create_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    path.parent().map_or(Ok(()), create_private_folder)?;
    options.create(true).open(path)
}

/// Hooks that fail at once may cost each other a line, which is better than their waiting.
fn append(path: &Path, failure: &Failure) -> io::Result<()> {
    let mut file = create_private(OpenOptions::new().append(true), path)?;
    file.write_all((serde_json::to_string(failure)? + "\n").as_bytes())?;
    if file.metadata()?.len() > LARGEST_BYTES {
        let log = fs::read(path)?;
        let newer = log[log.len() / 2..].splitn(2, |byte| *byte == b'\n').nth(1);
        fs::write(path, newer.unwrap_or_default())?;
    }
    Ok(())
}
