//! What must hold for any file in the sync folder.

use std::io::Write;

use super::file::{self, Content};
use crate::{
    commit::{Receive, Screened, Update},
    domain::Id,
    language::text,
    policy::Caller,
    store::Keyring,
};

/// A file that is accepted has a name that tells its number.
pub(crate) fn file(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    file.write_all(bytes).expect("a temporary file can be written");
    if let Ok(content) = Content::read(file.path(), &Keyring::default()) {
        assert!(file::number_in(&content.name()).is_some());
    }
}

/// Whether `line` passes the gate. If it does, it can be sent on, and is then about the same thing.
pub(crate) fn update(caller: &Caller, line: &str) -> bool {
    let Ok(update) = text::parse_json::<Update>(line) else { return false };
    if Screened::new(caller, Receive::new(update.clone(), Id::absent())).is_err() {
        return false;
    }
    let sent = serde_json::to_string(&update).expect("an update can be written");
    assert!(text::parse_json::<Update>(&sent).is_ok_and(|again| again.key() == update.key()));
    true
}
