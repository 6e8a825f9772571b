//! What must hold for any line of Wellkept's own format.

use super::{line::Entry, prepare::prepare};
use crate::policy::Caller;

/// Whether `line` is read and passes the gate. It may only be refused, and never panic.
pub(crate) fn line(caller: &Caller, line: &str) -> bool {
    Entry::parse(line).and_then(|entry| prepare(caller, entry)).is_ok()
}
