//! A throw-away PostgreSQL server, run by `scripts/postgres`. The command line's tests share this.
#![allow(dead_code)]

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

pub struct Server {
    folder: PathBuf,
    /// `None` for a server that another process started, and will stop.
    owned: Option<TempDir>,
}

impl Server {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// It takes only TLS, with a certificate for `localhost` from the authority `ca.crt`.
    pub fn start_with_tls() -> Self {
        Self::start_with(&["tls"])
    }

    fn start_with(options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let server = Self { folder: folder.path().to_owned(), owned: Some(folder) };
        server.run("start", options);
        server
    }

    pub fn running_in(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), owned: None }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        self.run("create", &[])
    }

    /// Runs one of the script's commands, and returns what it printed.
    pub fn run(&self, command: &str, arguments: &[&str]) -> String {
        let output = self.script(command).args(arguments).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "scripts/postgres {command}: {complaint}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn script(&self, command: &str) -> Command {
        let mut script =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/postgres"));
        script.arg(command).arg(&self.folder);
        script
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.owned.is_some() {
            let _ = self.script("stop").output();
        }
    }
}
