//! The plug-in through which OpenCode, which has no hooks, runs ours.

use std::{fs, path::PathBuf};

use serde_json::json;
use wellkept::{Error, Result};

use super::Changed;

const SOURCE: &str = include_str!("opencode.js");
const COMMAND: &str = "const COMMAND = ";

pub(super) struct Script {
    path: PathBuf,
    found: Option<String>,
    wanted: Option<String>,
}

impl Script {
    pub fn read(path: PathBuf) -> Self {
        let found = fs::read_to_string(&path).ok();
        Self { path, wanted: found.clone(), found }
    }

    /// The program and arguments that it runs.
    pub fn command_line(&self) -> Option<Vec<String>> {
        let list = self.found.as_ref()?.lines().find_map(|line| line.strip_prefix(COMMAND))?;
        serde_json::from_str(list.trim_end().trim_end_matches(';')).ok()
    }

    /// Has it run `words`, or with `None` removes it.
    pub fn set(&mut self, words: Option<&[String]>) {
        self.wanted = words.map(|words| {
            let line = |line: &str| match line.starts_with(COMMAND) {
                true => format!("{COMMAND}{};\n", json!(words)),
                false => format!("{line}\n"),
            };
            SOURCE.lines().map(line).collect()
        });
    }

    pub fn save(self, dry_run: bool) -> Result<Option<Changed>> {
        if self.wanted == self.found {
            return Ok(None);
        }
        let saved = match &self.wanted {
            _ if dry_run => Ok(()),
            Some(text) => crate::replace::replace(&self.path, text, false),
            None => fs::remove_file(&self.path),
        };
        saved.map_err(|cause| Error::io(format!("cannot write {}", self.path.display()), cause))?;
        let change = if self.wanted.is_some() { "write the plug-in" } else { "remove the plug-in" };
        Ok(Some(Changed { path: self.path, changes: vec![change.into()] }))
    }
}
