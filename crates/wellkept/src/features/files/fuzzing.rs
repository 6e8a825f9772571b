//! What must hold for any command of the memory tool.

use super::{
    command::{Command, FileChange},
    edit,
};

/// An edit that succeeds has put its text in. The file that it edits is the command itself.
pub(crate) fn command(input: &str) {
    let (edited, new) = match Command::parse(input.into()) {
        Ok(Command::FileChange(FileChange::Replace { path, old, new })) => {
            (edit::replace(&path, input, &old, &new).map(|(edited, _)| edited), new)
        }
        Ok(Command::FileChange(FileChange::Insert { line, text, .. })) => {
            (edit::insert(input, line, &text), text)
        }
        _ => return,
    };
    assert!(edited.ok().is_none_or(|edited| edited.contains(&new)));
}
