//! What git knows of files that were renamed.

use std::path::Path;

use crate::{features::project::git_command, language::guard};

/// Old and new paths, in the order in which they were renamed.
pub(super) struct Renames(Vec<(String, String)>);

impl Renames {
    /// Those of the last `commits`, and those that are staged. Without git there are none.
    pub(super) fn read(root: &Path, commits: usize) -> Self {
        let log = ["log", "--reverse", "--format=", "--no-show-signature", &format!("-{commits}")];
        Self([renames(root, &log), renames(root, &["diff", "--cached"])].concat())
    }

    /// Where the file or folder that was at `path` is now. Agents are shown it, so a name that the
    /// gate would stop is not given.
    pub(super) fn follow(&self, path: &str) -> Option<String> {
        let mut place = path.to_owned();
        for (old, new) in &self.0 {
            let inside =
                old.strip_prefix(&place).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            if let Some(renamed) = inside.and_then(|rest| new.strip_suffix(rest)) {
                place = renamed.to_owned();
            }
        }
        (place != path && !guard::steers(&place) && guard::find_secret(&place).is_none())
            .then_some(place)
    }
}

fn renames(root: &Path, command: &[&str]) -> Vec<(String, String)> {
    let options = ["--find-renames", "--name-status", "-z", "--no-ext-diff", "--no-textconv"];
    let output =
        git_command(root).args(["-c", "core.fsmonitor=false"]).args(command).args(options).output();
    let listing = output.map(|output| output.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let (mut fields, mut renames) = (listing.split('\0'), Vec::new());
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        if status.trim_start().starts_with('R') {
            renames.extend(fields.next().map(|new| (path.to_owned(), new.to_owned())));
        }
    }
    renames
}
